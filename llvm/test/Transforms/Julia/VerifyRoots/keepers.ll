; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='in function' --implicit-check-not='has no root'
; RUN: not opt -passes='jl-verify-roots<julia=1.14>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=V14

; What is rooted elsewhere. The functions without a CHECK line are right.

declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare ptr @julia.get_gc_frame_slot(ptr, i32)
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
@constant = external global ptr, !julia.constgv !{}
@variable = external global ptr addrspace(10)

define void @permanent(ptr addrspace(11) readonly %immutable, ptr addrspace(10) %owner) {
  %raw = load ptr, ptr @constant
  %global = addrspacecast ptr %raw to ptr addrspace(10)
  %field = load ptr addrspace(10), ptr addrspace(11) %immutable
  %hoisted = load ptr addrspace(10), ptr addrspace(10) %owner, !dereferenceable !{i64 8}
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %global, ptr addrspace(10) %field, ptr addrspace(10) %hoisted)
  ret void
}

; V14-NOT: function permanent
; V14: a GC root is missing in function through_argument
define void @through_argument(ptr readonly %arguments) {
  %x = load ptr addrspace(10), ptr %arguments
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function through_writable_argument
; CHECK-NEXT: %x has no root
define void @through_writable_argument(ptr %cell) {
  %x = load ptr addrspace(10), ptr %cell
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; V14: a GC root is missing in function list
define void @list(i1 %c) {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %head = call ptr addrspace(10) @make()
  store ptr addrspace(10) %head, ptr %slot0
  br label %loop
loop:
  %node = phi ptr addrspace(10) [ %head, %entry ], [ %next, %loop ]
  %next = load ptr addrspace(10), ptr addrspace(10) %node, !tbaa !2
  call void @safepoint()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; V14-NOT: function by_scope
; CHECK:      a GC root is missing in function by_scope{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @by_scope(ptr addrspace(10) %owner) {
  %x = load ptr addrspace(10), ptr addrspace(10) %owner, !alias.scope !{!3}
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; V14: a GC root is missing in function mutable_global
; CHECK:      a GC root is missing in function mutable_global{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @mutable_global() {
  %x = load ptr addrspace(10), ptr @variable
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function keeper_dies{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   %late = call
define void @keeper_dies() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %owner = call ptr addrspace(10) @make()
  store ptr addrspace(10) %owner, ptr %slot0
  %x = load ptr addrspace(10), ptr addrspace(10) %owner, !tbaa !2
  call void @safepoint()
  store ptr addrspace(10) null, ptr %slot0
  %late = call ptr addrspace(10) @make()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; The slot has this turn's %new, and %old is that of the last turn.
; CHECK:      a GC root is missing in function previous_turn{{$}}
; CHECK-NEXT: %old has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @previous_turn(i1 %c) {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  br label %loop
loop:
  %old = phi ptr addrspace(10) [ null, %entry ], [ %new, %loop ]
  %new = load ptr addrspace(10), ptr @variable
  store ptr addrspace(10) %new, ptr %slot0
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %old)
  br i1 %c, label %loop, label %done
done:
  ret void
}

!0 = !{!"jtbaa", !{!"jtbaa"}, i64 0}
!1 = !{!"jtbaa_immut", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"jnoalias_immutdata", !{!"jnoalias"}}
