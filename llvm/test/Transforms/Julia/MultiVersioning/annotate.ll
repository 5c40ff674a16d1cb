; Target 1 is full, and each later one clones a single category.
; DEFINE: %{annotate} = opt -S -passes=jl-multiversioning
; RUN: %{annotate} -julia-version=1.11 %s | FileCheck %s --check-prefixes=CHECK,BFLOAT,X86
; RUN: %{annotate} -julia-version=1.10 -mtriple=aarch64 %s | FileCheck %s --check-prefixes=CHECK,NOBFLOAT,ARM

; Without julia.mv.enable nothing happens, and no version is needed.
; RUN: sed s/mv.enable/mv.other/ %s | %{annotate} | FileCheck %s --check-prefix=OFF
; OFF-NOT: julia.mv.{{clones|annotated}}

@jl_fvars = global [1 x ptr] [ptr @in_table]
@alias = alias void (), ptr @aliased

; CHECK: declare void @external(){{$}}
declare void @external()
declare void @takes_vector(<2 x i8>)
declare i1 @julia.cpu.have_fma.f32()
declare i1 @julia.cpu.other()
declare !callback !{!{i64 0, i1 false}} void @broker(ptr)

; CHECK: @plain() [[FULL:#[0-9]+]]
define void @plain() {
  call void @external()
  call void @only_full()
  ret void
}

; CHECK: define void @only_full() [[FULL]]
define void @only_full() {
  ret void
}

; CHECK: @in_table() [[HELD:#[0-9]+]]
define void @in_table() {
  ret void
}

; CHECK: @aliased() [[ALIASED:#[0-9]+]]
define void @aliased() {
  ret void
}

; CHECK: @flags(float %x) [[MATH:#[0-9]+]]
define void @flags(float %x) {
  fneg nsz float %x
  ret void
}

; CHECK: @fma(float %x) [[MATH]]
define void @fma(float %x) {
  call float @llvm.fma.f32(float %x, float %x, float %x)
  ret void
}

; CHECK: @fmuladd(float %x) [[FULL]]
define void @fmuladd(float %x) {
  call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  ret void
}

; CHECK: @vector_parameter(<2 x i8> %v) [[SIMD:#[0-9]+]]
define void @vector_parameter(<2 x i8> %v) {
  ret void
}

; CHECK: @vector_call() [[SIMD]]
define void @vector_call() {
  call void @takes_vector(<2 x i8> poison)
  ret void
}

; CHECK: @vector_store(ptr %p) [[SIMD]]
define void @vector_store(ptr %p) {
  store <2 x i8> zeroinitializer, ptr %p
  ret void
}

; CHECK: @vector_of_half() [[SIMD]]
define void @vector_of_half() {
  fneg <2 x half> zeroinitializer
  ret void
}

; CHECK: @query() [[CPU:#[0-9]+]]
define void @query() {
  call i1 @julia.cpu.other()
  ret void
}

; X86: @have_fma() [[CPU]]
; ARM: @have_fma() [[FULL]]
define void @have_fma() {
  call i1 @julia.cpu.have_fma.f32()
  ret void
}

; CHECK: @half(half %x) [[HALF:#[0-9]+]]
define half @half(half %x) {
  ret half %x
}

; BFLOAT:   @bfloat(bfloat %x) [[BRAIN:#[0-9]+]]
; NOBFLOAT: @bfloat(bfloat %x) [[FULL]]
define bfloat @bfloat(bfloat %x) {
  ret bfloat %x
}

; @second joins once @first has, which calls @loop through a callback.
; CHECK: define void @second() [[LOOP:#[0-9]+]]
define void @second() {
  call void @first()
  ret void
}

; CHECK: define void @first() [[LOOP]]
define void @first() {
  call void @broker(ptr @loop)
  call void @second()
  ret void
}

; CHECK: define void @loop() [[LOOP]]
define void @loop() {
  br label %again
again:
  call void @first()
  call void @only_full()
  br label %again
}

; CHECK: @only_calls() [[FULL]]
define void @only_calls() {
  call void @loop()
  ret void
}

; CHECK-DAG: attributes [[FULL]] = { "julia.mv.clones"="2" }
; CHECK-DAG: attributes [[HELD]] = { "julia.mv.clones"="2" "julia.mv.fvar" }
; CHECK-DAG: attributes [[ALIASED]] = { "julia.mv.clones"="2" "julia.mv.reloc" }
; CHECK-DAG: attributes [[MATH]] = { "julia.mv.clones"="6" }
; CHECK-DAG: attributes [[LOOP]] = { "julia.mv.clones"="A" "julia.mv.reloc" }
; CHECK-DAG: attributes [[SIMD]] = { "julia.mv.clones"="12" }
; CHECK-DAG: attributes [[CPU]] = { "julia.mv.clones"="22" }
; CHECK-DAG: attributes [[HALF]] = { "julia.mv.clones"="42" }
; BFLOAT-DAG: attributes [[BRAIN]] = { "julia.mv.clones"="82" }
; CHECK: !{i32 7, !"julia.mv.veccall", i32 1}
; CHECK-NEXT: !{i32 1, !"julia.mv.annotated", i32 1}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"julia.mv.enable", i32 0}
!1 = !{i32 1, !"julia.mv.skipcloning", i32 1}
!2 = !{i32 1, !"julia.mv.specs", !{!10, !11, !12, !13, !14, !15, !16, !17}}
!10 = !{!"base", !"", i32 0, i32 0}
!11 = !{!"full", !"", i32 0, i32 2}
!12 = !{!"math", !"", i32 0, i32 4}
!13 = !{!"loop", !"", i32 0, i32 8}
!14 = !{!"simd", !"", i32 1, i32 16}
!15 = !{!"cpu", !"", i32 0, i32 256}
!16 = !{!"float16", !"", i32 0, i32 512}
!17 = !{!"bfloat16", !"", i32 0, i32 1024}
