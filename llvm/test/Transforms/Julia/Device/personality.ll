; A kernel's entry takes over the personality with the body.
; RUN: opt -S %nvptx -passes='jl-device-kernels<julia=1.12;kernel=f>' %s | FileCheck %s
; CHECK: define ptx_kernel void @f() {{.*}}personality ptr @g

declare void @g()

define void @f() personality ptr @g {
  invoke void @g() to label %done unwind label %pad
pad:
  %error = landingpad i32 cleanup
  resume i32 %error
done:
  ret void
}
