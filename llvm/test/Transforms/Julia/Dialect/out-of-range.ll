; A pass changes nothing for a Julia outside its range, and needs no runtime
; fact there.
; DEFINE: %{muladd} = jl-combine-muladd<julia=1.12>,jl-combine-muladd<julia=1.13>,jl-combine-muladd<julia=1.14>,jl-combine-muladd<julia=1.15>
; DEFINE: %{handlers} = jl-lower-exc-handlers<julia=1.13>,jl-lower-exc-handlers<julia=1.14>,jl-lower-exc-handlers<julia=1.15>
; DEFINE: %{modify} = jl-expand-atomic-modify<julia=1.10>,jl-expand-atomic-modify<julia=1.11>,jl-expand-atomic-modify<julia=1.12>
; DEFINE: %{cancel} = jl-cancellation-lowering<julia=1.10>,jl-cancellation-lowering<julia=1.11>,jl-cancellation-lowering<julia=1.12>,jl-cancellation-lowering<julia=1.13>
; RUN: opt -S %s -o %t
; RUN: opt -S %s -passes='%{muladd},%{handlers},%{modify},%{cancel}' | diff %t -

; For the nearest Julia inside its range, each has work to do here.
; DEFINE: %{handlers-in} = jl-lower-exc-handlers<julia=1.12;handler-size=264;handler-align=16;setjmp=sj>
; DEFINE: %{cancel-in} = jl-cancellation-lowering<julia=1.14;task-gcstack=192;task-ptls=208;task-eh=224;task-reset-ctx=264;tls-safepoint=16;reset-ctx-size=224;reset-ctx-align=8;reset-ctx-gcstack=8;reset-ctx-eh=16;reset-ctx-mctx=24;setjmp=sj>
; RUN: opt -S %s -passes='jl-combine-muladd<julia=1.11>,%{handlers-in},jl-expand-atomic-modify<julia=1.13>,%{cancel-in}' | FileCheck %s

; CHECK-LABEL: @muladd(
; CHECK: fmul contract
define float @muladd(float %x) {
  %product = fmul float %x, %x
  %sum = fadd contract float %product, %x
  ret float %sum
}

; CHECK-LABEL: @handler(
; CHECK: call void @ijl_enter_handler(
define void @handler(ptr %task) {
  call { i32, ptr } @julia.except_enter(ptr %task)
  call void @ijl_pop_handler(ptr %task, i32 1)
  ret void
}

; CHECK-LABEL: @modify(
; CHECK: atomicrmw add
define void @modify(ptr %p) {
  call { i8, i8 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i8.p0(ptr align 1 %p, ptr @increment, i8 2, i8 1)
  ret void
}

define i8 @increment(i8 %old) {
  %new = add i8 %old, 1
  ret i8 %new
}

; CHECK-LABEL: @point(
; CHECK: cancel_establish:
define void @point(ptr "gcstack" %stack) {
  call i32 @julia.cancellation_point()
  ret void
}

; CHECK-LABEL: @inherits(
; CHECK: store atomic volatile ptr null
define void @inherits(ptr "gcstack" %stack) "julia.ipo_reset_safe" {
  call void %stack()
  ret void
}

declare { i32, ptr } @julia.except_enter(ptr) returns_twice
declare void @ijl_pop_handler(ptr, i32)
declare { i8, i8 } @julia.atomicmodify.i8.p0(ptr, ptr, i8, i8, ...)
declare i32 @julia.cancellation_point()
