; What is accessed at a variable offset counts too.
; RUN: opt -S -passes='jl-alloc-opt<julia=1.10>' %s | FileCheck %s

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare token @llvm.julia.gc_preserve_begin(...)
declare void @safepoint()

; The preserve keeps %child alive through the object.
; CHECK-LABEL: @preserved(
; CHECK: %object = alloca ptr addrspace(10), i64 2
; CHECK: store ptr addrspace(10) %child
; CHECK: @llvm.julia.gc_preserve_begin(ptr %object)
define void @preserved(i64 %i, ptr addrspace(10) %child) {
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  %field = getelementptr ptr, ptr addrspace(10) %object, i64 %i
  store ptr addrspace(10) %child, ptr addrspace(10) %field
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %object)
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @aligned(
; CHECK: %object = alloca [128 x i8], align 64
define i64 @aligned(i64 %i) {
  %object = call align 64 ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 128, ptr addrspace(10) null)
  %field = getelementptr <8 x i64>, ptr addrspace(10) %object, i64 %i
  %x = load i64, ptr addrspace(10) %field, align 64
  ret i64 %x
}

; CHECK-LABEL: @filled(
; CHECK: %object = alloca ptr addrspace(10), i64 3
define ptr addrspace(10) @filled(i64 %i) {
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 20, ptr addrspace(10) null)
  call void @llvm.memset.p10.i64(ptr addrspace(10) %object, i8 0, i64 20, i1 false)
  %field = getelementptr ptr, ptr addrspace(10) %object, i64 %i
  %x = load ptr addrspace(10), ptr addrspace(10) %field
  ret ptr addrspace(10) %x
}

; CHECK-LABEL: @element_wise(
; CHECK: @julia.gc_alloc_obj
define void @element_wise(ptr %from) {
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  call void @llvm.memcpy.element.unordered.atomic.p10.p0.i64(ptr addrspace(10) align 8 %object, ptr align 8 %from, i64 8, i32 8)
  ret void
}
