; RUN: not opt -passes='jl-late-lower-gc-frame<julia=1.12>' -disable-output %s 2>&1 | FileCheck %s
; RUN: not opt -passes='jl-late-lower-gc-frame<julia=1.13>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=V13

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare ptr addrspace(11) @interior()
declare void @pure(ptr sret([2 x ptr addrspace(10)]))
declare void @derived(ptr sret({ ptr addrspace(11) }))
declare i32 @personality(...)

; V13: error: jl-late-lower-gc-frame cannot lower a gc-transition bundle without the thread state in function f

; CHECK:      error: jl-late-lower-gc-frame cannot place the GC roots in function f
; CHECK-NEXT: the object behind an interior pointer is unknown
; CHECK-NEXT:   %inner = call
; CHECK-NEXT: a reference is inserted at a variable index
; CHECK-NEXT:   %vector = insertelement
; CHECK-NEXT: only a call instruction may return a reference
; CHECK-NEXT:   %invoked = invoke
; CHECK:      stack memory for references holds interior pointers
; CHECK-NEXT:   %interiors = alloca
; CHECK-NEXT: an sret type holds interior pointers
; CHECK-NEXT:   call void @derived(
; CHECK-NEXT: references are returned in an alloca of variable size
; CHECK-NEXT:   call void @pure({{.*}} %dynamic)
; CHECK-NEXT: references are returned in memory that may not be an alloca
; CHECK-NEXT:   call void @pure({{.*}} %p)
; CHECK-NEXT: stack memory for references has an unsupported user
; CHECK-NEXT:   ret ptr %slot
define ptr @f(ptr addrspace(10) %x, i32 %i, ptr %p) personality ptr @personality {
  %slot = alloca ptr addrspace(10)
  %interiors = alloca [1 x ptr addrspace(11)]
  %dynamic = alloca [2 x ptr addrspace(10)], i32 %i
  %stack = call ptr @julia.get_pgcstack()
  call void @safepoint() [ "gc-transition"() ]
  call void @pure(ptr sret([2 x ptr addrspace(10)]) %p)
  call void @pure(ptr sret([2 x ptr addrspace(10)]) %dynamic)
  call void @derived(ptr sret({ ptr addrspace(11) }) %p)
  store ptr addrspace(10) %x, ptr %interiors
  %vector = insertelement <2 x ptr addrspace(10)> poison, ptr addrspace(10) %x, i32 %i
  call void (...) @use(<2 x ptr addrspace(10)> %vector)
  %inner = call ptr addrspace(11) @interior()
  %invoked = invoke ptr addrspace(10) @make() to label %done unwind label %pad
done:
  call void (...) @use(ptr addrspace(10) %invoked)
  ret ptr %slot
pad:
  %caught = landingpad i32 cleanup
  unreachable
}

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"julia.runtime.task-gcstack", i64 152}
!1 = !{i32 1, !"julia.runtime.task-ptls", i64 168}
!2 = !{i32 1, !"julia.runtime.tls-safepoint", i64 16}
!3 = !{i32 1, !"julia.runtime.tls-gc-state", i64 25}
