; RUN: opt -passes='jl-alloc-opt<julia=1.14>' -S %s | FileCheck %s
; RUN: opt -passes='jl-alloc-opt<julia=1.13>' -S %s | FileCheck %s --check-prefix=V13
; RUN: opt -passes='jl-alloc-opt<julia=1.15>' -data-layout=p5:32:32-A5 -S %s \
; RUN:   | FileCheck %s --check-prefix=A5
; RUN: opt -passes='jl-alloc-opt,instcombine<no-verify-fixpoint>,jl-gc-invariant-verifier' \
; RUN:   -julia-version=1.15 -data-layout=p5:32:32-A5 -disable-output %s

; V13-NOT: alloca
; V13: call {{.*}} @julia.gc_alloc_memory
; V13-NOT: alloca

; CHECK-LABEL: define {{.*}} @forwarded(
; CHECK-NEXT: %m = alloca [4 x i64], align 16
; CHECK: call void @llvm.lifetime.start.p0({{.*}}%m)
; CHECK-NEXT: @llvm.memset.p0.i64(ptr align 16 %m, i8 0, i64 32, i1 false)
; CHECK-NEXT: [[LENGTH:%.*]] = getelementptr inbounds i8, ptr %m, i64 0
; CHECK-NEXT: store i64 2, ptr [[LENGTH]], align 8
; CHECK-NEXT: [[DATA:%.*]] = getelementptr inbounds i8, ptr %m, i64 16
; CHECK-NEXT: %field = getelementptr
; CHECK-NEXT: [[CAST:%.*]] = addrspacecast ptr [[DATA]] to ptr addrspace(13)
; CHECK-NEXT: store i64 1, ptr addrspace(13) [[CAST]]
; A5: [[DATA:%.*]] = getelementptr inbounds i8, ptr addrspace(5) %m, i64 16
; A5-NEXT: [[RAW:%.*]] = addrspacecast ptr addrspace(5) [[DATA]] to ptr
; A5: @julia.gc_loaded(ptr addrspace(10) null, ptr [[RAW]])
define void @forwarded() {
  br label %loop
loop:
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false) allockind("alloc,uninitialized")
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %data = load ptr, ptr addrspace(10) %field
  %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %m, ptr %data)
  store i64 1, ptr addrspace(13) %d
  br label %loop
}

; CHECK-LABEL: define {{.*}} @limit(
; CHECK-NEXT: call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 2009, ptr addrspace(10) @tag, i64 2, i1 false)
; CHECK-NEXT: ret void
define void @limit() {
  %small = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 2008, ptr addrspace(10) @tag, i64 2, i1 false)
  %large = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 2009, ptr addrspace(10) @tag, i64 2, i1 false)
  store i64 0, ptr addrspace(10) %small
  ret void
}

; CHECK-LABEL: define {{.*}} @ref_elements(
; CHECK-NEXT: @julia.gc_alloc_memory
define ptr addrspace(10) @ref_elements() {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %p = getelementptr inbounds i8, ptr addrspace(10) %m, i64 16
  %v = load ptr addrspace(10), ptr addrspace(10) %p
  ret ptr addrspace(10) %v
}

; CHECK-LABEL: define {{.*}} @same_value_stored(
; CHECK: %2 = getelementptr
; CHECK-NOT: store ptr %2, ptr %{{([0-9]|field)}}
; CHECK: ret ptr %2
define ptr @same_value_stored(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %m)
  %inline = getelementptr i8, ptr %raw, i64 16
  store ptr %inline, ptr addrspace(10) %field
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @data_written(
; CHECK: %2 = getelementptr
; CHECK-NOT: store ptr %2, ptr %{{([0-9]|field)}}
; CHECK: ret ptr %2
define ptr @data_written(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %m)
  %inline = getelementptr i8, ptr %raw, i64 16
  call void @llvm.memset.p0.i64(ptr %inline, i8 0, i64 %i, i1 false)
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @read_as_integer(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %2
define ptr @read_as_integer(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %n = load i64, ptr addrspace(10) %field
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @copied_from(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %2
define ptr @copied_from(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  call void @llvm.memcpy.p0.p10.i64(ptr %other, ptr addrspace(10) %m, i64 16, i1 false)
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @leaked(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %2
define ptr @leaked(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %m)
  %inline = getelementptr i8, ptr %raw, i64 16
  store ptr %raw, ptr %other
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @data_address_stored(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %2
define ptr @data_address_stored(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %m)
  %inline = getelementptr i8, ptr %raw, i64 16
  store ptr %inline, ptr %other
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @other_value_stored(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %data
define ptr @other_value_stored(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  store ptr %other, ptr addrspace(10) %field
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @stray_store(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %data
define ptr @stray_store(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %p = getelementptr inbounds i8, ptr addrspace(10) %m, i64 %i
  store i8 0, ptr addrspace(10) %p
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @overwritten(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %data
define ptr @overwritten(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  call void @llvm.memset.p10.i64(ptr addrspace(10) %m, i8 0, i64 %i, i1 false)
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}

; CHECK-LABEL: define {{.*}} @passed_on(
; CHECK: store ptr %2, ptr %3
; CHECK: ret ptr %data
define ptr @passed_on(ptr %other, i64 %i) {
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 16, ptr addrspace(10) @tag, i64 2, i1 false)
  %field = getelementptr inbounds i8, ptr addrspace(10) %m, i64 8
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %m)
  %inline = getelementptr i8, ptr %raw, i64 16
  call void (...) @use(ptr %raw)
  %data = load ptr, ptr addrspace(10) %field
  ret ptr %data
}


@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare void @use(...)
