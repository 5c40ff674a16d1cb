; A kernel's entry has another calling convention than its callee.
; RUN: opt -S %nvptx -passes='jl-device-kernels<julia=1.12;kernel=f>' %s | FileCheck %s
; CHECK:      define ptx_kernel void @f()
; CHECK-NEXT: {{^}}  call void @g()

declare void @g()

define void @f() {
  musttail call void @g()
  ret void
}
