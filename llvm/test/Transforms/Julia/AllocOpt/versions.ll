; DEFINE: %{opt} = opt -S %s -passes=jl-alloc-opt -data-layout=e-i64:64-n32:64
; RUN: %{opt} -julia-version=1.10 | FileCheck %s --check-prefixes=CHECK,OLD,V10
; RUN: %{opt} -julia-version=1.11 | FileCheck %s --check-prefixes=CHECK,OLD,V11
; RUN: %{opt} -julia-version=1.12 | FileCheck %s --check-prefixes=CHECK,V12
; RUN: opt -S %s -passes='jl-alloc-opt<julia=1.11>' -data-layout=e-p:32:32-A5 \
; RUN:   | FileCheck %s --check-prefix=A5
; RUN: not %{opt} 2>&1 | FileCheck %s --check-prefix=ASK

; ASK: cannot tell which of Julia {{.*}} wrote

; CHECK-LABEL: define {{.*}} @sizes(
; OLD-NEXT: %s0 = alloca i8, i64 0, align 1
; OLD-NEXT: %s1 = alloca [1 x i8], align 1
; OLD-NEXT: %s3 = alloca [3 x i8], align 4
; OLD-NEXT: %s4 = alloca i32, align 8
; OLD-NEXT: %s12 = alloca [12 x i8], align 16
; V10-NOT: store
; V11: store [1 x i8] zeroinitializer, ptr %s1, align 1
; V11: [[ANY:%.*]] = freeze [3 x i8] undef
; V11-NEXT: store [3 x i8] [[ANY]], ptr %s3, align 1
; V11: store i32 0, ptr %s4, align 4
; V12-NEXT: %s0 = alloca i8, i64 0, align 1
; V12-NEXT: %s1 = alloca i64, align 16
; V12-NEXT: %s3 = alloca i64, align 16
; V12-NEXT: %s4 = alloca i64, align 32
; V12-NEXT: %s12 = alloca [2 x i64], align 16
; V12: @llvm.memset.p0.i64(ptr align 16 %s1, i8 0, i64 8, i1 false)
; V12: @llvm.memset.p0.i64(ptr align 16 %s3, i8 0, i64 8, i1 false)
; V12: @llvm.memset.p0.i64(ptr align 32 %s4, i8 0, i64 8, i1 false)
; CHECK: call void @llvm.lifetime.start.p0({{.*}}%s12)
; CHECK-NEXT: call void (...) @use(ptr %s0, ptr %s1, ptr %s3, ptr %s4, ptr %s12)
; A5: %s4 = alloca [4 x i8], align 8, addrspace(5)
; A5-NEXT: addrspacecast ptr addrspace(5) %s4 to ptr
; A5: @llvm.lifetime.start.p5({{(i64 4, )?}}ptr addrspace(5) %s4)
define void @sizes() {
  %s0 = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 0, ptr addrspace(10) @tag)
  %s1 = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 1, ptr addrspace(10) @tag)
  %s3 = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 3, ptr addrspace(10) @tag) allockind("alloc")
  %s4 = call align 32 ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 4, ptr addrspace(10) @tag) allockind("alloc,zeroed")
  %s12 = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 12, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p0 = call ptr @julia.pointer_from_objref(ptr addrspace(10) %s0)
  %p1 = call ptr @julia.pointer_from_objref(ptr addrspace(10) %s1)
  %p3 = call ptr @julia.pointer_from_objref(ptr addrspace(10) %s3)
  %p4 = call ptr @julia.pointer_from_objref(ptr addrspace(10) %s4)
  %p12 = call ptr @julia.pointer_from_objref(ptr addrspace(10) %s12)
  call void (...) @use(ptr %p0, ptr %p1, ptr %p3, ptr %p4, ptr %p12) [ "jl_roots"(ptr addrspace(10) %s0, ptr addrspace(10) %s1, ptr addrspace(10) %s3, ptr addrspace(10) %s4, ptr addrspace(10) %s12) ]
  ret void
}

; CHECK-LABEL: define {{.*}} @slots(
; OLD-NEXT: alloca i16, align 2
; V12-NEXT: alloca i16, align 16
; OLD: load i16, ptr %1, align 2
; V12: load i16, ptr %1, align 8
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%1)
; CHECK-NEXT: call void (...) @use(i16 %2, ptr addrspace(10) null)
define void @slots() {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %bits = load i16, ptr addrspace(10) %o, align 8
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 8
  %ref = load ptr addrspace(10), ptr addrspace(10) %p
  call void (...) @use(i16 %bits, ptr addrspace(10) %ref)
  ret void
}

; CHECK-LABEL: define {{.*}} @aligned_access(
; CHECK-NEXT: %o = alloca {{.*}}, align 16
; A5-LABEL: @aligned_access(
; A5: %p = getelementptr inbounds i8, ptr addrspace(5) %o, i64 1
; A5-NEXT: addrspacecast ptr addrspace(5) %p to ptr
define ptr @aligned_access() {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 2, ptr addrspace(10) @tag)
  store i8 0, ptr addrspace(10) %o, align 16
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 1
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %p)
  ret ptr %raw
}

; CHECK-LABEL: define {{.*}} @barriers(
; CHECK-NEXT: call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %x, ptr addrspace(10) null)
; CHECK-NEXT: ret void
define void @barriers(ptr addrspace(10) %x) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %o, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %x, ptr addrspace(10) %o)
  ret void
}

; Julia 1.10 has no julia.gc_loaded, so the object escapes through it.
; CHECK-LABEL: define {{.*}} @owner(
; V10-NEXT: @julia.gc_alloc_obj
; V11-NEXT: @julia.gc_loaded(ptr addrspace(10) null, ptr %data)
; V12-NEXT: @julia.gc_loaded(ptr addrspace(10) null, ptr %data)
define void @owner(ptr %data) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %o, ptr %data)
  ret void
}

; CHECK-LABEL: define {{.*}} @refs(
; CHECK-NEXT: %o = alloca ptr addrspace(10), i64 3, align 16
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%o)
; CHECK-NEXT: call token (...) @llvm.julia.gc_preserve_begin(ptr %o)
; CHECK: call void @work() [ "jl_roots"(ptr %o) ]
; A5: %o = alloca ptr addrspace(10), i64 6, align 16, addrspace(5)
define ptr addrspace(10) @refs(i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 24, ptr addrspace(10) @tag)
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  %v = load ptr addrspace(10), ptr addrspace(10) %p
  call void @work() [ "jl_roots"(ptr addrspace(10) %o) ]
  ret ptr addrspace(10) %v
}

@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @work()
declare void @use(...)
