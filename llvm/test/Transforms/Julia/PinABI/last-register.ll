; REQUIRES: x86-registered-target
; Julia 1.13 passes the i128 on the stack and the i64 after it in the last
; register, which LLVM 19 has no way to do.
; DEFINE: %{pin} = opt -passes='jl-pin-abi<julia=1.13>' %s
; RUN: %if llvm-22 %{ %{pin} | llc | FileCheck %s %} \
; RUN: %else %{ not %{pin} 2>&1 | FileCheck %s --check-prefix=OLD %}

; OLD: it takes LLVM 20 or later to pass an argument after an i128 as this Julia does in function f

target triple = "x86_64-unknown-linux-gnu"

; CHECK:      movq 8(%rsp), %rax
; CHECK-NEXT: subq %r9, %rax
define i64 @f([5 x i64] %words, i128 %x, i64 %y) {
  %low = trunc i128 %x to i64
  %result = sub i64 %low, %y
  ret i64 %result
}
