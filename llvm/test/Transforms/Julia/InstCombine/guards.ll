; RUN: opt -S -passes=jl-instcombine %s | FileCheck %s --implicit-check-not='call {{.*}}fence'
; RUN: opt -S -passes='julia<level=2;julia=1.12>' %s | FileCheck %s --implicit-check-not='call {{.*}}fence'

; CHECK-LABEL: @direct(
; CHECK: sitofp {{.*}} to half
; CHECK: fpext half
define float @direct(i8 %x) {
  %wide = sext i8 %x to i64
  %large = shl i64 %wide, 20
  %half = sitofp i64 %large to half
  %result = fpext half %half to float
  ret float %result
}

; Only InstCombine sees that this half is made of an integer.
; CHECK-LABEL: @uncovered(
; CHECK: sitofp {{.*}} to half
; CHECK: fpext half
define double @uncovered(i64 %x) {
  %large = shl i64 %x, 63
  %single = sitofp i64 %large to float
  %double = fpext float %single to double
  %half = fptrunc double %double to half
  %result = fpext half %half to double
  ret double %result
}

; CHECK-LABEL: @packed(
; CHECK: load i64, ptr %{{.*}}, align 1
define i64 @packed(ptr %p) {
  %whole = load { i8, i64 }, ptr %p, align 1
  %field = extractvalue { i8, i64 } %whole, 1
  ret i64 %field
}
