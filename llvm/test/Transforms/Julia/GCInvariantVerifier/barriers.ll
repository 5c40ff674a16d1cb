; DEFINE: %{verify} = not opt -disable-output -julia-version=1.14 %s 2>&1
; RUN: %{verify} -passes='jl-gc-invariant-verifier<gc-barrier=stock>' | FileCheck %s
; RUN: %{verify} -passes='jl-gc-invariant-verifier<gc-barrier=snapshot>' | FileCheck %s
; RUN: %{verify} -passes='jl-gc-invariant-verifier<gc-barrier=field-precise>' | FileCheck %s --check-prefixes=CHECK,PRECISE
; RUN: %{verify} -passes='jl-gc-invariant-verifier<gc-barrier=snapshot-field-precise>' | FileCheck %s --check-prefixes=CHECK,PRECISE
; RUN: opt -disable-output -passes='jl-gc-invariant-verifier<julia=1.13;gc-barrier=field-precise>' %s

declare void @julia.object_write_barrier(...)
declare void @julia.field_write_barrier.p11(...)
declare void @julia.field_write_barrier.p12(...)
declare void @julia.field_write_barrier.p13(...)

; CHECK: error: GC invariants are violated in function f
define void @f(ptr addrspace(10) %t, ptr addrspace(11) %d, ptr addrspace(13) %l) {
; PRECISE-NEXT: Object write barrier is not permitted with field-precise barriers
; PRECISE-NEXT: @julia.object_write_barrier(
  call void (...) @julia.object_write_barrier(ptr addrspace(10) %t, ptr addrspace(10) %t)

  call void (...) @julia.field_write_barrier.p11(ptr addrspace(10) %t, ptr addrspace(11) %d, ptr addrspace(10) %t)
  call void (...) @julia.field_write_barrier.p13(ptr addrspace(10) %t, ptr addrspace(13) %l, ptr addrspace(10) %t, ptr addrspace(13) %l, ptr addrspace(10) null)

; CHECK-NEXT: Unknown field write barrier address space
; CHECK-NEXT: .p12(
  call void (...) @julia.field_write_barrier.p12(ptr addrspace(10) %t, ptr addrspace(13) %l, ptr addrspace(10) %t)
; CHECK-NEXT: Field write barrier must be (parent, slot, child) plus (slot, child) pairs
; CHECK-NEXT: .p11()
  call void (...) @julia.field_write_barrier.p11()
; CHECK-NEXT: Field write barrier must be
; CHECK-NEXT: .p11(i64 1)
; CHECK-NEXT: Field write barrier requires a tracked parent
; CHECK-NEXT: .p11(i64 1)
  call void (...) @julia.field_write_barrier.p11(i64 1)
; CHECK-NEXT: Field write barrier must be
; CHECK-NEXT: i64 2)
  call void (...) @julia.field_write_barrier.p11(ptr addrspace(10) %t, i64 2)
; CHECK-NEXT: Field write barrier must be
; CHECK-NEXT: i64 4)
; CHECK-NEXT: Field write barrier slot address space must match its declaration
; CHECK-NEXT: i64 4)
  call void (...) @julia.field_write_barrier.p11(ptr addrspace(10) %t, ptr addrspace(13) %l, ptr addrspace(10) %t, i64 4)
; CHECK-NEXT: Field write barrier requires tracked children
; CHECK-NEXT: %null
; CHECK-NEXT: Field write barrier requires non-null slots
; CHECK-NEXT: %null
; CHECK-NOT: {{^[A-Z]}}
  %null = addrspacecast ptr null to ptr addrspace(11)
  call void (...) @julia.field_write_barrier.p11(ptr addrspace(10) %t, ptr addrspace(11) %d, ptr addrspace(10) %t, ptr addrspace(11) %null, ptr addrspace(11) %d)
  ret void
}
