; The target's layout replaces the module's, and may make valid IR invalid.
; RUN: split-file %s %t
; RUN: not opt %amdgpu -passes='julia-device<julia=1.12>' -disable-output %t/atomic.ll 2>&1 | FileCheck %s
; RUN: not opt %amdgpu -passes='julia-device<julia=1.12>' -disable-output %t/mask.ll 2>&1 | FileCheck %s
; RUN: opt %nvptx -passes='julia-device<julia=1.12>' -disable-output %t/mask.ll
; CHECK: error: function f does not fit the sizes of this GPU's pointers:

;--- atomic.ll
target datalayout = "e"

define void @f(ptr %p, ptr addrspace(7) %v) {
  store atomic ptr addrspace(7) %v, ptr %p release, align 8
  ret void
}

;--- mask.ll
target datalayout = "e"

define ptr addrspace(3) @f(ptr addrspace(3) %p) {
  %q = call ptr addrspace(3) @llvm.ptrmask.p3.i64(ptr addrspace(3) %p, i64 -8)
  ret ptr addrspace(3) %q
}
