; RUN: llc %nvptx %s -o - | FileCheck %s --check-prefix=PTX
; RUN: llc %amdgpu %s -o - | FileCheck %s --check-prefix=GCN

; A Ptr parameter is to global memory, and a muladd survives hoisting.
; PTX-LABEL: .entry fused(
; PTX-NOT: mul{{.*}}.f32
; PTX: fma.rn.f32
; GCN-LABEL: {{^}}fused:
; GCN-NOT: {{flat_load|v_mul_f32}}
; GCN: global_load_dword
; GCN: v_fma
; GCN: global_store_dword
define void @fused(ptr %x, float %a, float %b) {
top:
  br label %loop
loop:
  %i = phi i64 [ 0, %top ], [ %next, %loop ]
  %element = getelementptr float, ptr %x, i64 %i
  %old = load float, ptr %element
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %old
  store float %sum, ptr %element
  %next = add i64 %i, 1
  %done = fcmp ogt float %sum, 1.0
  br i1 %done, label %end, label %loop
end:
  ret void
}

; Base's exp is inlined, and a user's function of that name is not.
; PTX-LABEL: .entry math(
; PTX-NOT: julia_exp_1
; PTX: julia_exp_2
; PTX-NOT: julia_exp_1
define void @math(ptr %out, float %x) {
  %y = call float @julia_exp_1(float %x)
  %z = call float @julia_exp_2(float %y)
  store float %z, ptr %out
  ret void
}

define internal float @julia_exp_1(float %x) noinline !dbg !5 {
  %y = fadd float %x, 1.0
  ret float %y
}

define internal float @julia_exp_2(float %x) noinline !dbg !6 {
  %y = fadd float %x, 2.0
  ret float %y
}

!julia.kernel = !{!0, !1}
!llvm.module.flags = !{!2, !3}
!llvm.dbg.cu = !{!4}
!0 = !{ptr @fused}
!1 = !{ptr @math}
!2 = !{i32 1, !"julia.version", !"1.12"}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !7, emissionKind: NoDebug)
!5 = distinct !DISubprogram(name: "exp", file: !7, spFlags: DISPFlagDefinition, unit: !4)
!6 = distinct !DISubprogram(name: "exp", file: !8, spFlags: DISPFlagDefinition, unit: !4)
!7 = !DIFile(filename: "exp.jl", directory: ".")
!8 = !DIFile(filename: "mine.jl", directory: ".")
