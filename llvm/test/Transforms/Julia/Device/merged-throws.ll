; Where the report has no place in it, equal throws share their code.
; RUN: opt -S %nvptx -passes=julia-device %s | FileCheck %s

; CHECK-LABEL: define ptx_kernel void @kernel(
; CHECK: store volatile i32 1
; CHECK: store volatile i32 2
; CHECK: call void @gpu_signal_exception()
; CHECK-NOT: call void @gpu_signal_exception()
define ptx_kernel void @kernel(ptr addrspace(1) %p, i1 %a, i1 %b) {
  br i1 %a, label %first, label %one
one:
  store volatile i32 1, ptr addrspace(1) %p
  br i1 %b, label %second, label %two
two:
  store volatile i32 2, ptr addrspace(1) %p
  ret void
first:
  call void @ijl_throw(ptr addrspace(12) null)
  unreachable
second:
  call void @ijl_throw(ptr addrspace(12) null)
  unreachable
}

@failed = addrspace(1) global i32 0

define void @gpu_signal_exception() noinline {
  store i32 1, ptr addrspace(1) @failed
  ret void
}

declare void @ijl_throw(ptr addrspace(12)) noreturn

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
