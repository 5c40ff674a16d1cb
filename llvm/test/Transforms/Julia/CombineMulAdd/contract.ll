; RUN: opt -S -passes='jl-combine-muladd<julia=1.11>' %s 2>%t \
; RUN:   -pass-remarks=combine-muladd -pass-remarks-missed=combine-muladd | FileCheck %s --check-prefixes=CHECK,ONCE
; RUN: FileCheck %s --check-prefix=REMARK < %t
; RUN: opt -S -julia-version=1.10 -passes=jl-combine-muladd,jl-combine-muladd %s | FileCheck %s --check-prefixes=CHECK,TWICE
; RUN: opt -S -passes='jl-combine-muladd<julia=1.12>' %s | FileCheck %s --check-prefix=NEW --implicit-check-not='fmul {{.*}}contract'
; NEW: %done = fmul contract

define void @either(float %x, <2 x float> %v) {
; CHECK-LABEL: @either(
; CHECK: %left = fmul nnan contract float
; CHECK: %right = fmul contract <2 x float>
; REMARK:      marked for fma fmul
; REMARK-NEXT: marked for fma fmul
  %left = fmul nnan float %x, %x
  fadd contract float %left, %x
  %right = fmul <2 x float> %v, %v
  fsub contract <2 x float> %v, %right
  ret void
}

define void @both(float %x) {
; CHECK-LABEL: @both(
; CHECK: %first = fmul contract float
; ONCE:  %second = fmul float
; TWICE: %second = fmul contract float
; REMARK-NEXT: marked for fma fmul
  %first = fmul float %x, %x
  %second = fmul float %x, %x
  fadd contract float %first, %second
  ret void
}

define float @first_is_out(float %x) {
; CHECK-LABEL: @first_is_out(
; CHECK: %a = fmul contract float
; CHECK: %shared = fmul float
; CHECK: %b = fmul contract float
; REMARK-NEXT: marked for fma fmul
; REMARK-NEXT: fmul had multiple uses fmul
; REMARK-NEXT: marked for fma fmul
  %done = fmul contract float %x, %x
  %a = fmul float %x, %x
  fadd contract float %done, %a
  %shared = fmul float %x, %x
  %b = fmul float %x, %x
  fadd contract float %shared, %b
  ret float %shared
}

define void @unchanged(float %x) {
; CHECK-LABEL: @unchanged(
; CHECK: %twice = fmul float
; CHECK: %strict = fmul float
; CHECK: %quotient = fdiv float
; REMARK-NEXT: fmul had multiple uses fmul
; REMARK-NEXT: fmul had multiple uses fmul
; REMARK-NOT: {{.}}
  %twice = fmul float %x, %x
  fadd contract float %twice, %twice
  %strict = fmul float %x, %x
  fadd reassoc float %strict, %x
  %quotient = fdiv float %x, %x
  fadd contract float %quotient, %x
  ret void
}

define void @skipped(float %x) noinline optnone {
; CHECK-LABEL: @skipped(
; CHECK: %m = fmul float
  %m = fmul float %x, %x
  fadd contract float %m, %x
  ret void
}
