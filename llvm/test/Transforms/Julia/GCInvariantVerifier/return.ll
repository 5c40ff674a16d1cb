; RUN: not opt -disable-output -passes=jl-gc-invariant-verifier %s 2>&1 | FileCheck %s

; CHECK:      error: GC invariants are violated in function first
; CHECK-NEXT: Only gc tracked values may be directly returned
; CHECK-NEXT: ret ptr addrspace(11) %d
; CHECK-NEXT: [1] first at a.jl:7
; CHECK-NOT:  {{.}}
define ptr addrspace(11) @first(ptr addrspace(11) %d) !dbg !3 {
  ret ptr addrspace(11) %d, !dbg !DILocation(line: 7, scope: !3)
}

define ptr addrspace(12) @second() {
  ret ptr addrspace(12) null
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "first", file: !2, spFlags: DISPFlagDefinition, unit: !1)
