; Each clone has its own subprogram, even that of a function which an earlier
; one has inlined. The compile unit stays one.
; RUN: opt -S -passes='jl-multiversioning<julia=1.12>' %s | FileCheck %s --implicit-check-not=DICompileUnit

@jl_fvars = global [0 x ptr] zeroinitializer
@jl_fvar_idxs = constant [0 x i32] zeroinitializer

; CHECK: define void @outer() {{.*}} !dbg [[OUTER:![0-9]+]]
define void @outer() !dbg !5 {
  ret void, !dbg !DILocation(line: 2, scope: !6, inlinedAt: !DILocation(line: 1, scope: !5))
}

; CHECK: define void @inner() {{.*}} !dbg [[INNER:![0-9]+]]
define void @inner() !dbg !6 {
  ret void, !dbg !DILocation(line: 2, scope: !6)
}

; CHECK: define void @outer.1() {{.*}} !dbg [[OUTER1:![0-9]+]]
; CHECK: define void @inner.1() {{.*}} !dbg [[INNER1:![0-9]+]]
; CHECK: [[UNIT:![0-9]+]] = distinct !DICompileUnit(
; CHECK: [[OUTER]] = distinct !DISubprogram(name: "outer", {{.*}} unit: [[UNIT]]
; CHECK: [[INNER]] = distinct !DISubprogram(name: "inner", {{.*}} unit: [[UNIT]]
; CHECK: [[OUTER1]] = distinct !DISubprogram(name: "outer", {{.*}} unit: [[UNIT]]
; CHECK: [[INNER1]] = distinct !DISubprogram(name: "inner", {{.*}} unit: [[UNIT]]

!llvm.module.flags = !{!0, !1, !2}
!llvm.dbg.cu = !{!3}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 1, !"julia.mv.enable", i32 1}
!2 = !{i32 1, !"julia.mv.specs", !{!{!"zero", !"", i32 0, i32 0}, !{!"one", !"", i32 0, i32 2}}}
!3 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "a.jl", directory: ".")
!5 = distinct !DISubprogram(name: "outer", file: !4, spFlags: DISPFlagDefinition, unit: !3)
!6 = distinct !DISubprogram(name: "inner", file: !4, spFlags: DISPFlagDefinition, unit: !3)
