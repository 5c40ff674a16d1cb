; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='in function' --implicit-check-not='has no root'

; What the frame holds. The functions without a CHECK line are right.

declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare ptr @julia.get_gc_frame_slot(ptr, i32)
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare void @julia.pop_gc_frame(ptr)
declare void @fill(ptr)
declare i32 @setjmp() returns_twice
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @stored_on_each_path(i1 %c) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %x = call ptr addrspace(10) @make()
  br i1 %c, label %left, label %right
left:
  store ptr addrspace(10) %x, ptr %slot0
  br label %join
right:
  store ptr addrspace(10) %x, ptr %slot0
  br label %join
dead:
  br label %join
join:
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function stored_on_one_path{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @stored_on_one_path(i1 %c) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %x = call ptr addrspace(10) @make()
  br i1 %c, label %left, label %join
left:
  store ptr addrspace(10) %x, ptr %slot0
  br label %join
join:
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function earlier_turn{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @earlier_turn(i1 %c) {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  br label %loop
loop:
  %x = call ptr addrspace(10) @make()
  call void @safepoint()
  store ptr addrspace(10) %x, ptr %slot0
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK:      a GC root is missing in function overwritten{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   %z = call
define void @overwritten() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  %y = call ptr addrspace(10) @make()
  store ptr addrspace(10) %y, ptr %slot0
  %z = call ptr addrspace(10) @make()
  call void (...) @use(ptr addrspace(10) %x, ptr addrspace(10) %y)
  ret void
}

; CHECK:      a GC root is missing in function reset_in_a_run{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @reset_in_a_run() {
  %frame = call ptr @julia.new_gc_frame(i32 2)
  call void @julia.push_gc_frame(ptr %frame, i32 2)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %slot1 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 1)
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot1
  call void @llvm.memset.p0.i64(ptr %slot0, i8 0, i64 16, i1 false)
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function popped{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @popped() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  call void @julia.pop_gc_frame(ptr %frame)
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; CHECK:      a GC root is missing in function past_the_end{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @past_the_end() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  call void @julia.push_gc_frame(ptr %frame, i32 1)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %slot1 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 1)
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot1
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x)
  ret void
}

; The callee may write the first slot, but not the second.
; CHECK:      a GC root is missing in function in_a_buffer{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @fill(
define void @in_a_buffer() {
  %frame = call ptr @julia.new_gc_frame(i32 2)
  call void @julia.push_gc_frame(ptr %frame, i32 2)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %slot1 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 1)
  %y = call ptr addrspace(10) @make()
  store ptr addrspace(10) %y, ptr %slot1
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  call void @fill(ptr %slot0)
  call void (...) @use(ptr addrspace(10) %x, ptr addrspace(10) %y)
  ret void
}

; The handler finds the slot as the other branch has left it.
; CHECK:      a GC root is missing in function reused_in_try{{$}}
; CHECK-NEXT: %x has no root at this safepoint
; CHECK-NEXT:   call void @safepoint()
define void @reused_in_try() {
  %frame = call ptr @julia.new_gc_frame(i32 2)
  call void @julia.push_gc_frame(ptr %frame, i32 2)
  %slot0 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 0)
  %slot1 = call ptr @julia.get_gc_frame_slot(ptr %frame, i32 1)
  %pinned = call ptr addrspace(10) @make()
  store ptr addrspace(10) %pinned, ptr %slot1
  %x = call ptr addrspace(10) @make()
  store ptr addrspace(10) %x, ptr %slot0
  %code = call i32 @setjmp()
  %thrown = icmp ne i32 %code, 0
  br i1 %thrown, label %catch, label %try
try:
  %y = call ptr addrspace(10) @make()
  store ptr addrspace(10) %y, ptr %slot0
  %z = call ptr addrspace(10) @make()
  unreachable
catch:
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %x, ptr addrspace(10) %pinned)
  ret void
}
