; One field of an aggregate is no more aligned than the aggregate.
; RUN: opt -S %nvptx -passes='julia-device<julia=1.12>' %s | FileCheck %s
; RUN: opt -S -mtriple=x86_64-linux-gnu -passes='julia<julia=1.12;no_lower_intrinsics>' %s | FileCheck %s

; CHECK-LABEL: @field(
; CHECK: load i128, ptr addrspace(1) %p, align 8
define i128 @field(ptr addrspace(1) %p) {
  %whole = load { i128, i8 }, ptr addrspace(1) %p, align 8
  %field = extractvalue { i128, i8 } %whole, 0
  ret i128 %field
}
