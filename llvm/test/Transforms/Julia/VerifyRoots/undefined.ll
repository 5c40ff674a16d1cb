; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='in function' --implicit-check-not='may follow'
; RUN: opt -passes='function(jl-late-lower-gc-frame,jl-verify-roots)' -julia-version=1.12 \
; RUN:   -disable-output %S/../LateLowerGCFrame/undefined.ll

; Undefined pointers in a frame. The functions without a CHECK line are right.

declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare ptr @julia.get_gc_frame_slot(ptr, i32)

; CHECK:      a GC root is undefined in function merge{{$}}
; CHECK-NEXT: the collector may follow an undefined pointer after this store
; CHECK-NEXT:   store ptr addrspace(10) %outer, ptr %slot
; CHECK-NEXT: it comes from
; CHECK-NEXT:   %inner = phi
define void @merge(i1 %c, ptr addrspace(10) %object) {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %inner = phi ptr addrspace(10) [ %object, %set ], [ undef, %entry ]
  %frozen = freeze ptr addrspace(10) %inner
  %outer = select i1 %c, ptr addrspace(10) null, ptr addrspace(10) %frozen
  store ptr addrspace(10) %outer, ptr %slot
  ret void
}

; CHECK:      a GC root is undefined in function parts{{$}}
; CHECK-DAG:  may follow
; CHECK-DAG:  may follow
; CHECK-DAG:    %half = insertvalue
; CHECK-DAG:    %gap = shufflevector
define void @parts(ptr addrspace(10) %object, <2 x ptr addrspace(10)> %two) {
  %frame = call ptr @julia.new_gc_frame(i32 2)
  call void @julia.push_gc_frame(ptr %frame, i32 2)
  %slot = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %half = insertvalue [2 x ptr addrspace(10)] poison, ptr addrspace(10) %object, 0
  store [2 x ptr addrspace(10)] %half, ptr %slot
  %gap = shufflevector <2 x ptr addrspace(10)> %two, <2 x ptr addrspace(10)> poison, <2 x i32> <i32 1, i32 poison>
  store <2 x ptr addrspace(10)> %gap, ptr %slot
  ret void
}

define void @defined_parts(ptr addrspace(10) %object) {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %half = insertvalue [2 x ptr addrspace(10)] poison, ptr addrspace(10) %object, 0
  br label %join
dead:
  br label %join
join:
  %merged = phi [2 x ptr addrspace(10)] [ %half, %entry ], [ undef, %dead ]
  %first = extractvalue [2 x ptr addrspace(10)] %merged, 0
  store ptr addrspace(10) %first, ptr %slot
  ret void
}

define void @shuffled_addresses(<2 x ptr> %two) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %swapped = shufflevector <2 x ptr> %two, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  %objects = addrspacecast <2 x ptr> %swapped to <2 x ptr addrspace(10)>
  %first = extractelement <2 x ptr addrspace(10)> %objects, i32 0
  store ptr addrspace(10) %first, ptr %slot
  ret void
}

; CHECK:      a GC root is undefined in function constant_stack{{$}}
; CHECK-NEXT: may follow
define void @constant_stack() {
  %frame = alloca [3 x ptr addrspace(10)]
  store i64 4, ptr %frame
  %top = load ptr, ptr null
  %below = getelementptr ptr, ptr %frame, i64 1
  store ptr %top, ptr %below
  store ptr %frame, ptr null
  %slot = getelementptr ptr, ptr %frame, i64 2
  store ptr addrspace(10) undef, ptr %slot
  ret void
}
