; RUN: opt -S %s -passes='loop-mssa(jl-licm<julia=1.12>)' -verify-memoryssa | FileCheck %s

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @collect()

; A collection between the barrier and the store would undo the barrier.
; CHECK-LABEL: @with_safepoint(
; CHECK:       loop:
; CHECK:       @julia.write_barrier(
define void @with_safepoint(ptr addrspace(10) %parent, ptr addrspace(10) %child) {
  br label %loop
loop:
  call void @collect()
  store ptr addrspace(10) %child, ptr addrspace(10) %parent
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %child)
  br label %loop
}

; CHECK-LABEL: @safepoint_leaves_first(
; CHECK-NEXT:  %child = call
; CHECK-NEXT:  @llvm.memset
; CHECK-NEXT:  @julia.write_barrier(
define void @safepoint_leaves_first(ptr addrspace(10) %parent, ptr addrspace(10) %type) {
  br label %loop
loop:
  %child = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %child)
  br label %loop
}

; A barrier reads the headers of its operands, so it may run ahead of its guard
; only if none is null.
; CHECK-LABEL: @guarded(
; CHECK-NEXT:  @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %object)
; CHECK:       defined:
; CHECK-NEXT:  @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %maybe)
define void @guarded(ptr addrspace(10) nonnull noundef %parent, ptr addrspace(10) nonnull noundef %object, ptr addrspace(10) %maybe, ptr %flag) {
  br label %loop
loop:
  %is_defined = load volatile i1, ptr %flag
  br i1 %is_defined, label %defined, label %latch
defined:
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %object)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %parent, ptr addrspace(10) %maybe)
  br label %latch
latch:
  br label %loop
}
