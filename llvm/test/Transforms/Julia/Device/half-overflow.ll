; An integer of one significant bit still overflows a half, in both pipelines.
; RUN: opt -S %nvptx -passes=julia-device %s | FileCheck %s --check-prefixes=CHECK,DEVICE
; RUN: opt -S %nvptx -O2 %s | FileCheck %s --check-prefixes=CHECK,DEVICE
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

; CHECK-LABEL: @through_float(
; CHECK: {{to half|0xFFF0000000000000}}
define double @through_float(i64 %x) {
  %large = shl i64 %x, 63
  %float = sitofp i64 %large to float
  %half = fptrunc float %float to half
  %double = fpext half %half to double
  ret double %double
}

; InstCombine finds the conversion, and would fold it in the same run.
; DEVICE-LABEL: @through_memory(
; DEVICE-NOT: arithmetic.fence
; DEVICE: {{to half|0xFFF0000000000000}}
define double @through_memory(i64 %x, ptr %p) {
  %large = shl i64 %x, 63
  %float = sitofp i64 %large to float
  store float %float, ptr %p
  %again = load float, ptr %p
  %half = fptrunc float %again to half
  %double = fpext half %half to double
  ret double %double
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
