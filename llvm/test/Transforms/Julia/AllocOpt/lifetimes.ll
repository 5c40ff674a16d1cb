; RUN: opt -passes='jl-alloc-opt<julia=1.12>' -S %s | FileCheck %s \
; RUN:   %if !llvm-22 %{ --check-prefixes=CHECK,SIZED %}

; A replaced allocation still counts as a safepoint.
; CHECK-LABEL: define {{.*}} @back_to_back(
; CHECK-NEXT: %a = alloca
; CHECK-NEXT: %b = alloca
; CHECK-NEXT: @llvm.lifetime.start.p0(
; SIZED-SAME: i64 8,
; CHECK-SAME: ptr %a)
; CHECK-NEXT: store i8 0, ptr %a
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%a)
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%b)
; CHECK-NEXT: @memcmp(
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%b)
; CHECK-NEXT: call void @work()
define void @back_to_back() {
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p = call ptr @julia.pointer_from_objref(ptr addrspace(10) %a)
  store i8 0, ptr %p
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %q = call ptr @julia.pointer_from_objref(ptr addrspace(10) %b)
  call i32 @memcmp(ptr %q, ptr %q, i64 8)
  call void @work()
  ret void
}

declare i32 @memcmp(ptr, ptr, i64)

; CHECK-LABEL: define {{.*}} @diamond(
; CHECK: left:
; CHECK-NEXT: call void @work()
; CHECK-NEXT: br
; CHECK: right:
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%o)
; CHECK-NEXT: call void @work()
; CHECK: join:
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%o)
; CHECK-NEXT: call void @work()
define void @diamond(i1 %c) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  br i1 %c, label %left, label %right
left:
  call void @work()
  %p = call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  br label %join
right:
  call void @work()
  br label %join
join:
  call void @work()
  ret void
}

; CHECK-LABEL: define {{.*}} @loop(
; CHECK: head:
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%o)
; CHECK-NEXT: br
; CHECK: body:
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%o)
; CHECK-NEXT: br
; CHECK-NOT: lifetime
; CHECK: ret void
define void @loop(i1 %c) {
  br label %head
head:
  br i1 %c, label %body, label %exit
body:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p = call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  indirectbr ptr null, [label %head, label %head]
exit:
  call void @work()
  ret void
}

; The second region is still open where the first has ended.
; CHECK-LABEL: define {{.*}} @overlapping_regions(
; CHECK: call void @llvm.lifetime.start.p0({{.*}}%o)
; CHECK-NOT: lifetime
; CHECK: left:
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%o)
; CHECK: right:
; CHECK-NEXT: call void @work()
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%o)
; CHECK-NEXT: call void @work()
; CHECK: endless:
; CHECK-NEXT: call void @work()
; CHECK-NEXT: ret void
define void @overlapping_regions(i32 %c) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p = call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  %first = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o)
  br label %next
next:
  %second = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %o)
  br label %between
between:
  call void @llvm.julia.gc_preserve_end(token %first)
  call void @work()
  switch i32 %c, label %endless [ i32 0, label %left
                                  i32 1, label %right ]
left:
  call void @llvm.julia.gc_preserve_end(token %second)
  call void @work()
  ret void
right:
  call void @work()
  call void @llvm.julia.gc_preserve_end(token %second)
  call void @work()
  ret void
endless:
  call void @work()
  ret void
}

; CHECK-LABEL: define {{.*}} @unreachable_code(
; CHECK-NOT: lifetime
; CHECK: call void @llvm.lifetime.start.p0({{.*}}%live)
; CHECK-NOT: lifetime
; CHECK: ret void
; CHECK-NOT: lifetime
; CHECK: unreachable
define void @unreachable_code() {
  %live = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  ret void
dead:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag) allockind("alloc,uninitialized")
  %p = call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  call void @work()
  %q = call ptr @julia.pointer_from_objref(ptr addrspace(10) %live)
  unreachable
}

@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @work()
