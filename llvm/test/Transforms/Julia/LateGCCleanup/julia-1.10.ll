; RUN: opt -passes='jl-late-gc-cleanup<julia=1.10.4>' -S %s | FileCheck %s --check-prefixes=CHECK,EARLY
; RUN: opt -passes='jl-late-gc-cleanup<julia=1.10>' -S %s | FileCheck %s --check-prefixes=CHECK,LATE

declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)

; CHECK-LABEL: @f(
; CHECK-NEXT: %1 = alloca ptr addrspace(10)
; EARLY-NEXT: %target = load ptr, ptr %p, align 8{{$}}
; LATE-NEXT:  %target = load ptr, ptr %p, align 8, !invariant.load
; CHECK-NEXT: call ptr addrspace(13) @julia.gc_loaded(
define void @f(ptr %p, ptr addrspace(10) %x) {
  %target = load ptr, ptr %p, !invariant.load !{}
  %ordinary = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %p)
  %r = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %target, ptr addrspace(10) %x, ptr addrspace(10) %x)
  ret void
}
