; RUN: opt -S -passes=jl-remove-addrspaces %s \
; RUN:   | FileCheck %s --implicit-check-not='{{addrspace\(|DICompileUnit|DIGlobalVariable\(}}'

; CHECK: @v = global ptr inttoptr (i64 8 to ptr), !dbg [[EXPR:![0-9]+]], !custom [[HOLDER:![0-9]+]]
; CHECK: @parameter = external global i8
@v = addrspace(10) global ptr addrspace(10) inttoptr (i64 8 to ptr addrspace(10)), !dbg !4, !custom !20
@parameter = external addrspace(10) global i8

; CHECK: declare !custom [[HOLDER]] void @declared(ptr)
declare !custom !20 void @declared(ptr addrspace(10))

define void @f(ptr %p, ptr addrspace(10) %t) !dbg !7 {
; CHECK:      define void @f(ptr %p, ptr %t) !dbg [[F:![0-9]+]]
; CHECK-NEXT: #dbg_value(ptr %t,
; CHECK-NEXT: #dbg_value(ptr %p,
; CHECK-NEXT: #dbg_value(ptr null,
; CHECK-NEXT: #dbg_value(!DIArgList(ptr %t, ptr @v),
; CHECK-NEXT: #dbg_assign(ptr poison, {{.*}}, ptr undef, !DIExpression(),
; CHECK-NEXT: store ptr inttoptr (i64 8 to ptr), ptr %p, {{.*}} !custom [[HOLDER]]
  %c = addrspacecast ptr %p to ptr addrspace(11)
    #dbg_value(ptr addrspace(10) %t, !9, !DIExpression(), !10)
    #dbg_value(ptr addrspace(11) %c, !9, !DIExpression(), !10)
    #dbg_value(ptr addrspace(10) null, !9, !DIExpression(), !10)
    #dbg_value(!DIArgList(ptr addrspace(10) %t, ptr addrspace(10) @v), !9, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !10)
    #dbg_assign(ptr addrspace(10) poison, !9, !DIExpression(), !13, ptr addrspace(11) undef, !DIExpression(), !10)
  store ptr addrspace(10) inttoptr (i64 8 to ptr addrspace(10)), ptr addrspace(11) %c, !dbg !11, !custom !20
  ret void
}

; CHECK: !llvm.dbg.cu = !{[[UNIT:![0-9]+]], [[INLINED_UNIT:![0-9]+]]}
; CHECK: !named = !{[[NAMED:![0-9]+]]}
; CHECK-DAG: [[UNIT]] = distinct !DICompileUnit({{.*}} globals: [[LIST:![0-9]+]]
; CHECK-DAG: [[INLINED_UNIT]] = distinct !DICompileUnit(
; CHECK-DAG: [[LIST]] = !{[[EXPR]]}
; CHECK-DAG: distinct !DIGlobalVariable(name: "v", scope: [[UNIT]],
; CHECK-DAG: [[F]] = distinct !DISubprogram(name: "f", {{.*}} unit: [[UNIT]]
; CHECK-DAG: distinct !DISubprogram(name: "inlined", {{.*}} unit: [[INLINED_UNIT]]
; CHECK-DAG: !DITemplateValueParameter(value: ptr @parameter)
; CHECK-DAG: [[HOLDER]] = !{ptr inttoptr (i64 8 to ptr)}
; CHECK-DAG: [[NAMED]] = distinct !{[[NAMED]], ptr @f, ptr @v, [[HOLDER]]}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1, !3}
!named = !{!21}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2, emissionKind: FullDebug, globals: !{!4})
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2, emissionKind: FullDebug)
!4 = !DIGlobalVariableExpression(var: !5, expr: !DIExpression())
!5 = distinct !DIGlobalVariable(name: "v", scope: !1, type: !6, isDefinition: true)
!6 = !DIBasicType(name: "Any", size: 64)
!7 = distinct !DISubprogram(name: "f", file: !2, type: !8, spFlags: DISPFlagDefinition, unit: !1)
!8 = !DISubroutineType(types: !{})
!9 = !DILocalVariable(name: "x", scope: !7, type: !6)
!10 = !DILocation(line: 1, scope: !7)
!11 = !DILocation(line: 2, scope: !12, inlinedAt: !10)
!12 = distinct !DISubprogram(name: "inlined", file: !2, type: !8, spFlags: DISPFlagDefinition, unit: !3, templateParams: !{!14})
!13 = distinct !DIAssignID()
!14 = !DITemplateValueParameter(value: ptr addrspace(10) @parameter)
!20 = !{ptr addrspace(10) inttoptr (i64 8 to ptr addrspace(10))}
!21 = distinct !{!21, ptr @f, ptr addrspace(10) @v, !20}
