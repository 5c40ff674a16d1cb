; A call that comes to agree with the type of its callee needs a location.
; RUN: opt -S -passes=jl-remove-addrspaces %s | FileCheck %s

; CHECK: define ptr @f() !dbg [[SCOPE:![0-9]+]]
; CHECK: call ptr @f(), !dbg [[LOCATION:![0-9]+]]
; CHECK: [[LOCATION]] = !DILocation(line: 0, scope: [[SCOPE]])
define ptr addrspace(10) @f() !dbg !3 {
  %other = call ptr @f()
  ret ptr addrspace(10) null
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "f.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !1)
