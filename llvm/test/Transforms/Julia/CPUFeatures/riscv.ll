; RISC-V has FMA from Julia 1.14 on.
; REQUIRES: riscv-registered-target
; RUN: opt -S -passes='jl-cpu-features<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -S -passes='jl-cpu-features<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,V14

target triple = "riscv64-unknown-linux-gnu"

; CHECK-LABEL: @single(
; V13: @use(i1 false, i1 false)
; V14: @use(i1 true, i1 false)
define void @single() "target-features"="+f" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

; CHECK-LABEL: @both(
; V13: @use(i1 false, i1 false)
; V14: @use(i1 true, i1 true)
define void @both() "target-features"="+f,+d" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f64()
declare void @use(i1, i1)
