; Up to Julia 1.13 the first feature that brings any FMA decides.
; REQUIRES: arm-registered-target
; RUN: opt -S -passes='jl-cpu-features<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -S -passes='jl-cpu-features<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,V14

target triple = "armv7-unknown-linux-gnueabihf"

; CHECK-LABEL: @single_first(
; V13: @use(i1 true, i1 false)
; V14: @use(i1 true, i1 true)
define void @single_first() "target-features"="+vfp4sp,+vfp4" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

; CHECK-LABEL: @single(
; CHECK: @use(i1 true, i1 false)
define void @single() "target-features"="+vfp4sp" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

; CHECK-LABEL: @both(
; CHECK: @use(i1 true, i1 true)
define void @both() "target-features"="+vfp4" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f64()
declare void @use(i1, i1)
