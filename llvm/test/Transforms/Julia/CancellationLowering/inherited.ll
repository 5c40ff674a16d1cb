; DEFINE: %{facts} = task-gcstack=192;task-ptls=208;task-eh=224;task-reset-ctx=264;tls-safepoint=16;reset-ctx-size=224;reset-ctx-align=8;reset-ctx-gcstack=8;reset-ctx-eh=16;reset-ctx-mctx=24;setjmp=ijl_setjmp
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.15;%{facts}>' | FileCheck %s --check-prefixes=CHECK,OPEN
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.14;%{facts}>' | FileCheck %s --check-prefixes=CHECK,CLOSED

declare ptr @julia.get_pgcstack()
declare i32 @julia.cancellation_point()
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @unknown()

; A function that may store freely may also copy, read and preserve.
; CHECK-LABEL:    @harmless(
; OPEN-NOT:       ptr null, ptr %reset_ctx_ptr
; OPEN:           @llvm.julia.gc_preserve_end(
; CLOSED-COUNT-5: ptr null, ptr %reset_ctx_ptr
; CHECK:          ptr null, ptr %reset_ctx_ptr
; CHECK-NEXT:     fence
; CHECK-NEXT:     @unknown()
define void @harmless(ptr "gcstack" %stack, ptr addrspace(10) %owner, ptr %to, ptr %from, <4 x i1> %lanes) "julia.ipo_reset_safe" {
  %held = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %owner)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 48, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 0, i64 48, i1 false)
  call <4 x i32> @llvm.masked.expandload.v4i32(ptr %to, <4 x i1> %lanes, <4 x i32> zeroinitializer)
  call void @llvm.julia.gc_preserve_end(token %held)
  call void @unknown()
  ret void
}

; Beside a point, a copy is a write like any other.
; CHECK-LABEL: @copy_after_point(
; CHECK:       cancel_pt_cont:
; CHECK-NEXT:  ptr null, ptr %reset_ctx_ptr
; CHECK-NEXT:  fence
; CHECK-NEXT:  @llvm.memcpy
define void @copy_after_point(ptr "gcstack" %stack, ptr %to, ptr %from) {
  call i32 @julia.cancellation_point()
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 48, i1 false)
  ret void
}

; The region is open from the start, wherever the GC stack is fetched.
; CHECK-LABEL: @late_getter(
; CHECK-NEXT:  %again = call
; CHECK:       ptr null, ptr %reset_ctx_ptr
; CHECK-NEXT:  fence
; CHECK-NEXT:  @unknown()
define void @late_getter(ptr "gcstack" %stack) "julia.ipo_reset_safe" {
  call void @unknown()
  %again = call ptr @julia.get_pgcstack()
  ret void
}

; CHECK-LABEL: @point_before_getter(
; CHECK:       %again = call
; CHECK:       cancel_establish:
define void @point_before_getter(ptr "gcstack" %stack) {
  call i32 @julia.cancellation_point()
  %again = call ptr @julia.get_pgcstack()
  ret void
}
