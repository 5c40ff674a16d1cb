; RUN: opt -S -passes='jl-final-lower-gc<julia=1.11;tls-gc-pools=336>' %s \
; RUN:   | FileCheck %s -DPOOL=ijl_gc_pool_alloc_instrumented -DBIG=ijl_gc_big_alloc_instrumented -DSUFFIX=
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.13;tls-gc-pools=336>' %s \
; RUN:   | FileCheck %s -DPOOL=ijl_gc_small_alloc -DBIG=ijl_gc_big_alloc -DSUFFIX=
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.14;tls-gc-pools=336>' %s \
; RUN:   | FileCheck %s -DPOOL=ijl_gc_small_alloc -DBIG=ijl_gc_big_alloc -DSUFFIX=_reset_safe

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_bytes(ptr, i64, i64)
declare noundef ptr addrspace(10) @ijl_gc_alloc_typed(ptr, i64, i64) cold

; CHECK-LABEL: @constant(
define void @constant(ptr %p, i64 %t) {
  %s = call ptr @julia.get_pgcstack()
; CHECK: %a0 = call noalias nonnull align 8 ptr addrspace(10) @[[POOL]](ptr %p, i32 336, i32 8, i64 %t) #
  %a0 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 0, i64 %t)
; CHECK: %a1 = call noalias nonnull align 8 dereferenceable(1) ptr addrspace(10) @[[POOL]](ptr %p, i32 360, i32 16, i64 %t) #
  %a1 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 1, i64 %t)
; CHECK: %a8 = call noalias nonnull align 8 dereferenceable(8) ptr addrspace(10) @[[POOL]](ptr %p, i32 360, i32 16, i64 %t) #
  %a8 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 8, i64 %t)
; CHECK: %a9 = call noalias nonnull align 8 dereferenceable(9) ptr addrspace(10) @[[POOL]](ptr %p, i32 408, i32 32, i64 %t) #
  %a9 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 9, i64 %t)
; CHECK: %a120 = call noalias nonnull align 8 dereferenceable(120) ptr addrspace(10) @[[POOL]](ptr %p, i32 696, i32 128, i64 %t) #
  %a120 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 120, i64 %t)
; CHECK: %a121 = call noalias nonnull align 8 dereferenceable(121) ptr addrspace(10) @[[POOL]](ptr %p, i32 744, i32 144, i64 %t) #
  %a121 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 121, i64 %t)
; CHECK: %a2024 = call noalias nonnull align 8 dereferenceable(2024) ptr addrspace(10) @[[POOL]](ptr %p, i32 1488, i32 2032, i64 %t) #
  %a2024 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 2024, i64 %t)
; CHECK: %big = call noalias nonnull align 64 dereferenceable(2025) ptr addrspace(10) @[[BIG]](ptr %p, i64 2033, i64 %t) #{{[0-9]+$}}
  %big = call align 64 ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 2025, i64 %t) [ "other"() ], !note !{}
; The size does not wrap around to a small one.
; CHECK: %huge = {{.*}} @[[BIG]](ptr %p, i64 -1, i64 %t)
  %huge = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 -4, i64 %t)
  ret void
}

; The existing declaration decides the attributes.
; CHECK-LABEL: @variable(
; CHECK:      %a = call noundef align 8 dereferenceable(8) ptr addrspace(10) @ijl_gc_alloc_typed(ptr %p, i64 %n, i64 %t) #[[COLD:[0-9]+]]
; CHECK-NEXT: %1 = zext i32 %short to i64
; CHECK-NEXT: %b = {{.*}} @ijl_gc_alloc_typed(ptr %p, i64 %1, i64 %t)
; CHECK-NEXT: %2 = trunc i128 %long to i64
; CHECK-NEXT: %c = {{.*}} @ijl_gc_alloc_typed(ptr %p, i64 %2, i64 %t)
define void @variable(ptr %p, i64 %t, i64 %n, i32 %short, i128 %long) {
  %s = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 %n, i64 %t)
  %b = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i32 %short, i64 %t)
  %c = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i128 %long, i64 %t)
  ret void
}

; CHECK-LABEL: @reset_region(
; CHECK: %a = {{.*}} @[[POOL]][[SUFFIX]](
; CHECK: %b = {{.*}} @[[BIG]][[SUFFIX]](
; CHECK: %c = {{.*}} @ijl_gc_alloc_typed[[SUFFIX]](
define void @reset_region(ptr %p, i64 %t, i64 %n) {
  %s = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 8, i64 %t), !julia.reset_region !{}
  %b = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 4096, i64 %t), !julia.reset_region !{}
  %c = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 %n, i64 %t), !julia.reset_region !{i32 0}
  ret void
}

; CHECK: declare noalias nonnull ptr addrspace(10) @[[POOL]](ptr, i32, i32, i64) #[[ALLOC:[0-9]+]]
; CHECK-NOT: queue_root_reset_safe
; CHECK: attributes #[[COLD]] = { cold }
; CHECK: attributes #[[ALLOC]] = { nounwind willreturn allockind("alloc") allocsize(2) memory(argmem: read, inaccessiblemem: readwrite) }
