; Julia 1.14 renumbered the flags of a target. Target N + 1 has only bit N set.
; RUN: opt -S -passes='jl-multiversioning<julia=1.13>' %s | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -S -passes='jl-multiversioning<julia=1.14>' %s | FileCheck %s --check-prefixes=CHECK,V14

@jl_fvars = global [1 x ptr] [ptr @plain]
@jl_fvar_idxs = constant [1 x i32] zeroinitializer

; CHECK: @plain() [[PLAIN:#[0-9]+]]
define void @plain() {
  ret void
}

; CHECK: @math(float %x) [[MATH:#[0-9]+]]
define void @math(float %x) {
  fneg nsz float %x
  ret void
}

; CHECK: @simd(<2 x i8> %v) [[SIMD:#[0-9]+]]
define void @simd(<2 x i8> %v) {
  ret void
}

; CHECK: @half(half %x) [[HALF:#[0-9]+]]
define half @half(half %x) {
  ret half %x
}

; CHECK: @bfloat(bfloat %x) [[BFLOAT:#[0-9]+]]
define bfloat @bfloat(bfloat %x) {
  ret bfloat %x
}

; CHECK: @cpu() [[CPU:#[0-9]+]]
define void @cpu() {
  call i1 @julia.cpu.have_fma.f32()
  ret void
}

; V13: @loop() [[LOOP:#[0-9]+]]
; V14: @loop() [[CPU]]
define void @loop() {
  br label %again
again:
  br label %again
}

declare i1 @julia.cpu.have_fma.f32()

; Target 2 is full, and its bit does not ask for optsize.
; V13-DAG: = { "julia.mv.clone"="2" "julia.mv.clones"="4"
; V13-DAG: attributes [[PLAIN]] = {{.*}} "julia.mv.clones"="4"
; V13-DAG: attributes [[MATH]] = {{.*}} "julia.mv.clones"="C"
; V13-DAG: attributes [[SIMD]] = {{.*}} "julia.mv.clones"="24"
; V13-DAG: attributes [[HALF]] = {{.*}} "julia.mv.clones"="404"
; V13-DAG: attributes [[BFLOAT]] = {{.*}} "julia.mv.clones"="804"
; V13-DAG: attributes [[CPU]] = {{.*}} "julia.mv.clones"="204"
; V13-DAG: attributes [[LOOP]] = {{.*}} "julia.mv.clones"="14"

; Target 1 is full, and every target clones loops and questions about the CPU.
; Targets 2 and 3 optimize for size.
; V14-DAG: attributes [[PLAIN]] = {{.*}} "julia.mv.clones"="2"
; V14-DAG: attributes [[MATH]] = {{.*}} "julia.mv.clones"="12"
; V14-DAG: attributes [[SIMD]] = {{.*}} "julia.mv.clones"="22"
; V14-DAG: attributes [[HALF]] = {{.*}} "julia.mv.clones"="42"
; V14-DAG: attributes [[BFLOAT]] = {{.*}} "julia.mv.clones"="82"
; V14-DAG: attributes [[CPU]] = {{.*}} "julia.mv.clones"="FFE"
; V14-DAG: = { optsize "julia.mv.clone"="2"
; V14-DAG: = { minsize "julia.mv.clone"="3"
; V14-DAG: = { "julia.mv.clone"="7" "julia.mv.clones"="FFE"
; V14-DAG: = { "julia.mv.clone"="8" "julia.mv.clones"="FFE"

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.specs", !{!2, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20}}
!2 = !{!"base", !"", i32 0, i32 0}
!10 = !{!"bit0", !"", i32 0, i32 1}
!11 = !{!"bit1", !"", i32 0, i32 2}
!12 = !{!"bit2", !"", i32 0, i32 4}
!13 = !{!"bit3", !"", i32 0, i32 8}
!14 = !{!"bit4", !"", i32 0, i32 16}
!15 = !{!"bit5", !"", i32 0, i32 32}
!16 = !{!"bit6", !"", i32 0, i32 64}
!17 = !{!"bit7", !"", i32 0, i32 128}
!18 = !{!"bit8", !"", i32 0, i32 256}
!19 = !{!"bit9", !"", i32 0, i32 512}
!20 = !{!"bit10", !"", i32 0, i32 1024}
