; RUN: split-file %s %t
; RUN: cat %t/kernel.ll %t/hooks.ll > %t/hooked.ll
; DEFINE: %{lower} = opt -S -passes='julia-device<level=0>'

; RUN: %{lower} %nvptx %t/kernel.ll | FileCheck %s --check-prefix=ASSERT
; ASSERT-DAG: @[[MESSAGE:.*]] = {{.*}} c"BoundsError\0A [1] check at array.jl:7\0A [2] getindex at array.jl:3\00"
; ASSERT-DAG: @[[FILE:.*]] = {{.*}} c"array.jl\00"
; ASSERT-DAG: @[[FUNCTION:.*]] = {{.*}} c"getindex\00"
; ASSERT: @julia_sites = {{.*}} [{{[{].*}} { i32 3, ptr addrspace(1) @[[MESSAGE]], ptr addrspace(1) @[[FUNCTION]], ptr addrspace(1) @[[FILE]] }]
; ASSERT: call void @julia_fail(i32 0)
; ASSERT-NEXT: unreachable
; ASSERT: define internal void @julia_fail(i32
; ASSERT: call void @__assertfail(
; ASSERT-NEXT: call void @llvm.trap()
; ASSERT-NEXT: unreachable

; RUN: %{lower} %amdgpu %t/kernel.ll | FileCheck %s --check-prefix=TRAP --implicit-check-not=julia_message
; TRAP: call void @llvm.trap()

; RUN: %{lower} %nvptx %t/hooked.ll | FileCheck %s --check-prefixes=HOOKS,EXIT
; RUN: %{lower} %amdgpu %t/hooked.ll | FileCheck %s --check-prefixes=HOOKS,RETURN
; RETURN: define amdgpu_kernel void @kernel(
; HOOKS: call void @gpu_report_exception(i64 ptrtoint
; HOOKS-NEXT: call void @gpu_signal_exception()
; EXIT-NEXT: call void @llvm.nvvm.exit()
; RETURN-NEXT: ret void
; HOOKS: define void @gpu_signal_exception()
; HOOKS-NOT: @gpu_report_exception(i64 ptrtoint
; HOOKS: call void @llvm.trap()

; RUN: sed 's/i64 %%message/float %%message/' %t/hooked.ll | not %{lower} %nvptx 2>&1 | FileCheck %s --check-prefix=SIGNATURE
; SIGNATURE: gpu_report_exception has the wrong signature
; SIGNATURE: hint: it must be void (ptr)

; RUN: sed 's/br i1 %%bad/br i1 true/' %t/kernel.ll | llc %nvptx -o /dev/null 2>&1 | FileCheck %s --check-prefix=ALWAYS
; ALWAYS: warning: the kernel kernel throws on every path
; ALWAYS-NEXT: BoundsError
; ALWAYS-NEXT: [1] check at array.jl:7
; ALWAYS-NEXT: [2] getindex at array.jl:3
; ALWAYS-NEXT: [3] kernel! at kernel.jl:20

;--- kernel.ll
declare void @ijl_bounds_error_int(ptr addrspace(12), i64)

define void @julia_getindex_1(i1 %bad) noinline !dbg !5 {
  br i1 %bad, label %fail, label %ok
fail:
  call void @ijl_bounds_error_int(ptr addrspace(12) null, i64 1), !dbg !7
  unreachable
ok:
  ret void
}

define void @kernel(i1 %bad) !dbg !9 {
  call void @julia_getindex_1(i1 %bad), !dbg !10
  ret void
}

!julia.kernel = !{!0}
!llvm.module.flags = !{!1, !2}
!llvm.dbg.cu = !{!3}
!0 = !{ptr @kernel}
!1 = !{i32 1, !"julia.version", !"1.10"}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !4, emissionKind: LineTablesOnly)
!4 = !DIFile(filename: "array.jl", directory: ".")
!5 = distinct !DISubprogram(name: "getindex", file: !4, line: 1, type: !11, spFlags: DISPFlagDefinition, unit: !3)
!6 = distinct !DISubprogram(name: "check;", file: !4, line: 6, type: !11, spFlags: DISPFlagDefinition, unit: !3)
!7 = !DILocation(line: 7, scope: !6, inlinedAt: !DILocation(line: 3, scope: !5))
!8 = !DIFile(filename: "kernel.jl", directory: ".")
!9 = distinct !DISubprogram(name: "kernel!", file: !8, line: 19, type: !11, spFlags: DISPFlagDefinition, unit: !3)
!10 = !DILocation(line: 20, scope: !9)
!11 = !DISubroutineType(types: !{})

;--- hooks.ll
define internal void @gpu_report_exception(i64 %message) { ret void }
define void @gpu_signal_exception() {
  %full = load volatile i1, ptr addrspace(3) null
  br i1 %full, label %fail, label %ok
fail:
  call void @ijl_bounds_error_int(ptr addrspace(12) null, i64 1)
  unreachable
ok:
  ret void
}
