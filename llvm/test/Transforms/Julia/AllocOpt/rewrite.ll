; RUN: opt -passes='jl-alloc-opt<julia=1.14>' -S %s | FileCheck %s

target datalayout = "e-i64:64-n32:64"

; CHECK-LABEL: define {{.*}} @remove(
; CHECK-NEXT: %shared = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) null, ptr addrspace(10) %x)
; CHECK-NEXT: call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) null, ptr addrspace(10) %x)
; CHECK-NEXT: call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %slot, ptr addrspace(10) null)
; CHECK-NEXT: call void @work() [ "jl_roots"(ptr addrspace(10) null) ]
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %shared)
; CHECK-NEXT: ret ptr addrspace(10) @tag
define ptr addrspace(10) @remove(ptr addrspace(10) %x, ptr addrspace(11) %slot) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %d = addrspacecast ptr addrspace(10) %o to ptr addrspace(11)
  %alone = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o)
  %shared = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) nonnull %o, ptr addrspace(10) nonnull %x)
  store i64 1, ptr addrspace(11) %d
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %o, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %o, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %d, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %slot, ptr addrspace(10) %o)
  call void @work() [ "jl_roots"(ptr addrspace(10) %o) ]
  call void @llvm.julia.gc_preserve_end(token %alone)
  call void @llvm.julia.gc_preserve_end(token %shared)
  %t = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %o)
  ret ptr addrspace(10) %t
}

; Ranges that touch stay apart, and those that overlap or nest merge.
; CHECK-LABEL: define {{.*}} @fields(
; CHECK-NEXT: %1 = alloca i32, align 16
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%1)
; CHECK-NEXT: @llvm.memset.p0.i64(ptr align 16 %1, i8 0, i64 4, i1 false)
; CHECK-NEXT: %2 = alloca [2 x i64], align 16
; CHECK-NOT: alloca
; CHECK: store i64 1, ptr %2, align 4
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds i8, ptr %2, i32 4
; CHECK-NEXT: load i64, ptr [[P]], align 4
; CHECK-NEXT: [[Q:%.*]] = getelementptr inbounds i16, ptr %2, i32 2
; CHECK-NEXT: load i16, ptr [[Q]], align 2
; CHECK-NEXT: load i32, ptr %1, align 4{{$}}
; CHECK-NEXT: ret void
define void @fields() {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 24, ptr addrspace(10) @tag)
  %p4 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 4
  %p8 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 8
  %p16 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 16
  store i64 1, ptr addrspace(10) %p4, align 4
  %a = load i64, ptr addrspace(10) %p8, align 8
  %b = load i16, ptr addrspace(10) %p8
  %c = load atomic i32, ptr addrspace(10) %o acquire, align 4
  store i64 2, ptr addrspace(10) %p16
  ret void
}

; CHECK-LABEL: define {{.*}} @memsets(
; CHECK: @llvm.memset.p0.i64(ptr %1, i8 1, i64 4, i1 false)
; CHECK-NEXT: @llvm.memset.p0.i64(ptr %2, i8 1, i64 2, i1 false)
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds i8, ptr %2, i32 2
; CHECK-NEXT: @llvm.memset.p0.i64(ptr [[P]], i8 2, i64 6, i1 false)
; CHECK: ret ptr addrspace(10) addrspacecast (ptr inttoptr (i64 72340172838076673 to ptr) to ptr addrspace(10))
define ptr addrspace(10) @memsets() {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 32, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p4 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 4
  %p8 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 8
  %p16 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 16
  %p18 = getelementptr inbounds i8, ptr addrspace(10) %o, i64 18
  call void @llvm.memset.p10.i64(ptr addrspace(10) %o, i8 1, i64 18, i1 false)
  call void @llvm.memset.p10.i64(ptr addrspace(10) %p18, i8 2, i64 14, i1 false)
  %a = load i32, ptr addrspace(10) %p4
  %b = load ptr addrspace(10), ptr addrspace(10) %p8
  %c = load i64, ptr addrspace(10) %p16
  ret ptr addrspace(10) %b
}

; CHECK-LABEL: define {{.*}} @split_atomics(
; CHECK: [[OLD:%.*]] = load i64, ptr %1
; CHECK-NEXT: [[NEW:%.*]] = add i64 [[OLD]], 1
; CHECK-NEXT: store i64 [[NEW]], ptr %1
; CHECK-NEXT: [[EQ:%.*]] = icmp eq ptr addrspace(10) null, %x
; CHECK-NEXT: [[REF:%.*]] = select i1 [[EQ]], ptr addrspace(10) %y, ptr addrspace(10) null
; CHECK: ret ptr addrspace(10) [[REF]]
define ptr addrspace(10) @split_atomics(ptr addrspace(10) %x, ptr addrspace(10) %y) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 8
  %a = atomicrmw add ptr addrspace(10) %o, i64 1 seq_cst
  %b = cmpxchg ptr addrspace(10) %p, ptr addrspace(10) %x, ptr addrspace(10) %y seq_cst seq_cst
  %v = load ptr addrspace(10), ptr addrspace(10) %p
  ret ptr addrspace(10) %v
}

; CHECK-LABEL: define {{.*}} @split_roots(
; CHECK-NEXT: %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %y, ptr addrspace(10) %x)
; CHECK-NEXT: call void @work() [ "other"(i32 1), "jl_roots"(ptr addrspace(10) %y) ]
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
define void @split_roots(ptr addrspace(10) %x, ptr addrspace(10) %y) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o, ptr addrspace(10) null, ptr addrspace(10) %y)
  store ptr addrspace(10) %y, ptr addrspace(10) %o
  call void @work() [ "other"(i32 1), "jl_roots"(ptr addrspace(10) %o) ]
  call void @llvm.julia.gc_preserve_end(token %t)
  ret void
}

; CHECK-LABEL: define {{.*}} @merged_ref(
; CHECK: [[V:%.*]] = phi ptr addrspace(10) [ %x, %then ], [ null, %top ]
; CHECK-NEXT: ret ptr addrspace(10) [[V]]
define ptr addrspace(10) @merged_ref(ptr addrspace(10) %x, i1 %c) {
top:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  br i1 %c, label %then, label %join
then:
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  br label %join
join:
  %v = load ptr addrspace(10), ptr addrspace(10) %o
  ret ptr addrspace(10) %v
}

; CHECK-LABEL: define {{.*}} @nested(
; CHECK-NOT: gc_alloc_obj
; CHECK: ret ptr addrspace(10) %x
define ptr addrspace(10) @nested(ptr addrspace(10) %x, i1 %c) {
  %before = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %outer = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %after = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %before
  store ptr addrspace(10) %before, ptr addrspace(10) %after
  br i1 %c, label %left, label %right
left:
  store ptr addrspace(10) %after, ptr addrspace(10) %outer
  br label %join
right:
  store ptr addrspace(10) %after, ptr addrspace(10) %outer
  br label %join
join:
  %a = load ptr addrspace(10), ptr addrspace(10) %outer
  %b = load ptr addrspace(10), ptr addrspace(10) %a
  %v = load ptr addrspace(10), ptr addrspace(10) %b
  ret ptr addrspace(10) %v
}

; CHECK-LABEL: define {{.*}} @move(
; CHECK-NEXT: %o = alloca [2 x i64], align 16, !note
; CHECK: %p = getelementptr inbounds i8, ptr %o, i64 %i
; CHECK-NEXT: %a = atomicrmw add ptr %p, i64 1 seq_cst
; CHECK-NEXT: {{^}} call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %p, i64 4, i1 true)
; CHECK-NEXT: {{^}} call void (...) @use(ptr %o)
define void @move(i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag), !note !{}, !prof !{!"branch_weights", i32 1}
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  %a = atomicrmw add ptr addrspace(10) %p, i64 1 seq_cst
  tail call void @llvm.memcpy.p10.p10.i64(ptr addrspace(10) align 8 %o, ptr addrspace(10) %p, i64 4, i1 true)
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o)
  tail call void (...) @use(ptr %raw)
  ret void
}

; The data is not the object's, so the store stays.
; CHECK-LABEL: define {{.*}} @remove_owner(
; CHECK-NEXT: %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) null, ptr %data)
; CHECK-NEXT: store i8 1, ptr addrspace(13) %d
define void @remove_owner(ptr %data) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %o, ptr %data)
  store i8 1, ptr addrspace(13) %d
  ret void
}

; CHECK-LABEL: define {{.*}} @self_reference(
; CHECK: dead:
; CHECK-NEXT: br label %dead
define void @self_reference() {
  ret void
dead:
  store ptr addrspace(10) %v, ptr addrspace(10) %o
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %t)
  %t = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %o)
  %v = load ptr addrspace(10), ptr addrspace(10) %o
  br label %dead
}

@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @work()
declare void @use(...)
