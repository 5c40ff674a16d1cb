; Every cast between the spaces 0, 5 and 10 to 13. None needs a version.
; RUN: not opt -disable-output -passes=jl-gc-invariant-verifier %s 2>&1 | FileCheck %s

; CHECK: error: GC invariants are violated in function casts
define void @casts(ptr %p0, ptr addrspace(5) %p5, ptr addrspace(10) %p10, ptr addrspace(11) %p11, ptr addrspace(12) %p12, ptr addrspace(13) %p13, <2 x ptr addrspace(10)> %v) {
  %c0.5 = addrspacecast ptr %p0 to ptr addrspace(5)
  %c0.10 = addrspacecast ptr %p0 to ptr addrspace(10)
  %c0.11 = addrspacecast ptr %p0 to ptr addrspace(11)
  %c0.12 = addrspacecast ptr %p0 to ptr addrspace(12)
  %c0.13 = addrspacecast ptr %p0 to ptr addrspace(13)

  %c5.0 = addrspacecast ptr addrspace(5) %p5 to ptr
  %c5.10 = addrspacecast ptr addrspace(5) %p5 to ptr addrspace(10)
  %c5.11 = addrspacecast ptr addrspace(5) %p5 to ptr addrspace(11)
  %c5.12 = addrspacecast ptr addrspace(5) %p5 to ptr addrspace(12)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c5.13 =
  %c5.13 = addrspacecast ptr addrspace(5) %p5 to ptr addrspace(13)

; CHECK-NEXT: Illegal address space cast from tracked ptr
; CHECK-NEXT: %c10.0 =
  %c10.0 = addrspacecast ptr addrspace(10) %p10 to ptr
; CHECK-NEXT: Illegal address space cast from tracked ptr
; CHECK-NEXT: %c10.5 =
  %c10.5 = addrspacecast ptr addrspace(10) %p10 to ptr addrspace(5)
  %c10.11 = addrspacecast ptr addrspace(10) %p10 to ptr addrspace(11)
  %c10.12 = addrspacecast ptr addrspace(10) %p10 to ptr addrspace(12)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c10.13 =
; CHECK-NEXT: Illegal address space cast from tracked ptr
; CHECK-NEXT: %c10.13 =
  %c10.13 = addrspacecast ptr addrspace(10) %p10 to ptr addrspace(13)

; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c11.0 =
  %c11.0 = addrspacecast ptr addrspace(11) %p11 to ptr
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c11.5 =
  %c11.5 = addrspacecast ptr addrspace(11) %p11 to ptr addrspace(5)
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c11.10 =
  %c11.10 = addrspacecast ptr addrspace(11) %p11 to ptr addrspace(10)
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c11.12 =
  %c11.12 = addrspacecast ptr addrspace(11) %p11 to ptr addrspace(12)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c11.13 =
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c11.13 =
  %c11.13 = addrspacecast ptr addrspace(11) %p11 to ptr addrspace(13)

; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c12.0 =
  %c12.0 = addrspacecast ptr addrspace(12) %p12 to ptr
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c12.5 =
  %c12.5 = addrspacecast ptr addrspace(12) %p12 to ptr addrspace(5)
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c12.10 =
  %c12.10 = addrspacecast ptr addrspace(12) %p12 to ptr addrspace(10)
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c12.11 =
  %c12.11 = addrspacecast ptr addrspace(12) %p12 to ptr addrspace(11)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c12.13 =
; CHECK-NEXT: Illegal address space cast from decayed ptr
; CHECK-NEXT: %c12.13 =
  %c12.13 = addrspacecast ptr addrspace(12) %p12 to ptr addrspace(13)

; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c13.0 =
  %c13.0 = addrspacecast ptr addrspace(13) %p13 to ptr
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c13.5 =
  %c13.5 = addrspacecast ptr addrspace(13) %p13 to ptr addrspace(5)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c13.10 =
  %c13.10 = addrspacecast ptr addrspace(13) %p13 to ptr addrspace(10)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c13.11 =
  %c13.11 = addrspacecast ptr addrspace(13) %p13 to ptr addrspace(11)
; CHECK-NEXT: Illegal address space cast involving loaded ptr
; CHECK-NEXT: %c13.12 =
  %c13.12 = addrspacecast ptr addrspace(13) %p13 to ptr addrspace(12)

  %legal = addrspacecast <2 x ptr addrspace(10)> %v to <2 x ptr addrspace(11)>
; CHECK-NEXT: Illegal address space cast from tracked ptr
; CHECK-NEXT: %vector =
  %vector = addrspacecast <2 x ptr addrspace(10)> %v to <2 x ptr>
; CHECK-NOT: {{^[A-Z]}}
  ret void
}
