; RUN: opt -S -passes='jl-final-lower-gc<julia=1.10.4>' %s | FileCheck %s --check-prefixes=CHECK,HEADER
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.10;tls-gc-pools=728>' %s | FileCheck %s --check-prefixes=CHECK,HEADER
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.10.12;tls-gc-pools=728>' %s | FileCheck %s --check-prefixes=CHECK,PLAIN

target triple = "x86_64-linux-gnu"

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_bytes(ptr, i64)

; CHECK:       %a = call noalias nonnull dereferenceable(16) ptr addrspace(10) @ijl_gc_pool_alloc(ptr %p, i32 800, i32 32) #[[POOL:[0-9]+]]
; CHECK-NEXT:  %b = call noalias nonnull dereferenceable(2025) ptr addrspace(10) @ijl_gc_big_alloc(ptr %p, i64 2033)
; HEADER-NEXT: [[SIZE:%1]] = add i64 %n, 8
; HEADER-NEXT: %c = call noalias nonnull dereferenceable(8) ptr addrspace(10) @ijl_gc_alloc_typed(ptr %p, i64 [[SIZE]], ptr null)
; PLAIN-NEXT:  %c = call noalias nonnull dereferenceable(8) ptr addrspace(10) @ijl_gc_alloc_typed(ptr %p, i64 %n, ptr null)
; CHECK:       attributes #[[POOL]] = { allocsize(2) }
define void @f(ptr %p, i64 %n) {
  %s = call ptr @julia.get_pgcstack()
  %a = call align 16 ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 16)
  %b = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 2025)
  %c = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %p, i64 %n)
  ret void
}
