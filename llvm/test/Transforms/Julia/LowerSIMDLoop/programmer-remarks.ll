; RUN: opt -passes='jl-lower-simdloop<julia=1.12>' -pass-remarks-missed=julia-simd -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=remark:

declare double @llvm.maximum.f64(double, double)

define void @variables(double %x, i1 %c) !dbg !2 {
entry:
  br label %loop
loop:
;; Neither a sum nor an integer needs an explanation.
  %sum = phi double [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = phi i64 [ 0, %entry ], [ %index.next, %loop ]
;; The line is the one inside the macro, not that of the macro or of Base.
; CHECK: remark: f.jl:5:0: @simd cannot reorder the updates of a floating-point variable: it is on the right of a subtraction or division at f.jl:5 (in - at base.jl:40){{$}}
  %right = phi double [ 0.0, %entry ], [ %right.next, %loop ]
; CHECK: remark: {{.*}}: it is passed to llvm.maximum.f64
  %max = phi double [ 0.0, %entry ], [ %max.next, %loop ]
; CHECK: remark: {{.*}}: its updates are neither all sums nor all products of it
  %mixed = phi double [ 0.0, %entry ], [ %mixed.next, %loop ]
; CHECK: remark: {{.*}}: it is read twice in one iteration, or is updated only under a condition
  %twice = phi double [ 0.0, %entry ], [ %twice.next, %loop ]
; CHECK: remark: {{.*}}: its next value does not come from the last one
  %unused = phi double [ 0.0, %entry ], [ %x, %loop ]
; CHECK: remark: {{.*}}: it is used by fneg
  %negated = phi double [ 0.0, %entry ], [ %negated.next, %loop ]
  %sum.next = fadd double %sum, %x
  %index.next = add i64 %index, 1
  %right.next = fsub double %x, %right, !dbg !6
  %max.next = call double @llvm.maximum.f64(double %max, double %x)
  %product = fmul double %mixed, %x
  %mixed.next = fadd double %product, %x
  %twice.next = fadd double %twice, %twice
  %negated.next = fneg double %negated
  br i1 %c, label %loop, label %exit, !llvm.loop !10
exit:
  ret void
}

; CHECK: remark: {{.*}}: @simd has no effect: the branch that carries it is not the loop's only way back to its start
define void @mark_in_the_middle(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %latch, label %exit, !llvm.loop !11
latch:
  br label %loop
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!12}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "f.jl", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DISubprogram(name: "macro expansion;", file: !9, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "macro expansion;", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "-;", file: !9, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 40, scope: !5, inlinedAt: !7)
!7 = !DILocation(line: 5, scope: !4, inlinedAt: !8)
!8 = !DILocation(line: 77, scope: !3, inlinedAt: !DILocation(line: 3, scope: !2))
!9 = !DIFile(filename: "base.jl", directory: "")
!10 = distinct !{!10, !"julia.simdloop"}
!11 = distinct !{!11, !"julia.simdloop"}
!12 = !{i32 2, !"Debug Info Version", i32 3}
