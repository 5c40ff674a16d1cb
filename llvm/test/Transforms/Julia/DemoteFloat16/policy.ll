; Which types are demoted, by version, target and attribute.
; RUN: opt -S -mtriple=x86_64 -passes='jl-demote-float16<julia=1.10>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,X10
; RUN: opt -S -mtriple=x86_64 -passes='jl-demote-float16<julia=1.11>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,X11
; RUN: opt -S -mtriple=x86_64 -passes='jl-demote-float16<julia=1.12>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,X12
; RUN: opt -S -mtriple=aarch64 -passes='jl-demote-float16<julia=1.11>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,ARM11
; RUN: opt -S -mtriple=i686 -passes='jl-demote-float16<julia=1.11>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,I686
; RUN: opt -S -mtriple=powerpc64le -passes='jl-demote-float16<julia=1.12>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,PPC12
; RUN: opt -S -mtriple=x86_64 -passes='jl-demote-float16<julia=1.11;fp16=keep;bf16=keep>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,KEEP
; RUN: opt -S -mtriple=x86_64 -passes='jl-demote-float16<julia=1.10;fp16=demote;bf16=demote>' %s 2>/dev/null | FileCheck %s --check-prefixes=CHECK,DEMOTE

; RUN: not opt -disable-output -passes=jl-demote-float16 %s 2>&1 | FileCheck %s --check-prefix=ASK
; ASK: error: cannot tell which of Julia 1.10 to 1.15 wrote

define void @bare(half %h, bfloat %b) {
; CHECK-LABEL: @bare(
; X10:    fneg float
; X11:    fneg float
; X12:    fneg half
; ARM11:  fneg float
; I686:   fneg float
; PPC12:  fneg float
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd float
; X12:    fadd bfloat
; ARM11:  fadd float
; I686:   fadd float
; PPC12:  fadd bfloat
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}

define void @claims_true(half %h, bfloat %b) "julia.hasfp16"="true" "julia.hasbf16"="true" {
; CHECK-LABEL: @claims_true(
; X10:    fneg half
; X11:    fneg half
; X12:    fneg half
; ARM11:  fneg half
; I686:   fneg half
; PPC12:  fneg half
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd bfloat
; X12:    fadd bfloat
; ARM11:  fadd bfloat
; I686:   fadd bfloat
; PPC12:  fadd bfloat
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}

define void @claims_false(half %h, bfloat %b) "julia.hasfp16"="false" "julia.hasbf16"="false" {
; CHECK-LABEL: @claims_false(
; X10:    fneg half
; X11:    fneg half
; X12:    fneg float
; ARM11:  fneg half
; I686:   fneg half
; PPC12:  fneg float
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd bfloat
; X12:    fadd float
; ARM11:  fadd bfloat
; I686:   fadd bfloat
; PPC12:  fadd float
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}

define void @avx512fp16(half %h, bfloat %b) "target-features"="+avx512fp16,-avx512fp16" {
; CHECK-LABEL: @avx512fp16(
; X10:    fneg half
; X11:    fneg half
; X12:    fneg half
; ARM11:  fneg float
; I686:   fneg float
; PPC12:  fneg float
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd float
; X12:    fadd bfloat
; ARM11:  fadd float
; I686:   fadd float
; PPC12:  fadd bfloat
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}

define void @fullfp16(half %h, bfloat %b) "target-features"="+neon,+fullfp16" {
; CHECK-LABEL: @fullfp16(
; X10:    fneg float
; X11:    fneg float
; X12:    fneg half
; ARM11:  fneg half
; I686:   fneg float
; PPC12:  fneg float
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd float
; X12:    fadd bfloat
; ARM11:  fadd float
; I686:   fadd float
; PPC12:  fadd bfloat
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}

define void @fp16fml(half %h, bfloat %b) "target-features"="+fp16fml" {
; CHECK-LABEL: @fp16fml(
; X10:    fneg float
; X11:    fneg float
; X12:    fneg half
; ARM11:  fneg half
; I686:   fneg float
; PPC12:  fneg float
; KEEP:   fneg half
; DEMOTE: fneg float
  fneg half %h
; X10:    fadd bfloat
; X11:    fadd float
; X12:    fadd bfloat
; ARM11:  fadd float
; I686:   fadd float
; PPC12:  fadd bfloat
; KEEP:   fadd bfloat
; DEMOTE: fadd float
  fadd bfloat %b, %b
  ret void
}
