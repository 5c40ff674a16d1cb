; clang compiles Julia IR for a GPU as llc does, with no pass named.
; DEFINE: %{nvptx} = -x ir --target=nvptx64-nvidia-cuda -march=sm_90 -Wno-override-module -S -o -
; RUN: %clang %{nvptx} -O2 %s | FileCheck %s --check-prefixes=PTX,GLOBAL --implicit-check-not=.local
; RUN: %clang %{nvptx} -O0 %s | FileCheck %s --check-prefix=PTX
; The code generator lowers the module if the optimizer has not.
; RUN: %clang %{nvptx} -O2 -Xclang -disable-llvm-passes %s | FileCheck %s --check-prefixes=PTX,GLOBAL --implicit-check-not=.local
; RUN: %clang -x ir --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -Wno-override-module -O2 -S -o - %s | FileCheck %s --check-prefix=GCN

; PTX: .entry double_(
; PTX-NEXT: .param .align 8 .b8 double__param_0[16]
; PTX-DAG: __assertfail
; GLOBAL-DAG: st.global
; GCN: .amdhsa_kernel double_

; RUN: %clang %{nvptx} -O2 -emit-llvm %s | FileCheck %s --check-prefix=IR --implicit-check-not='addrspace(11)' --implicit-check-not=@julia.
; IR: define ptx_kernel void @double_(
; IR: !"julia.lowered"

; RUN: %clang %{nvptx} -O2 -mllvm -julia-kernel= %s | FileCheck %s --check-prefix=LIBRARY
; LIBRARY: .visible .func julia_double__1(

; Nothing changes for another target.
; RUN: %clang -x ir --target=x86_64-linux-gnu -Wno-override-module -O2 -S -emit-llvm -o - %s | FileCheck %s --check-prefix=HOST
; HOST: @julia.get_pgcstack

define void @"julia_double!_1"(ptr addrspace(11) align 8 dereferenceable(16) %a) {
  %stack = call ptr @julia.get_pgcstack()
  %field = getelementptr i8, ptr addrspace(11) %a, i64 8
  %length = load i64, ptr addrspace(11) %field
  %empty = icmp eq i64 %length, 0
  br i1 %empty, label %fail, label %pass
fail:
  call void @j_throw_boundserror_2(ptr addrspace(11) %a)
  unreachable
pass:
  %data = load ptr addrspace(1), ptr addrspace(11) %a
  %x = load float, ptr addrspace(1) %data
  %y = fadd float %x, %x
  store float %y, ptr addrspace(1) %data
  ret void
}

declare ptr @julia.get_pgcstack()
declare void @j_throw_boundserror_2(ptr addrspace(11)) noreturn

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
