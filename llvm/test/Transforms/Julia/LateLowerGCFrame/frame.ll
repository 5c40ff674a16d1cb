; Which functions get a frame, and the stores that fill it.
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.11>' -S %s | FileCheck %s --check-prefixes=CHECK,OLD,V11
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.12>' -S %s | FileCheck %s --check-prefixes=CHECK,OLD,RESET,SINGLE
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.13>' -S %s | FileCheck %s --check-prefixes=CHECK,NEW,RESET,SINGLE
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14>' -S %s | FileCheck %s --check-prefixes=CHECK,NEW,RESET,RUNS

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare void @two(ptr addrspace(10), ptr addrspace(10))
declare [4 x ptr addrspace(10)] @four()
declare i32 @setjmp() returns_twice
declare void @julia.gcroot_flush()

; CHECK-LABEL: @order(
; CHECK-NEXT: %gcframe = call ptr @julia.new_gc_frame(i32 2)
; CHECK-NEXT: %stack = call
; CHECK-NEXT: call void @julia.push_gc_frame(ptr %gcframe, i32 2)
; CHECK:      %gc_slot_addr_1 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 1)
; CHECK-NEXT: store ptr addrspace(10) %u, ptr %gc_slot_addr_1, align 8
; CHECK-NEXT: %gc_slot_addr_0 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0)
; CHECK-NEXT: store ptr addrspace(10) %v, ptr %gc_slot_addr_0, align 8
; CHECK-NEXT: call void @two(
; CHECK:      pop_gc_frame(ptr %gcframe)
; CHECK-NEXT: ret void
; CHECK:      pop_gc_frame(ptr %gcframe)
; CHECK-NEXT: musttail call
; CHECK-NOT:  pop_gc_frame
; CHECK:      unreachable
define void @order(ptr addrspace(10) %x, i8 %n) noinline optnone {
  %stack = call ptr @julia.get_pgcstack()
  %u = load ptr addrspace(10), ptr addrspace(10) %x
  %v = load ptr addrspace(10), ptr addrspace(10) %x
  call void @two(ptr addrspace(10) %u, ptr addrspace(10) %v)
  switch i8 %n, label %never [ i8 0, label %return
                               i8 1, label %tail ]
return:
  ret void
tail:
  musttail call void @order(ptr addrspace(10) %x, i8 %n)
  ret void
never:
  unreachable
}

; CHECK-LABEL: @late_getter(
; CHECK-NOT: gcframe
; CHECK-NOT: gcroot_flush
; CHECK: ret
define ptr addrspace(10) @late_getter() {
  br label %next
next:
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  call void @julia.gcroot_flush()
  ret ptr addrspace(10) %a
}

; CHECK-LABEL: @thunk(
; CHECK-NOT: gcframe
; CHECK: call void @julia.gcroot_flush()
define ptr addrspace(10) @thunk() "thunk" {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  call void @julia.gcroot_flush()
  ret ptr addrspace(10) %a
}

; CHECK-LABEL: @parameter(
; NEW-NEXT:   new_gc_frame(i32 1)
; NEW-NEXT:   push_gc_frame
; CHECK-NEXT: %a = call
define ptr addrspace(10) @parameter(ptr "gcstack" %stack) {
  %a = call ptr addrspace(10) @make()
  call void @safepoint()
  ret ptr addrspace(10) %a
}

; CHECK-LABEL: @producers_come_last(
; OLD-NEXT: new_gc_frame(i32 1)
; NEW-NEXT: %slot = alloca
; NEW-NOT:  gcframe
; CHECK:    ret
define ptr addrspace(10) @producers_come_last(ptr addrspace(10) %x) {
  %slot = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  %global = load ptr addrspace(10), ptr @fixed
  %a = call ptr addrspace(10) @make()
  %b = load ptr addrspace(10), ptr addrspace(10) %x
  ret ptr addrspace(10) %a
}
@fixed = external constant ptr addrspace(10)

; CHECK-LABEL: @producer_comes_first(
; CHECK-NEXT: new_gc_frame(i32 1)
define void @producer_comes_first(ptr addrspace(10) %x) {
  %slot = alloca [1 x ptr addrspace(10)]
  %stack = call ptr @julia.get_pgcstack()
  store ptr addrspace(10) %x, ptr %slot
  call void @safepoint()
  ret void
}

; A root that only one path has stored is stored again, and is never reset.
; CHECK-LABEL: @join(
; CHECK:      then:
; CHECK-NEXT: get_gc_frame_slot
; CHECK-NEXT: store ptr addrspace(10) %a,
; CHECK-NEXT: @safepoint()
; CHECK:      join:
; CHECK-NEXT: get_gc_frame_slot
; CHECK-NEXT: store ptr addrspace(10) %a,
; CHECK-NEXT: @safepoint()
; CHECK:      last:
; CHECK-NEXT: @safepoint()
define ptr addrspace(10) @join(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  br i1 %c, label %then, label %join
then:
  call void @safepoint()
  br label %join
join:
  call void @safepoint()
  br label %spin
spin:
  br i1 %c, label %spin, label %last
last:
  call void @safepoint()
  ret ptr addrspace(10) %a
}

; CHECK-LABEL: @each_turn(
; CHECK:      %p = phi
; CHECK-NEXT: get_gc_frame_slot
; CHECK-NEXT: store ptr addrspace(10) %p,
; CHECK-NEXT: %next = call
define void @each_turn() {
entry:
  %stack = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %p = phi ptr addrspace(10) [ null, %entry ], [ %next, %loop ]
  %next = call ptr addrspace(10) @make()
  call void (...) @use(ptr addrspace(10) %p)
  br label %loop
}

; CHECK-LABEL: @resets(
; CHECK:       @use([4 x ptr addrspace(10)] %all)
; SINGLE-COUNT-4: store ptr addrspace(10) null
; RUNS-NEXT:   %[[FIRST:.*]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0)
; RUNS-NEXT:   call void @llvm.memset.p0.i64(ptr align 8 %[[FIRST]], i8 0, i64 32, i1 false)
; CHECK-NEXT:  %more = call
; CHECK:       @use([4 x ptr addrspace(10)] %more)
; RESET-COUNT-3: store ptr addrspace(10) null
; CHECK-NEXT:  @safepoint()
define ptr addrspace(10) @resets() {
  %stack = call ptr @julia.get_pgcstack()
  %all = call [4 x ptr addrspace(10)] @four()
  call void @safepoint()
  call void (...) @use([4 x ptr addrspace(10)] %all)
  %more = call [4 x ptr addrspace(10)] @four()
  %kept = extractvalue [4 x ptr addrspace(10)] %more, 0
  call void @safepoint()
  call void (...) @use([4 x ptr addrspace(10)] %more)
  call void @safepoint()
  ret ptr addrspace(10) %kept
}

; CHECK-LABEL: @pinned(
; CHECK:     new_gc_frame(i32 2)
; CHECK:     store ptr addrspace(10) %a, ptr %gc_slot_addr_0
; CHECK-NOT: store ptr addrspace(10) null
; CHECK:     store ptr addrspace(10) %b, ptr %gc_slot_addr_1
define ptr addrspace(10) @pinned() {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %again = call i32 @setjmp()
  call void (...) @use(ptr addrspace(10) %a)
  %b = call ptr addrspace(10) @make()
  call void @safepoint()
  ret ptr addrspace(10) %b
}

; CHECK-LABEL: @marked(
; CHECK:      store ptr addrspace(10) %a,
; CHECK-NEXT: call void @optimistic(ptr "gcstack" %stack) #[[MARKED:[0-9]+]]
define ptr addrspace(10) @marked() {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  call void @optimistic(ptr readnone "gcstack" %stack) "julia.safepoint" memory(none)
  ret ptr addrspace(10) %a
}

declare void @optimistic(ptr readnone) memory(none)

; CHECK:   declare void @optimistic(ptr){{$}}
; V11-NOT: @ijl_gc_small_alloc
; RESET:   declare {{.*}} @ijl_gc_small_alloc(
; CHECK:   attributes #[[MARKED]] = { "julia.safepoint" }
