; DEFINE: %{verify} = not opt -disable-output -passes=jl-gc-invariant-verifier %s 2>&1
; RUN: %{verify} -julia-version=1.10 | FileCheck %s --check-prefixes=CHECK,ALL,SCALAR
; RUN: %{verify} -julia-version=1.11 | FileCheck %s --check-prefixes=CHECK,VARIADIC,SCALAR
; RUN: %{verify} -julia-version=1.12 | FileCheck %s --check-prefixes=CHECK,VARIADIC

declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.call2(ptr addrspace(1), ptr addrspace(11), ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.call3(ptr, ptr addrspace(11), ...)

; CHECK: error: GC invariants are violated in function f
define void @f(ptr %p, ptr addrspace(10) %t, ptr addrspace(11) %d) personality ptr null {
  %legal = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %p, ptr addrspace(10) %t, ptr addrspace(10) %t)
  %indirect = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) %p(ptr %p, ptr addrspace(10) %t, ptr addrspace(11) %d)
; CHECK-NEXT: Invalid derived pointer in jlcall
; CHECK-NEXT: %two =
; CHECK-NEXT: Invalid derived pointer in jlcall
; CHECK-NEXT: %two =
  %two = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %p, ptr addrspace(10) %t, ptr addrspace(11) %d, i64 0)
; ALL-NEXT: Invalid derived pointer in jlcall
; ALL-NEXT: %fixed =
; ALL-NEXT: Invalid derived pointer in jlcall
; ALL-NEXT: %fixed =
  %fixed = call ptr addrspace(10) (ptr addrspace(1), ptr addrspace(11), ptr addrspace(10), ...) @julia.call2(ptr addrspace(1) null, ptr addrspace(11) %d, ptr addrspace(10) %t)
; VARIADIC-NEXT: Invalid derived pointer in jlcall
; VARIADIC-NEXT: %three =
  %three = call ptr addrspace(10) (ptr, ptr addrspace(11), ...) @julia.call3(ptr %p, ptr addrspace(11) %d, ptr %p)
; SCALAR-NEXT: Invalid derived pointer in jlcall
; SCALAR-NEXT: %vector =
  %vector = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %p, ptr addrspace(10) %t, <2 x ptr addrspace(10)> zeroinitializer)
; CHECK-NOT: {{^[A-Z]}}
  %invoked = invoke ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %p, ptr addrspace(10) %t, i64 0) to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  br label %done
done:
  ret void
}
