; REQUIRES: x86-registered-target
; RUN: opt -S -passes='jl-cpu-features<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,TEXT
; RUN: opt -S -passes='jl-cpu-features<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,SUBTARGET

target triple = "x86_64-unknown-linux-gnu"

; CHECK: declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.have_fma.f16()
declare i8 @julia.cpu.have_fma.f64()
declare i1 @julia.cpu.have_fma()
declare i1 @"julia.cpu.supports.sse2,avx"()
declare void @use(...)

define void @fused() noinline optnone "target-features"="+fma" {
; CHECK-LABEL: @fused(
; CHECK-NEXT:     %other = call i1 @julia.cpu.have_fma()
; TEXT-NEXT:      %avx = call i1
; TEXT-NEXT:      @use(i1 false, i1 true, i8 1, i1 %avx)
; SUBTARGET-NEXT: @use(i1 false, i1 true, i8 1, i1 true)
; CHECK-NEXT:     br i1 true,
  %half = call i1 @julia.cpu.have_fma.f16()
  %single = call i1 @julia.cpu.have_fma.f32()
  %double = call i8 @julia.cpu.have_fma.f64()
  %other = call i1 @julia.cpu.have_fma()
  %avx = call i1 @"julia.cpu.supports.sse2,avx"()
  call void (...) @use(i1 %half, i1 %single, i8 %double, i1 %avx)
  br i1 %single, label %yes, label %no
yes:
  ret void
no:
  ret void
}

define i1 @baseline() {
; CHECK-LABEL: @baseline(
; CHECK-NEXT: ret i1 false
  %single = call i1 @julia.cpu.have_fma.f32()
  ret i1 %single
}

define i1 @by_cpu() "target-cpu"="haswell" {
; CHECK-LABEL: @by_cpu(
; TEXT-NEXT:      ret i1 false
; SUBTARGET-NEXT: ret i1 true
  %single = call i1 @julia.cpu.have_fma.f32()
  ret i1 %single
}
