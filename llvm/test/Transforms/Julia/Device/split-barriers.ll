; Copies of one barrier in the arms of a branch, as Julia's union splitting
; makes them. BARRIER stands for the target's intrinsic, and THREAD for the
; number of a thread.
; DEFINE: %{for-nvptx} = sed -e s/BARRIER/llvm.nvvm.barrier0/ -e s/THREAD/llvm.nvvm.read.ptx.sreg.tid.x/ %s
; DEFINE: %{for-amdgpu} = sed -e s/BARRIER/llvm.amdgcn.s.barrier/ -e s/THREAD/llvm.amdgcn.workitem.id.x/ %s

; RUN: %{for-nvptx} | llc %nvptx -O0 | FileCheck %s --check-prefix=VOLTA --implicit-check-not=bar.sync
; VOLTA-COUNT-6: barrier.sync

; RUN: %{for-nvptx} | not llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_61 -O0 -o /dev/null 2>&1 | FileCheck %s
; RUN: %{for-amdgpu} | not llc %amdgpu -O0 -o /dev/null 2>&1 | FileCheck %s
; CHECK: cannot run this Julia code
; CHECK-NEXT: in copies: a barrier is in two arms of a branch on which threads may disagree
; CHECK-NEXT: [1] copies at kernel.jl:2
; CHECK-NEXT: hint: Julia copies a call for each type of a Union
; CHECK-NOT: a barrier is

define void @copies() !dbg !10 {
  %thread = call i32 @THREAD()
  %odd = trunc i32 %thread to i1
  br i1 %odd, label %left, label %right, !dbg !11
left:
  call void @BARRIER(), !dbg !11
  ret void
right:
  call void @BARRIER(), !dbg !11
  ret void
}

define void @uniform(i32 %n) !dbg !20 {
  %odd = trunc i32 %n to i1
  br i1 %odd, label %left, label %right, !dbg !21
left:
  call void @BARRIER(), !dbg !21
  ret void
right:
  call void @BARRIER(), !dbg !21
  ret void
}

; The programmer wrote two barriers, and knows that each warp takes one arm.
define void @specialized() !dbg !30 {
  %thread = call i32 @THREAD()
  %first = icmp ult i32 %thread, 64
  br i1 %first, label %left, label %right, !dbg !31
left:
  call void @BARRIER(), !dbg !32
  ret void
right:
  call void @BARRIER(), !dbg !33
  ret void
}

declare void @BARRIER()
declare i32 @THREAD()

!julia.kernel = !{!5, !6, !7}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3, !4}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "kernel.jl", directory: ".")
!2 = !DISubroutineType(types: !{})
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"julia.version", !"1.12"}
!5 = !{ptr @copies}
!6 = !{ptr @uniform}
!7 = !{ptr @specialized}
!10 = distinct !DISubprogram(name: "copies", file: !1, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 2, scope: !10)
!20 = distinct !DISubprogram(name: "uniform", file: !1, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 12, scope: !20)
!30 = distinct !DISubprogram(name: "specialized", file: !1, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 22, scope: !30)
!32 = !DILocation(line: 23, scope: !30)
!33 = !DILocation(line: 25, scope: !30)
