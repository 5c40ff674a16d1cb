; RUN: opt %nvptx -passes='jl-device-check<julia=1.12>' -S %s | FileCheck %s

; In dead code, a pointer may be made of itself.

; CHECK-LABEL: define void @kernel(
; CHECK:       store i64 0, ptr addrspace(10) %object
define void @kernel() {
  ret void
dead:
  %object = phi ptr addrspace(10) [ %object, %dead ]
  %field = getelementptr i8, ptr addrspace(11) %field, i64 8
  store i64 0, ptr addrspace(10) %object
  store i64 0, ptr addrspace(11) %field
  br label %dead
}

!julia.kernel = !{!0}
!0 = !{ptr @kernel}
