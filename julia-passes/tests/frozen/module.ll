; A marked module for a GPU or a CPU. The kernel stores 42, by way of an object that escapes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @julia.get_pgcstack()
declare noalias nonnull ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))

define ptr addrspace(10) @julia_box_1(i64 %value) noinline {
  %stack = call ptr @julia.get_pgcstack()
  %task = getelementptr inbounds i8, ptr %stack, i64 -152
  %type = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %type)
  %field = addrspacecast ptr addrspace(10) %object to ptr addrspace(11)
  store i64 %value, ptr addrspace(11) %field, align 8
  ret ptr addrspace(10) %object
}

define void @fill(ptr addrspace(11) nocapture readonly align 8 dereferenceable(16) %array) {
  %object = call ptr addrspace(10) @julia_box_1(i64 42)
  %field = addrspacecast ptr addrspace(10) %object to ptr addrspace(11)
  %value = load i64, ptr addrspace(11) %field, align 8
  %out = load ptr addrspace(1), ptr addrspace(11) %array, align 8
  store i64 %value, ptr addrspace(1) %out, align 8
  ret void
}

!llvm.module.flags = !{!0}
!julia.kernel = !{!1}

!0 = !{i32 1, !"julia.version", !"1.12"}
!1 = !{ptr @fill}
