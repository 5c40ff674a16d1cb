; DEFINE: %{lower} = opt -S -passes='loop(jl-lower-simdloop)' %s \
; DEFINE:   -pass-remarks=lower_simd_loop -pass-remarks-missed=lower_simd_loop 2>%t
; RUN: %{lower} -julia-version=1.11 | FileCheck %s --check-prefixes=CHECK,OLD
; RUN: FileCheck %s --check-prefix=REMARK < %t
; RUN: %{lower} -julia-version=1.12 | FileCheck %s --check-prefixes=CHECK,NEW
; RUN: FileCheck %s --check-prefixes=REMARK,FMA < %t

define float @chains(float %x, i1 %c) {
; CHECK-LABEL: @chains(
; CHECK:      %s1 = fadd reassoc nnan contract float
; CHECK-NEXT: %s2 = fsub reassoc contract float
; CHECK-NEXT: %p1 = fdiv reassoc contract float
; CHECK-NEXT: %p2 = fmul reassoc contract float
; CHECK:      %after = fadd float
; REMARK:      marked unsafe algebra on fadd
; REMARK-NEXT: marked unsafe algebra on fsub
; REMARK-NEXT: marked unsafe algebra on fdiv
; REMARK-NEXT: marked unsafe algebra on fmul
top:
  br label %loop
loop:
  %s = phi float [ %x, %top ], [ %s2, %loop ]
  %p = phi float [ %x, %top ], [ %p2, %loop ]
  %s1 = fadd nnan float %x, %s
  %s2 = fsub float %s1, %x
  %p1 = fdiv float %p, %x
  %p2 = fmul float %x, %p1
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  %after = fadd float %s1, %p2
  ret float %after
}

define void @failures(float %x, i1 %c) {
; CHECK-LABEL: @failures(
; CHECK-NOT: {{reassoc|contract}}
top:
  br label %loop
loop:
; REMARK-NEXT: first arithmetic op in chain is uninteresting
  %i = phi i64 [ 0, %top ], [ %i1, %loop ]
; REMARK-NEXT: first arithmetic op in chain is uninteresting
  %subtrahend = phi float [ %x, %top ], [ %a1, %loop ]
; REMARK-NEXT: chain broke at fdiv because of wrong opcode
  %divisor = phi float [ %x, %top ], [ %b2, %loop ]
; REMARK-NEXT: chain broke at fmul because of wrong opcode
  %mixed = phi float [ %x, %top ], [ %c2, %loop ]
; REMARK-NEXT: not a reduction variable because operation has two internal uses
  %doubled = phi float [ %x, %top ], [ %d1, %loop ]
; REMARK-NEXT: chain prematurely terminated at fadd
  %dropped = phi float [ 0.0, %top ], [ %x, %loop ]
; REMARK-NEXT: chain prematurely terminated at phi
  %unused = phi float [ 0.0, %top ], [ %x, %loop ]
  %i1 = add i64 %i, 1
  %a1 = fsub float %x, %subtrahend
  %b1 = fmul float %divisor, %x
  %b2 = fdiv float %x, %b1
  %c1 = fadd float %mixed, %x
  %c2 = fmul float %c1, %x
  %d1 = fadd float %doubled, %doubled
  %e1 = fadd float %dropped, %x
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; Two phis feed one chain, which belongs to the one that it returns to.
define void @joined(float %x, i1 %c) {
; CHECK-LABEL: @joined(
; CHECK:      %side = fadd float
; CHECK-NEXT: %join = fadd reassoc contract float
; REMARK-NEXT: chain broke at phi because of wrong opcode
; REMARK-NEXT: marked unsafe algebra on fadd
top:
  br label %loop
loop:
  %guest = phi float [ 0.0, %top ], [ %x, %loop ]
  %owner = phi float [ %x, %top ], [ %join, %loop ]
  %side = fadd float %guest, %x
  %join = fadd float %side, %owner
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @products(float %x, ptr %out, i1 %c) {
; CHECK-LABEL: @products(
; CHECK: %outside = fmul float
; OLD:   %left = fmul float
; OLD:   %right = fmul float
; NEW:   %left = fmul contract float
; NEW:   %right = fmul contract float
; CHECK: %shared = fmul float
; REMARK-NEXT: marked unsafe algebra on fadd
; FMA-NEXT:    marked for fma fmul
; REMARK-NEXT: marked unsafe algebra on fsub
; FMA-NEXT:    marked for fma fmul
; REMARK-NEXT: marked unsafe algebra on fadd
; FMA-NEXT:    fmul had multiple uses fmul
; REMARK-NEXT: marked unsafe algebra on fadd
; REMARK-NOT:  {{.}}
top:
  %outside = fmul float %x, %x
  br label %loop
loop:
  %s = phi float [ %x, %top ], [ %s4, %loop ]
  %left = fmul float %x, %x
  %right = fmul float %x, %x
  %shared = fmul float %x, %x
  store float %shared, ptr %out
  %s1 = fadd float %left, %s
  %s2 = fsub float %s1, %right
  %s3 = fadd float %s2, %shared
  %s4 = fadd float %s3, %outside
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !"julia.simdloop"}
