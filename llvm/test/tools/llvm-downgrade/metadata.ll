; RUN: llvm-downgrade --to=7 %s | FileCheck %s --check-prefixes=CHECK,V7 --match-full-lines
; RUN: llvm-downgrade --to=3.2 %s | FileCheck %s --check-prefixes=CHECK,V32 --match-full-lines

; CHECK: define void @f(i8** %p, i1 %c) {
; V7:    %a = load i8*, i8** %p, align 8, !nonnull !0
; V32:   %a = load i8** %p, align 8
; V7:    %b = load i8*, i8** %p, align 8, !invariant.load !0
; V32:   %b = load i8** %p, align 8, !invariant.load !0
; V7:    br i1 %c, label %loop, label %done, !prof !1, !llvm.loop !2
; V32:   br i1 %c, label %loop, label %done, !prof !1
define void @f(ptr %p, i1 %c) !dbg !10 {
  br label %loop
loop:
  %a = load ptr, ptr %p, !nonnull !0, !noundef !0, !unheard.of !0, !dbg !11
  %b = load ptr, ptr %p, !nonnull !0, !invariant.load !0
  br i1 %c, label %loop, label %done, !prof !1, !llvm.loop !2
done:
  ret void
}

; V7:       !mine = !{!3}
; V7-NEXT:  !llvm.module.flags = !{!4}
; V7:       !1 = !{!"branch_weights", i32 9, i32 1}
; V7-NEXT:  !2 = distinct !{!2, !5}
; V7-NEXT:  !3 = !{void (i8**, i1)* @f, null, !0}
; V7-NEXT:  !4 = !{i32 7, !"PIC Level", i32 2}
; V7-NEXT:  !5 = !{!"llvm.loop.unroll.disable"}
; V7-NOT:   {{.+}}
; V32:      !mine = !{!2}
; V32:      !1 = metadata !{metadata !"branch_weights", i32 9, i32 1}
; V32-NEXT: !2 = metadata !{void (i8**, i1)* @f, null, metadata !0}
!mine = !{!5}
!llvm.module.flags = !{!6, !7}
!llvm.dbg.cu = !{!8}

!0 = !{}
!1 = !{!"branch_weights", !"expected", i32 9, i32 1}
!2 = distinct !{!2, !11, !3, !4}
!3 = !{!"llvm.loop.mustprogress"}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = !{ptr @f, null, !0}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = distinct !DICompileUnit(language: DW_LANG_C, file: !9)
!9 = !DIFile(filename: "a.c", directory: "/")
!10 = distinct !DISubprogram(name: "f", file: !9, unit: !8, spFlags: DISPFlagDefinition)
!11 = !DILocation(line: 3, scope: !10)
