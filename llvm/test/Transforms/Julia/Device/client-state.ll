; The kernel state of GPUCompiler.jl.
; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='julia-device<level=0;julia=1.12>'

; RUN: %{lower} %nvptx %t/getter.ll | FileCheck %s --check-prefix=GETTER --implicit-check-not=state_getter
; RUN: %{lower} %amdgpu %t/getter.ll | FileCheck %s --check-prefix=GETTER --implicit-check-not=state_getter
; GETTER: define internal void @seed({ i64, i32 } %state, ptr {{.*}}sret(i32){{.*}} %result)
; GETTER: extractvalue { i64, i32 } %state, 1
; GETTER: define internal void @stateless(ptr addrspace(1) %out)
; GETTER: define {{.*}} @parent({ i64, i32 } %state, ptr addrspace(1) %out)
; GETTER: call void @seed({ i64, i32 } %state, ptr {{.*}}sret(i32)
; GETTER: store ptr @child
; GETTER: define {{.*}} @child({ i64, i32 } %state, i32 %x)
; RUN: llc %nvptx < %t/getter.ll | FileCheck %s --check-prefix=PTX
; PTX: .param .align 8 .b8 parent_param_0[16],

; RUN: not %{lower} %nvptx -julia-kernel-state=8 %t/getter.ll 2>&1 | FileCheck %s --check-prefix=SIZE
; SIZE: the module's kernel state has 16 bytes, not the 8 that were asked for
; RUN: sed 's/store ptr @child/store ptr @seed/' %t/getter.ll | not %{lower} %nvptx 2>&1 | FileCheck %s --check-prefix=POINTER
; POINTER: seed is called through a pointer, so it cannot be given the kernel state

; RUN: %{lower} %nvptx %t/plain.ll | FileCheck %s --check-prefix=PLAIN
; PLAIN: @kernel(i32 %x)
; RUN: %{lower} %nvptx -julia-kernel-state=16 %t/plain.ll | FileCheck %s --check-prefix=ASKED
; RUN: cat %t/plain.ll %t/flag.ll | %{lower} %amdgpu | FileCheck %s --check-prefix=ASKED
; ASKED: @kernel([2 x i64] %state, i32 %x)

; A throw of our own making reaches a hook that has the parameter already.
; RUN: %{lower} %nvptx %t/added.ll | FileCheck %s --check-prefix=ADDED
; ADDED: define internal void @fail({ ptr, i32 } %state)
; ADDED: call void @gpu_signal_exception({ ptr, i32 } %state)
; ADDED: define ptx_kernel void @kernel({ ptr, i32 } %given, i1 %bad)
; ADDED: call void @fail({ ptr, i32 } %given)

; RUN: not %{lower} %nvptx %t/malformed.ll 2>&1 | FileCheck %s --check-prefix=MALFORMED
; MALFORMED: julia.gpu.state_getter must be a declaration that is only called

;--- getter.ll
declare { i64, i32 } @julia.gpu.state_getter()

define internal void @seed(ptr sret(i32) %result) noinline {
  %all = call { i64, i32 } @julia.gpu.state_getter()
  %seed = extractvalue { i64, i32 } %all, 1
  store i32 %seed, ptr %result
  ret void
}

define internal void @stateless(ptr addrspace(1) %out) noinline {
  store volatile i32 0, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @parent(ptr addrspace(1) %out) {
  %slot = alloca i32
  call void @seed(ptr sret(i32) %slot)
  call void @stateless(ptr addrspace(1) %out)
  store ptr @child, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @child(i32 %x) {
  ret void
}

;--- plain.ll
define ptx_kernel void @kernel(i32 %x) {
  ret void
}

;--- flag.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.kernel_state", i32 16}

;--- added.ll
declare void @ijl_error(ptr)

define internal void @gpu_signal_exception({ ptr, i32 } %given) noinline {
  %flag = extractvalue { ptr, i32 } %given, 0
  store i32 1, ptr %flag
  ret void
}

define internal void @fail() noinline {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %throw, label %done
throw:
  call void @ijl_error(ptr null)
  unreachable
done:
  ret void
}

define ptx_kernel void @kernel({ ptr, i32 } %given, i1 %bad) {
  call void @fail()
  ret void
}

;--- malformed.ll
declare void @julia.gpu.state_getter(i32)

define ptx_kernel void @kernel() {
  call void @julia.gpu.state_getter(i32 0)
  ret void
}
