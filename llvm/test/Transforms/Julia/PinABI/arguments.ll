; REQUIRES: x86-registered-target
; Where each Julia's LLVM passes a wide integer once the registers run out. An
; offset of 8 is the first word of arguments on the stack.
; DEFINE: %{pin} = opt -passes=jl-pin-abi %s
; RUN: %{pin} -julia-version=1.10 | llc | FileCheck %s --check-prefixes=CHECK,WORDS
; RUN: %{pin} -julia-version=1.12 | llc | FileCheck %s --check-prefixes=CHECK,ALIGNED
; RUN: %{pin} -julia-version=1.12 -S | FileCheck %s --check-prefix=IR
; RUN: %{pin} -julia-version=1.12 | opt -passes=jl-pin-abi -julia-version=1.12 -S | FileCheck %s --check-prefix=IR
; RUN: %{pin} -julia-version=1.12 -mtriple=i686-linux-gnu | llc | FileCheck %s --check-prefix=X86
; RUN: %{pin} -julia-version=1.12 -mtriple=x86_64-w64-mingw32 -S | FileCheck %s --check-prefix=KEPT
; KEPT-NOT: i64] %x

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: fits:
; CHECK:       movq %rsi, %rax
; IR:          @fits(i32 %a, i128 %x)
; X86-LABEL:   fits:
; X86:         movl 8(%esp), %eax
define i64 @fits(i32 %a, i128 %x) nounwind {
  %low = trunc i128 %x to i64
  ret i64 %low
}

; CHECK-LABEL:  last_register:
; WORDS:        movq %r9, %rax
; WORDS-NEXT:   subq 16(%rsp), %rax
; ALIGNED:      movq 8(%rsp), %rax
; ALIGNED-NEXT: subq 24(%rsp), %rax
; IR:           @last_register({{.*}}, i64 %e, [3 x i64] %x, i64 %y)
define swiftcc i64 @last_register(ptr swiftself %stack, double %f, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 signext %x, i64 %y) nounwind {
  %low = trunc i128 %x to i64
  %result = sub i64 %low, %y
  ret i64 %result
}

; CHECK-LABEL: odd_stack:
; WORDS:       movq 24(%rsp), %rax
; ALIGNED:     movq 32(%rsp), %rax
define i64 @odd_stack([7 x i64] %words, i128 %x) nounwind {
  %shifted = lshr i128 %x, 64
  %high = trunc i128 %shifted to i64
  ret i64 %high
}

; CHECK-LABEL: wider:
; WORDS:       movq %r9, %rax
; ALIGNED:     movq 8(%rsp), %rax
define i64 @wider([5 x i64] %words, i256 %x) nounwind {
  %low = trunc i256 %x to i64
  ret i64 %low
}

; Swift's convention has a register of its own for the result's address.
; IR-LABEL: @calls(
; IR-NEXT:  call swiftcc void @returns(ptr %out, [4 x i64] zeroinitializer, i128 1)
; IR-NEXT:  call void %callee(ptr sret(i64) %out, [4 x i64] zeroinitializer, [3 x i64] [i64 0, i64 2, i64 1])
define void @calls(ptr %callee, ptr %out) {
  call swiftcc void @returns(ptr %out, [4 x i64] zeroinitializer, i128 1)
  call void %callee(ptr sret(i64) %out, [4 x i64] zeroinitializer, i128 18446744073709551618)
  ret void
}

declare swiftcc void @returns(ptr sret(i64), [4 x i64], i128)
