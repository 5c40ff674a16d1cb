; Debug info follows an alloca into the frame. From Julia 1.14 on, it is also a
; reason to keep the address in the entry block.
; RUN: opt -S -passes='jl-late-lower-gc-frame<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -S -passes='jl-late-lower-gc-frame<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,V14

; CHECK-LABEL: @f(
; CHECK-NEXT: %gcframe = call ptr @julia.new_gc_frame(i32 3)
; V13-NEXT:   %plain = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 2)
; CHECK-NEXT: %listed = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 1)
; CHECK-NEXT: %declared = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0)
; CHECK:      #dbg_declare(ptr %declared,
; CHECK:      next:
; V14-DAG:    %[[A:declared[0-9]+]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0)
; V14-DAG:    %[[B:listed[0-9]+]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 1)
; V14-DAG:    %[[C:plain[0-9]+]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 2)
; CHECK-DAG:  #dbg_value(!DIArgList(ptr %listed, i64 %n),
; V13:        @collect(ptr %declared, ptr %listed, ptr %plain)
; V14:        @collect(ptr %[[A]], ptr %[[B]], ptr %[[C]])
define void @f(i64 %n) !dbg !3 {
  %declared = alloca ptr addrspace(10)
  %listed = alloca ptr addrspace(10)
  %plain = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
    #dbg_declare(ptr %declared, !5, !DIExpression(), !4)
  br label %next
next:
    #dbg_value(!DIArgList(ptr %listed, i64 %n), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !4)
  call void @collect(ptr %declared, ptr %listed, ptr %plain)
  ret void
}

declare ptr @julia.get_pgcstack()
declare void @collect(ptr, ptr, ptr)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "a", scope: !3)
!6 = !DILocalVariable(name: "b", scope: !3)
