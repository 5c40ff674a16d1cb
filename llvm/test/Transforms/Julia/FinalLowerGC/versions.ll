; Which functions each Julia declares, and which barriers it lowers here. The
; barrier configuration has no effect on this pass.
; DEFINE: %{check} = FileCheck %s --implicit-check-not='declare {{.*}}@ijl_'
; RUN: opt -S %s -passes='jl-final-lower-gc<julia=1.11>' | %{check} --check-prefixes=KEPT,V11
; RUN: opt -S %s -passes='jl-final-lower-gc<julia=1.12>' | %{check} --check-prefixes=KEPT,NEW
; RUN: opt -S %s -passes='jl-final-lower-gc<julia=1.13>' | %{check} --check-prefixes=KEPT,NEW
; RUN: opt -S %s -passes='jl-final-lower-gc<julia=1.14;gc-barrier=snapshot>' | %{check} --check-prefixes=LOWERED,NEW,V14
; RUN: opt -S %s -passes='jl-final-lower-gc<julia=1.15;gc-barrier=field-precise>' | %{check} --check-prefixes=LOWERED,NEW,V14,V15

; KEPT:      call void @ijl_gc_queue_root(ptr addrspace(10) %p)
; KEPT-NEXT: call {{.*}} @julia.field_write_barrier.p11(
; KEPT-NEXT: call {{.*}} @julia.write_barrier(
; LOWERED:   call void @ijl_gc_queue_root_reset_safe(ptr addrspace(10) %p)
; LOWERED:   br i1 %should_trigger_wb,
; LOWERED:   call void @ijl_gc_queue_root(ptr addrspace(10) %p)
; LOWERED:   call {{.*}} @julia.write_barrier(
define void @f(ptr addrspace(10) %p, ptr addrspace(11) %slot, ptr addrspace(10) %c) {
  %s = call ptr @julia.get_pgcstack()
  call void @julia.queue_gc_root(ptr addrspace(10) %p), !julia.reset_region !{}
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %p, ptr addrspace(11) %slot, ptr addrspace(10) %c)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %c)
  ret void
}

declare ptr @julia.get_pgcstack()
declare void @julia.queue_gc_root(ptr addrspace(10))
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)

; V11: declare void @ijl_gc_queue_root(ptr addrspace(10))
; V11: declare noalias nonnull ptr addrspace(10) @ijl_gc_pool_alloc_instrumented(ptr, i32, i32, i64)
; V11: declare noalias nonnull ptr addrspace(10) @ijl_gc_big_alloc_instrumented(ptr, i64, i64)
; V11: declare noalias nonnull ptr addrspace(10) @ijl_gc_alloc_typed(ptr, i64, i64)
; NEW: declare void @ijl_gc_queue_root(ptr addrspace(10))
; NEW: declare noalias nonnull ptr addrspace(10) @ijl_gc_small_alloc(ptr, i32, i32, i64)
; NEW: declare noalias nonnull ptr addrspace(10) @ijl_gc_big_alloc(ptr, i64, i64)
; NEW: declare noalias nonnull ptr addrspace(10) @ijl_gc_alloc_typed(ptr, i64, i64)
; V14: declare void @ijl_gc_queue_root_reset_safe(ptr addrspace(10))
; V15: declare noalias nonnull ptr addrspace(10) @ijl_gc_small_alloc_reset_safe(ptr, i32, i32, i64)
; V15: declare noalias nonnull ptr addrspace(10) @ijl_gc_big_alloc_reset_safe(ptr, i64, i64)
; V15: declare noalias nonnull ptr addrspace(10) @ijl_gc_alloc_typed_reset_safe(ptr, i64, i64)
