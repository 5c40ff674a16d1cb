; RUN: opt -passes='loop(jl-licm<julia=1.13>)' -S %s | FileCheck %s
; RUN: opt -passes='loop-mssa(jl-licm<julia=1.13;gc-barrier=snapshot>)' -S %s \
; RUN:   -verify-memoryssa -pass-remarks=julia-licm -pass-remarks-missed=julia-licm \
; RUN:   -pass-remarks-analysis=julia-licm 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t
; RUN: opt -passes='jl-licm<julia=1.10>' -data-layout=p:32:32 -S %s \
; RUN:   | FileCheck %s --check-prefix=P32

; P32: @llvm.memset.p10.i64(ptr addrspace(10) align 4 %o,

; REMARK: escape analysis for call
; REMARK-NEXT: AllocUseInfo:
; REMARK-NEXT: escaped: 0
; REMARK-NEXT: addrescaped: 0
; REMARK-NEXT: returned: 0
; REMARK-NEXT: haserror: 0
; REMARK-NEXT: hasload: 1
; REMARK-NEXT: haspreserve: 0
; REMARK-NEXT: hasunknownmem: 0
; REMARK-NEXT: hastypeof: 0
; REMARK-NEXT: refload: 0
; REMARK-NEXT: refstore: 0
; REMARK-NEXT: allockind: zeroed
; REMARK-NEXT: Uses: 1
; REMARK-NEXT: load volatile
; REMARK-NEXT: MemOps: 1
; REMARK-NEXT: offset: 0
; REMARK-NEXT: size: 8
; REMARK-NEXT: hasobjref: 0
; REMARK-NEXT: hasload: 1
; REMARK-NEXT: hasaggr: 0
; REMARK-NEXT: accesses: 1
; REMARK-NEXT: load volatile
; REMARK-NEXT: scalar
; REMARK-NEXT: bits
; REMARK-NEXT: 0
; REMARK-NEXT: 8
; REMARK: hoisting gc allocation call
; REMARK: not hoisting gc allocation call because it may escape
; REMARK: not hoisting gc allocation call because its address may escape
; REMARK: not hoisting gc allocation call because it may have an object stored to it
; REMARK: hoisting write barrier call

; CHECK-LABEL: define {{.*}} @hoisted(
; CHECK: top:
; CHECK-NEXT: %o = call
; CHECK-NEXT: @llvm.memset.p10.i64(ptr addrspace(10) align 8 %o, i8 0, i64 8, i1 false)
; CHECK-NEXT: br
define void @hoisted(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,zeroed")
  load volatile i64, ptr addrspace(10) %o
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @empty(
; CHECK: top:
; CHECK-NEXT: %o = call
; CHECK-NEXT: %o, i8 0, i64 0,
define void @empty(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 0, ptr addrspace(10) @tag)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @variable_size(
; CHECK: top:
; CHECK-NEXT: %size = shl
; CHECK-NEXT: %o = call
; CHECK-NEXT: %o, i8 0, i64 %size,
define void @variable_size(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %size = shl i64 %n, 3
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 %size, ptr addrspace(10) @tag)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @used_after(
; CHECK: top:
; CHECK-NEXT: %o = call
; CHECK-NEXT: @llvm.memset
define void @used_after(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  br i1 %c, label %loop, label %exit
exit:
  %v = load i64, ptr addrspace(10) %o
  call void (...) @use(ptr addrspace(10) %o)
  ret void
}

; CHECK-LABEL: define {{.*}} @escapes(
; CHECK: loop:
; CHECK-NEXT: %o = call
define void @escapes(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  call void (...) @use(ptr addrspace(10) %o)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @address(
; CHECK: loop:
; CHECK-NEXT: %o = call
define void @address(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @ref_stored(
; CHECK: loop:
; CHECK-NEXT: %o = call
define void @ref_stored(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @stray_ref_stored(
; CHECK: loop:
; CHECK-NEXT: %o = call
define void @stray_ref_stored(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %f = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %n
  store ptr addrspace(10) %x, ptr addrspace(10) %f
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @exchanged(
; CHECK: loop:
; CHECK-NEXT: %o = call
define void @exchanged(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  atomicrmw xchg ptr %p, ptr addrspace(10) %o monotonic
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @carried(
; CHECK: loop:
; CHECK-NEXT: phi
; CHECK-NEXT: %o = call
define void @carried(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %last = phi ptr addrspace(10) [ %x, %top ], [ %o, %loop ]
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @varying_bundle(
; CHECK: loop:
; CHECK-NEXT: load
; CHECK-NEXT: %o = call
define void @varying_bundle(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %v = load i64, ptr %p
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) [ "other"(i64 %v) ]
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @barrier(
; CHECK: top:
; CHECK-NEXT: %child = getelementptr inbounds i8, ptr addrspace(10) %x, i64 0{{$}}
; CHECK-NEXT: call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %child)
; CHECK-NEXT: br
define void @barrier(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %child = getelementptr inbounds i8, ptr addrspace(10) %x, i64 0, !note !{}
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %child)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @partial_hoist(
; CHECK: top:
; CHECK-NEXT: %parent = getelementptr
; CHECK-NEXT: br
; CHECK: loop:
; CHECK-NEXT: load
; CHECK-NEXT: @julia.write_barrier
define void @partial_hoist(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %parent = getelementptr inbounds i8, ptr addrspace(10) %x, i64 0
  %child = load ptr addrspace(10), ptr %p
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %child)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @other_family(
; CHECK: loop:
; CHECK-NEXT: @julia.object_write_barrier
define void @other_family(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %x)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @two_levels(
; CHECK-NEXT: %o = call
; CHECK-NEXT: @llvm.memset
; CHECK: outer:
; CHECK-NEXT: @llvm.memset
; CHECK-NEXT: br
define void @two_levels(i1 %c) {
  br label %outer
outer:
  br label %inner
inner:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  br i1 %c, label %inner, label %outer.latch
outer.latch:
  br label %outer
}

@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @use(...)
