; DEFINE: %{opt} = opt -julia-version=1.12.5 -mtriple=x86_64-unknown-linux-gnu
; DEFINE: %{late} = function(jl-late-lower-gc-frame)
; DEFINE: %{ptls} = %{late},jl-final-lower-gc,jl-lower-ptls<tls-offset=-8>
; DEFINE: %{lose} = sed '/store ptr addrspace(10) %%x, ptr %%gc_slot_addr/d'
; DEFINE: %{verify} = %{opt} -disable-output -passes=jl-verify-roots

; RUN: %{opt} -S -passes='%{late},jl-verify-roots' %s -o %t.late
; RUN: %{opt} -S -passes='%{late},jl-final-lower-gc,jl-verify-roots' %s -o %t.final
; RUN: %{opt} -S -passes='%{ptls},function(jl-verify-roots)' %s -o %t.ptls
; RUN: %{lose} %t.late | not %{verify} 2>&1 | FileCheck %s --check-prefixes=CHECK,CALL
; RUN: %{lose} %t.final | not %{verify} 2>&1 | FileCheck %s --check-prefixes=CHECK,LOAD
; RUN: %{lose} %t.ptls | not %{verify} 2>&1 | FileCheck %s --check-prefixes=CHECK,LOAD

; A frame that is too short for the collector, or that is not pushed.
; RUN: sed 's/store i64 4,/store i64 0,/' %t.ptls | not %{verify} 2>&1 | FileCheck %s --check-prefixes=CHECK,LOAD
; RUN: sed '/store ptr %%gcframe,/d' %t.ptls | not %{verify} 2>&1 | FileCheck %s --check-prefixes=CHECK,LOAD

; CHECK:      error: a GC root is missing in function f
; CHECK-NEXT: %x has no root at this safepoint
; CALL-NEXT:    call void @julia.safepoint(ptr %page)
; LOAD-NEXT:    load volatile i64, ptr %page
; CHECK-NEXT:   [1] f at f.jl:3
; CHECK-NEXT: it comes from
; CHECK-NEXT:   %x = call ptr addrspace(10) @make()
; CHECK-NEXT:   [1] f at f.jl:2
; CHECK-NEXT: and is still used by
; CHECK-NEXT:   load atomic volatile i64
; CHECK-NEXT:   [1] f at f.jl:4

; RUN: not %{verify} %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY:      error: jl-verify-roots cannot check the roots in function f
; EARLY-NEXT: the roots have not been placed yet
; EARLY-NEXT:   @julia.typeof(
; EARLY-NEXT:   [1] f at f.jl:4
; EARLY-NEXT:   hint: run jl-verify-roots after jl-late-lower-gc-frame

; RUN: not %{opt} -disable-output -passes=jl-remove-addrspaces,jl-verify-roots %t.ptls 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LATE
; LATE:      error: jl-verify-roots cannot check the roots in function f
; LATE-NEXT: references can no longer be told from other pointers
; LATE-NEXT:   %gcframe = alloca
; LATE-NEXT:   hint: run jl-verify-roots before jl-remove-addrspaces

; RUN: %{opt} -disable-output -passes='julia<verify_roots;tls-offset=-8>' -debug-pass-manager %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PIPELINE
; PIPELINE: LateLowerGCFramePass on f
; PIPELINE: VerifyRootsPass on f
; PIPELINE: FinalLowerGCPass on f

declare ptr @julia.get_pgcstack()
declare void @julia.safepoint(ptr)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @make()

define ptr addrspace(10) @f(ptr %page) !dbg !3 {
  %stack = call ptr @julia.get_pgcstack()
  %x = call ptr addrspace(10) @make(), !dbg !DILocation(line: 2, scope: !3)
  call void @julia.safepoint(ptr %page), !dbg !DILocation(line: 3, scope: !3)
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %x), !dbg !DILocation(line: 4, scope: !3)
  ret ptr addrspace(10) %type
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "f.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", file: !2, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
