; The policies need no version.
; RUN: opt -S -passes='jl-demote-float16<fp16=demote;bf16=keep>' %s | FileCheck %s

define i1 @opcodes(half %x, half %y) noinline optnone {
; CHECK-LABEL: @opcodes(
; CHECK-NEXT: %1 = fpext half %x to float
; CHECK-NEXT: %2 = fneg float %1
; CHECK-NEXT: %neg = fptrunc float %2 to half
; CHECK-NEXT: %3 = fpext half %neg to float
; CHECK-NEXT: %4 = fpext half %y to float
; CHECK-NEXT: %5 = fadd float %3, %4
; CHECK-NEXT: %add = fptrunc float %5 to half
; CHECK-NEXT: %6 = fpext half %add to float
; CHECK-NEXT: %7 = fsub nnan float %6, 1.000000e+00
; CHECK-NEXT: %sub = fptrunc float %7 to half
; CHECK-NEXT: %8 = fpext half %sub to float
; CHECK-NEXT: %9 = fpext half %sub to float
; CHECK-NEXT: %10 = fmul float %8, %9
; CHECK-NEXT: %mul = fptrunc float %10 to half
; CHECK-NEXT: %11 = fpext half %mul to float{{$}}
; CHECK-NEXT: %12 = fdiv arcp float 2.000000e+00, %11, !fpmath
; CHECK-NEXT: %div = fptrunc float %12 to half{{$}}
; CHECK:      %15 = frem float %13, %14
; CHECK:      %cmp = fcmp ninf ult float %16, %17
; CHECK-NEXT: ret i1 %cmp
  %neg = fneg half %x
  %add = fadd half %neg, %y
  %sub = fsub nnan half %add, 1.0
  %mul = fmul half %sub, %sub
  %div = fdiv arcp half 2.0, %mul, !fpmath !{float 2.5}
  %rem = frem half %div, %y
  %cmp = fcmp ninf ult half %rem, %x
  ret i1 %cmp
}

define void @vectors(<4 x half> %f, <vscale x 2 x half> %s) {
; CHECK-LABEL: @vectors(
; CHECK:      %3 = fadd <4 x float> %1, %2
; CHECK-NEXT: %a = fptrunc <4 x float> %3 to <4 x half>
; CHECK-NEXT: %4 = fpext <vscale x 2 x half> %s to <vscale x 2 x float>
; CHECK-NEXT: %c = fcmp oeq <vscale x 2 x float> %4, zeroinitializer
  %a = fadd <4 x half> %f, %f
  %c = fcmp oeq <vscale x 2 x half> %s, zeroinitializer
  ret void
}

define half @folds() {
; CHECK-LABEL: @folds(
; CHECK-NEXT: ret half 0xH4200
  %sum = fadd half 1.0, 2.0
  ret half %sum
}

define void @untouched(half %x, bfloat %b, i1 %c, ptr %p) {
; CHECK-LABEL: @untouched(
; CHECK-NEXT: %fast = fadd fast half %x, %x
; CHECK-NEXT: %kept = fadd bfloat %b, %b
; CHECK-NEXT: %call = call half @llvm.sqrt.f16(half %x)
; CHECK-NEXT: %pick = select i1 %c, half %x, half %call
; CHECK-NEXT: %old = atomicrmw fadd ptr %p, half %x
; CHECK-NEXT: %int = fptosi half %x to i32
  %fast = fadd fast half %x, %x
  %kept = fadd bfloat %b, %b
  %call = call half @llvm.sqrt.f16(half %x)
  %pick = select i1 %c, half %x, half %call
  %old = atomicrmw fadd ptr %p, half %x monotonic
  %int = fptosi half %x to i32
  ret void
}

define void @location(half %x) !dbg !3 {
; CHECK-LABEL: @location(
; CHECK-NEXT: fpext half %x to float, !dbg [[LOC:![0-9]+]]
; CHECK-NEXT: fneg float %1, !dbg [[LOC]]
; CHECK-NEXT: fptrunc float %2 to half, !dbg [[LOC]]
  %n = fneg half %x, !dbg !DILocation(line: 1, scope: !3)
  ret void
dead:
; CHECK:      fpext half %self to float
; CHECK:      %self = fptrunc
  %self = fneg half %self
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "location", file: !2, spFlags: DISPFlagDefinition, unit: !1)
