; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='jl-late-lower-gc-frame<julia=1.10>'
; RUN: %{lower} %t/once.ll | FileCheck %t/once.ll
; RUN: not %{lower} %t/allocated-in-loop.ll 2>&1 | FileCheck %t/allocated-in-loop.ll
; RUN: not %{lower} %t/filled-in-loop.ll 2>&1 | FileCheck %t/filled-in-loop.ll

;--- once.ll
; Julia 1.10 passes a tuple like this to the function that makes a BoundsError,
; which allocates before it reads the tuple.
; CHECK:      [[SLOT:%.*]] = call ptr @julia.get_gc_frame_slot(
; CHECK:      %errorbox = alloca
; CHECK-NEXT: store ptr addrspace(10) %object, ptr [[SLOT]]
define void @once(ptr %callee) {
  %stack = call ptr @julia.get_pgcstack()
  %object = call ptr addrspace(10) %callee()
  br label %fail
fail:
  %errorbox = alloca [1 x ptr addrspace(10)]
  store ptr addrspace(10) %object, ptr %errorbox
  call void %callee(ptr %errorbox)
  unreachable
}
declare ptr @julia.get_pgcstack()

;--- allocated-in-loop.ll
; CHECK: references are stored in an alloca inside a loop
define void @f(ptr %callee) {
  %stack = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %box = alloca ptr addrspace(10)
  %object = call ptr addrspace(10) %callee(ptr %box)
  store ptr addrspace(10) %object, ptr %box
  br label %loop
}
declare ptr @julia.get_pgcstack()

;--- filled-in-loop.ll
; CHECK: a loop stores references all over a dynamic alloca
define void @f(ptr %callee, i64 %count) {
  %stack = call ptr @julia.get_pgcstack()
  %array = alloca ptr addrspace(10), i64 %count
  br label %loop
loop:
  %index = call i64 %callee(ptr %array)
  %object = call ptr addrspace(10) %callee()
  %at = getelementptr ptr addrspace(10), ptr %array, i64 %index
  store ptr addrspace(10) %object, ptr %at
  br label %loop
}
declare ptr @julia.get_pgcstack()
