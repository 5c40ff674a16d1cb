; The output must not depend on what the process has compiled before.
; REQUIRES: nvptx-registered-target
; The plugin cannot change this.
; UNSUPPORTED: llvm-22
; RUN: llc -mtriple=nvptx64 -compile-twice < %s | FileCheck %s

declare void @callee()

; CHECK-LABEL: first(
; CHECK: { // callseq 0, 0
define void @first() {
  call void @callee()
  ret void
}

; CHECK-LABEL: second(
; CHECK: { // callseq 1, 0
define void @second() {
  call void @callee()
  ret void
}
