; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='in function' --implicit-check-not='has no root'

; References in stack memory that the collector does not scan. The functions
; without a CHECK line are right.

declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare ptr @julia.get_gc_frame_slot(ptr, i32)
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare ptr addrspace(10) @generic(ptr addrspace(10), ptr, i32)
declare void @read(ptr)
declare void @make_two(ptr sret([2 x ptr addrspace(10)]))

; The second call does not look at what the first has left in the array.
; CHECK:      a GC root is missing in function boxed_arguments{{$}}
; CHECK-NEXT: %y in the unscanned memory %array has no root at this safepoint
; CHECK-NEXT:   %z = call
define void @boxed_arguments() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %array = alloca ptr addrspace(10), i32 2
  %second = getelementptr ptr addrspace(10), ptr %array, i32 1
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  store ptr addrspace(10) %x, ptr %array
  store ptr addrspace(10) %x, ptr %second
  %y = call ptr addrspace(10) @generic(ptr addrspace(10) null, ptr %array, i32 2)
  store ptr addrspace(10) null, ptr %slot0
  store ptr addrspace(10) %y, ptr %array
  %z = call ptr addrspace(10) @generic(ptr addrspace(10) null, ptr %array, i32 1)
  ret void
}

define void @copied_to_a_slot(i1 %c) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %memory = alloca { ptr addrspace(10), i64 }
  br i1 %c, label %write, label %join
write:
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  store ptr addrspace(10) %x, ptr %memory
  br label %join
join:
  call void @read(ptr %memory)
  ret void
}

; One slot cannot stand in for all the elements.
; CHECK:      a GC root is missing in function copies_share_a_slot{{$}}
; CHECK-NEXT: %x in the unscanned memory %memory has no root at this safepoint
; CHECK-NEXT:   {{.*}}call
define void @copies_share_a_slot() {
entry:
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %memory = alloca [4 x { ptr addrspace(10), i64 }]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = call ptr addrspace(10) @make()
  %element = getelementptr { ptr addrspace(10), i64 }, ptr %memory, i64 %i
  store ptr addrspace(10) %x, ptr %slot0
  store ptr addrspace(10) %x, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  call void @read(ptr %memory)
  ret void
}

; CHECK:      a GC root is missing in function returned_outside_the_frame{{$}}
; CHECK-NEXT: a returned reference in the unscanned memory %result has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define ptr addrspace(10) @returned_outside_the_frame() {
  %result = alloca [2 x ptr addrspace(10)]
  call void @make_two(ptr sret([2 x ptr addrspace(10)]) %result)
  call void @safepoint()
  %x = load ptr addrspace(10), ptr %result
  ret ptr addrspace(10) %x
}
