; Outside its versions, an intrinsic is an ordinary function: an object escapes
; through it, and it is a safepoint.
; DEFINE: %{opt} = opt -S %s -passes=jl-alloc-opt
; RUN: %{opt} -julia-version=1.10 | FileCheck %s --check-prefixes=CHECK,OLD,V10
; RUN: %{opt} -julia-version=1.11 | FileCheck %s --check-prefixes=CHECK,OLD,LOADED
; RUN: %{opt} -julia-version=1.13 | FileCheck %s --check-prefixes=CHECK,OLD,LOADED
; RUN: %{opt} -julia-version=1.14 | FileCheck %s --check-prefixes=CHECK,NEW,LOADED

; CHECK-LABEL: @barriers(
; NEW-NEXT:   %a = call {{.*}} @julia.gc_alloc_obj(
; NEW-NEXT:   @julia.write_barrier(ptr addrspace(10) %a,
; OLD-NEXT:   %b = call {{.*}} @julia.gc_alloc_obj(
; OLD-NEXT:   @julia.object_write_barrier(ptr addrspace(10) %b,
; OLD-NEXT:   %c = call {{.*}} @julia.gc_alloc_obj(
; OLD-NEXT:   @julia.field_write_barrier.p11(ptr addrspace(10) %c,
; OLD-NEXT:   %d = call {{.*}} @julia.gc_alloc_obj(
; OLD-NEXT:   @julia.field_write_barrier.p13(ptr addrspace(10) %d,
; CHECK-NEXT: ret void
define void @barriers(ptr addrspace(10) %x, ptr addrspace(11) %field, ptr addrspace(13) %element) {
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %x)
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %b, ptr addrspace(10) %x)
  %c = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %c, ptr addrspace(11) %field, ptr addrspace(10) %x)
  %d = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...) @julia.field_write_barrier.p13(ptr addrspace(10) %d, ptr addrspace(13) %element, ptr addrspace(10) %x)
  ret void
}

; A lifetime ends before the first safepoint after the last use.
; CHECK-LABEL: @safepoint(
; CHECK:       load i64
; V10-NEXT:    @llvm.lifetime.end
; CHECK-NEXT:  @julia.gc_loaded(
; LOADED-NEXT: @llvm.lifetime.end
; CHECK-NEXT:  @use(
define void @safepoint(ptr addrspace(10) %x, ptr %data) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x)
  %v = load i64, ptr addrspace(10) %o
  call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %data)
  call void @use(i64 %v)
  ret void
}

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p13(ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...)
declare void @use(i64)
