; An integer of one significant bit still overflows a half, in both pipelines.
; RUN: opt -S %nvptx -passes=julia-device %s | FileCheck %s
; RUN: opt -S -passes='julia<no_lower_intrinsics>' %s | FileCheck %s

; When InstCombine no longer has the fault, the clamp can go.
; RUN: opt -S -passes=instcombine %s | FileCheck %s --check-prefix=FAULT
; FAULT-NOT: to half

; CHECK-LABEL: @unsigned(
; CHECK: {{to half|0x7FF0000000000000}}
; CHECK-LABEL: @signed(
; CHECK: {{to half|0xFFF0000000000000}}
define float @unsigned(i64 %x) {
  %large = shl i64 %x, 63
  %half = uitofp i64 %large to half
  %float = fpext half %half to float
  ret float %float
}

define float @signed(i32 %x) {
  %large = shl i32 %x, 24
  %half = sitofp i32 %large to half
  %float = fpext half %half to float
  ret float %float
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
