; RUN: llc %nvptx %s -o - | FileCheck %s

; CHECK: sqrt.approx.f32
; CHECK: div.approx.f32
; CHECK: div.rn.f32
define ptx_kernel void @kernel(ptr addrspace(1) %p, float %x, float %y) {
  %root = call afn float @llvm.sqrt.f32(float %x)
  %fast = fdiv afn float %root, %y
  %exact = fdiv float %fast, %x
  store float %exact, ptr addrspace(1) %p
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
