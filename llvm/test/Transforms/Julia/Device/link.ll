; RUN: split-file %s %t
; RUN: llvm-as %t/math.ll -o %t/math.bc
; RUN: llvm-as %t/helper.ll -o %t/helper.bc
; DEFINE: %{lower} = opt -S -passes='julia-device<level=0;julia=1.12>' %t/main.ll

; The libraries may come in any order, and only what is needed is taken.
; RUN: %{lower} %nvptx -julia-link=%t/helper.bc -julia-link=%t/math.bc | FileCheck %s --implicit-check-not=unused --implicit-check-not=declare
; CHECK-LABEL: define <2 x half> @f(
; CHECK-COUNT-2: call float @__nv_sinf(float
; CHECK-DAG: define internal float @__nv_sinf(
; CHECK-DAG: define internal float @helper(

; A hook comes along although nothing calls it yet.
; RUN: opt -S -passes='jl-device-link<julia=1.12>' %t/main.ll %nvptx -julia-link=%t/helper.bc | FileCheck %s --check-prefix=HOOK
; HOOK: define weak_odr ptr @gpu_malloc(

; RUN: not %{lower} %nvptx 2>&1 | FileCheck %s --check-prefix=UNLINKED
; UNLINKED: NVPTX has no code for llvm.sin.v2f16
; UNLINKED: hint: link libdevice, which has __nv_sinf, with -julia-link=FILE.bc

; RUN: not %{lower} %amdgpu -julia-link=%t/math.bc 2>&1 | FileCheck %s --check-prefix=FOREIGN
; FOREIGN: error: cannot link '{{.*}}math.bc': it is for nvptx64-nvidia-gpulibs, not for amdgcn-amd-amdhsa

; RUN: not llc %nvptx %t/main.ll -julia-link=%t/none.bc -o /dev/null 2>&1 | FileCheck %s --check-prefix=ABSENT
; ABSENT: error: cannot link '{{.*}}none.bc': Could not open input file
; ABSENT-NOT: error

;--- main.ll
declare <2 x half> @llvm.sin.v2f16(<2 x half>)
define <2 x half> @f(<2 x half> %x) {
  %y = call <2 x half> @llvm.sin.v2f16(<2 x half> %x)
  ret <2 x half> %y
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}

;--- math.ll
target triple = "nvptx64-nvidia-gpulibs"
declare float @helper(float)
define float @__nv_sinf(float %x) {
  %y = call float @helper(float %x)
  ret float %y
}
define void @unused() { ret void }

;--- helper.ll
define float @helper(float %x) { ret float %x }
define ptr @gpu_malloc(i64 %size) { ret ptr null }

;--- reflect.ll
; RUN: opt -S -passes='julia-device<level=0;julia=1.12>' %nvptx %t/reflect.ll | FileCheck %s --check-prefix=REFLECT
; RUN: sed 's/(ptr addrspacecast.*/(ptr null)/' %t/reflect.ll \
; RUN:   | not opt -disable-output -passes='julia-device<level=0;julia=1.12>' %nvptx 2>&1 | FileCheck %s --check-prefix=MISUSED
; MISUSED: error: __nvvm_reflect must be a declaration that is only called, with a constant string
; REFLECT-NOT: ret i32 0
; REFLECT: ret i32 900
; REFLECT-NOT: ret i32 0
@key = private addrspace(1) constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)
define i32 @architecture() {
  %number = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(1) @key to ptr))
  %old = icmp ult i32 %number, 800
  br i1 %old, label %fallback, label %modern
fallback:
  ret i32 0
modern:
  ret i32 %number
}
