; Up to Julia 1.13 the first mention of a feature decides. Later the last
; setting wins, and implied features count.
; REQUIRES: x86-registered-target
; RUN: opt -S -passes='jl-cpu-features<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -S -passes='jl-cpu-features<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,V14

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @withdrawn(
; V13: @use(i1 true, i1 true)
; V14: @use(i1 false, i1 false)
define void @withdrawn() "target-features"="+fma,-fma" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

; CHECK-LABEL: @implied(
; V13: @use(i1 false, i1 false)
; V14: @use(i1 true, i1 true)
define void @implied() "target-features"="+avx512f" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

; CHECK-LABEL: @fma4(
; CHECK: @use(i1 true, i1 true)
define void @fma4() "target-features"="+fma4" {
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i1 @julia.cpu.have_fma.f64()
  call void @use(i1 %single, i1 %double)
  ret void
}

declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f64()
declare void @use(i1, i1)
