; A value that the pipelines refuse is not split, which would never end.
; RUN: opt -S -passes=jl-instcombine %s | FileCheck %s

; CHECK: load [4000000000 x i64], ptr %p, align 1
define [4000000000 x i64] @huge(ptr %p) {
  %whole = load [4000000000 x i64], ptr %p, align 1
  ret [4000000000 x i64] %whole
}
