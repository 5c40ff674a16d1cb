; Roots that Julia's own pass loses.
; RUN: opt -S %s -passes='jl-late-lower-gc-frame<julia=1.12>' | FileCheck %s
; RUN: sed 's/^;scalable //' %s | not opt -passes='jl-late-lower-gc-frame<julia=1.12>' \
; RUN:   -disable-output 2>&1 | FileCheck %s --check-prefix=SCALABLE

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @use(...)

; Julia 1.12 passes a Ptr{Any} like this, and what it points to may be replaced.
; CHECK-LABEL: @through_argument(
; CHECK-NEXT:  @julia.new_gc_frame(i32 1)
; CHECK:       store ptr addrspace(10) %taken, ptr %gc_slot_addr_0
define void @through_argument(ptr %cell, ptr readonly %arguments) {
  %stack = call ptr @julia.get_pgcstack()
  %kept = load ptr addrspace(10), ptr %arguments
  %taken = load ptr addrspace(10), ptr %cell
  store ptr addrspace(10) null, ptr %cell
  call void (...) @use(ptr addrspace(10) %kept, ptr addrspace(10) %taken)
  ret void
}

; CHECK-LABEL: @invoke(
; CHECK-DAG:   store ptr addrspace(10) %passed, ptr %gc_slot_addr
; CHECK-DAG:   store ptr addrspace(10) %returned, ptr %gc_slot_addr
; CHECK:       invoke void
define ptr addrspace(10) @invoke(ptr %from) personality ptr null {
  %stack = call ptr @julia.get_pgcstack()
  %passed = call ptr addrspace(10) @make()
  %returned = load ptr addrspace(10), ptr %from
  invoke void (...) @use(ptr addrspace(10) %passed) to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  ret ptr addrspace(10) %returned
done:
  ret ptr addrspace(10) null
}

; SCALABLE:      a scalable vector has an unknown number of roots
; SCALABLE-NEXT: %lanes = load
; SCALABLE-NOT:  scalable
; CHECK-LABEL: @scalable(
; CHECK-NOT:   gcframe
define void @scalable(ptr %from, ptr %to) {
  %stack = call ptr @julia.get_pgcstack()
  %lanes = load <vscale x 2 x ptr addrspace(10)>, ptr %from
;scalable call void (...) @use()
  store <vscale x 2 x ptr addrspace(10)> %lanes, ptr %to
  ret void
}
