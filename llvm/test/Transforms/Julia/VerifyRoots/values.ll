; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='in function' --implicit-check-not='has no root'

; What refers to an object, what uses it, and what is a safepoint. The functions
; without a CHECK line are right.

declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare ptr @julia.get_gc_frame_slot(ptr, i32)
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare <2 x ptr addrspace(10)> @make_vector() memory(read)
declare void @take(ptr addrspace(10))
declare void @take_and_root(ptr addrspace(12))
declare void @marked() memory(none) "julia.safepoint"
declare void @fill(ptr) memory(argmem: write)
declare void @julia.queue_gc_root(ptr addrspace(10))

define i1 @needs_no_root(ptr addrspace(10) %argument, ptr %buffer) {
  %x = call ptr addrspace(10) @make()
  call void @fill(ptr %buffer)
  call void @julia.queue_gc_root(ptr addrspace(10) %x)
  %rooted = addrspacecast ptr addrspace(10) %x to ptr addrspace(12)
  call void @take_and_root(ptr addrspace(12) %rooted)
  call void (...) @use(ptr addrspace(10) %x)
  call void @take(ptr addrspace(10) %argument)
  %same = icmp eq ptr addrspace(10) %x, %argument
  ret i1 %same
}

define void @thunk() "thunk" {
  %x = call ptr addrspace(10) @make()
  call void @take(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function argument_of_the_safepoint{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @take(
define void @argument_of_the_safepoint() {
  %x = call ptr addrspace(10) @make()
  call void @take(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function returned{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @marked()
define ptr addrspace(10) @returned() {
  %x = call ptr addrspace(10) @make()
  call void @marked()
  ret ptr addrspace(10) %x
}

; CHECK:      a GC root is missing in function interior{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define i64 @interior() {
  %x = call ptr addrspace(10) @make()
  %start = addrspacecast ptr addrspace(10) %x to ptr addrspace(11)
  %data = load ptr addrspace(13), ptr addrspace(11) %start
  %element = getelementptr i64, ptr addrspace(13) %data, i64 3
  call void @safepoint()
  %number = load i64, ptr addrspace(13) %element
  ret i64 %number
}

; CHECK:      a GC root is missing in function memory_data{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define i64 @memory_data() {
  %x = call ptr addrspace(10) @make()
  %start = addrspacecast ptr addrspace(10) %x to ptr addrspace(11)
  %field = getelementptr i8, ptr addrspace(11) %start, i64 8
  %raw = load ptr, ptr addrspace(11) %field, !tbaa !2
  %data = addrspacecast ptr %raw to ptr addrspace(13)
  call void @safepoint()
  %number = load i64, ptr addrspace(13) %data
  ret i64 %number
}

define i64 @memory_after_a_loop(i1 %c) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  br label %loop
loop:
  %x = call ptr addrspace(10) @make()
  %field = getelementptr i8, ptr addrspace(10) %x, i64 8
  %raw = load ptr, ptr addrspace(10) %field, !tbaa !2
  br i1 %c, label %loop, label %done
done:
  %last = phi ptr addrspace(10) [ %x, %loop ]
  %last.raw = phi ptr [ %raw, %loop ]
  %data = addrspacecast ptr %last.raw to ptr addrspace(13)
  store ptr addrspace(10) %last, ptr %slot0
  call void @safepoint()
  %number = load i64, ptr addrspace(13) %data
  ret i64 %number
}

; CHECK:      a GC root is missing in function wrong_lane{{$}}
; CHECK-NEXT: %v#1 has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @wrong_lane() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %v = call <2 x ptr addrspace(10)> @make_vector()
  %swapped = shufflevector <2 x ptr addrspace(10)> %v, <2 x ptr addrspace(10)> poison, <2 x i32> <i32 1, i32 0>
  %record = insertvalue { i64, ptr addrspace(10), <2 x ptr addrspace(10)> } zeroinitializer, <2 x ptr addrspace(10)> %swapped, 2
  %first = extractelement <2 x ptr addrspace(10)> %swapped, i32 1
  store ptr addrspace(10) %first, ptr %slot0
  call void @safepoint()
  call void (...) @use({ i64, ptr addrspace(10), <2 x ptr addrspace(10)> } %record)
  ret void
}

; Only the merges of objects that choose like the merges of pointers will do.
; CHECK:      a GC root is missing in function merges{{$}}
; CHECK-NEXT: %crossed has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @merges(i1 %c, ptr addrspace(11) %argument) {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 3)
  call void @julia.push_gc_frame(ptr %frame, i32 3)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %slot1 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 1)
  %slot2 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 2)
  %v = call <2 x ptr addrspace(10)> @make_vector()
  %x = extractelement <2 x ptr addrspace(10)> %v, i32 0
  %y = extractelement <2 x ptr addrspace(10)> %v, i32 1
  %in.x = addrspacecast ptr addrspace(10) %x to ptr addrspace(11)
  %in.y = addrspacecast ptr addrspace(10) %y to ptr addrspace(11)
  %straight = select i1 %c, ptr addrspace(11) %in.x, ptr addrspace(11) %in.y
  %crossed = select i1 %c, ptr addrspace(11) %in.y, ptr addrspace(11) %in.x
  %whole = select i1 %c, ptr addrspace(10) %x, ptr addrspace(10) %y
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %either = phi ptr addrspace(11) [ %straight, %entry ], [ %argument, %other ]
  %whole.either = phi ptr addrspace(10) [ null, %other ], [ %whole, %entry ]
  store ptr addrspace(10) %whole, ptr %slot0
  store ptr addrspace(10) %whole.either, ptr %slot1
  store ptr addrspace(10) %x, ptr %slot2
  call void @safepoint()
  call void (...) @use(ptr addrspace(11) %straight, ptr addrspace(11) %crossed, ptr addrspace(11) %either)
  ret void
}

!0 = !{!"jtbaa", !{!"jtbaa"}, i64 0}
!1 = !{!"jtbaa_memoryptr", !0, i64 0}
!2 = !{!1, !1, i64 0}
