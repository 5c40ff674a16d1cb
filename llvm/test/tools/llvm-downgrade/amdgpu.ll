; RUN: llvm-downgrade --to=7 %s | FileCheck %s

; CHECK: target datalayout = "e-p:64:64-p4:64:64-p5:32:32-i64:64-n32:64-S32-A5"
target datalayout = "e-p:64:64-p4:64:64-p5:32:32-p7:160:256:256:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; The arguments stay where they were.
; CHECK: define amdgpu_kernel void @kernel(i8 %first, [2 x <4 x i32>] %second, [3 x i32] %third)
; CHECK: getelementptr inbounds i8, i8 addrspace(4)* %{{.*}}, i64 16
; CHECK: [[BASE:%t[0-9]+]] = call i8 addrspace(4)* @llvm.amdgcn.kernarg.segment.ptr()
; CHECK: getelementptr inbounds i8, i8 addrspace(4)* [[BASE]], i64 48
; CHECK: alloca i32, align 4, addrspace(5)
; CHECK: fence syncscope("workgroup") release
define amdgpu_kernel void @kernel(i8 %first, ptr addrspace(4) byref([32 x i8]) align 16 %second,
                                  ptr addrspace(4) byref([12 x i8]) align 4 %third) {
  %slot = alloca i32, addrspace(5)
  %v = load i32, ptr addrspace(4) %third
  fence syncscope("workgroup-one-as") release
  ret void
}
