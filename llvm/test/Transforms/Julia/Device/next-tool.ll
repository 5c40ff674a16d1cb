; What a back end would write, and ptxas or the linker would reject.
; RUN: split-file %s %t
; DEFINE: %{refused} = -o /dev/null 2>&1 | FileCheck %s --check-prefix

; RUN: cat %t/parameters.ll %t/marker.ll | not llc %nvptx %{refused}=OLD
; RUN: cat %t/parameters.ll %t/marker.ll | not llc %nvptx -mattr=+ptx81 %{refused}=NEW
; RUN: cat %t/parameters.ll %t/marker.ll | not llc -mtriple=nvptx64 -mcpu=sm_61 -mattr=+ptx81 %{refused}=PASCAL
; OLD: NVPTX cannot run this Julia code
; OLD-NEXT: in large: its parameters take 4353 bytes, of at most 4352
; OLD-NEXT: hint: it needs -mattr=+ptx81 or newer
; NEW: NVPTX cannot run this Julia code
; NEW-NEXT: in huge: its parameters take 32768 bytes, of at most 32764
; NEW-NEXT: hint: pass large values in device memory
; PASCAL: in large: its parameters take 4353 bytes, of at most 4352
; PASCAL-NEXT: hint: pass large values in device memory

; RUN: cat %t/memory.ll %t/marker.ll | not llc %nvptx %{refused}=MEMORY
; RUN: cat %t/memory.ll %t/marker.ll | not llc -mtriple=nvptx64 -mcpu=sm_90a %{refused}=HOPPER
; MEMORY: NVPTX cannot run this Julia code
; MEMORY-NEXT: in both: its static shared memory takes 49156 bytes, of at most 49152
; MEMORY-NEXT: hint: use dynamic shared memory
; MEMORY-NEXT: constant memory takes 65537 bytes, of at most 65536
; HOPPER: NVPTX cannot run this Julia code
; HOPPER-NEXT: constant memory takes

; RUN: cat %t/libraries.ll %t/marker.ll | not llc %nvptx %{refused}=LIBDEVICE
; RUN: cat %t/libraries.ll %t/marker.ll | not llc %amdgpu %{refused}=OCML
; Another compiler, such as libNVVM, may link the library.
; RUN: cat %t/libraries.ll %t/marker.ll | opt %nvptx -passes=julia-device -disable-output
; LIBDEVICE: NVPTX cannot run this Julia code
; LIBDEVICE-NEXT: in k: __nv_erff is not defined
; LIBDEVICE-NEXT: hint: link the vendor's library that has it, with -julia-link=FILE.bc
; LIBDEVICE-NOT: is not defined
; OCML: in k: __ocml_erf_f32 is not defined

; RUN: cat %t/nvvm.ll %t/marker.ll | not llc %nvptx -O0 %{refused}=NVVM
; RUN: cat %t/address.ll %t/marker.ll | not llc %nvptx %{refused}=ADDRESS
; RUN: cat %t/amdgcn.ll %t/marker.ll | not llc %amdgpu -O0 %{refused}=AMDGCN

;--- parameters.ll
define ptx_kernel void @fits(ptr byval([4344 x i8]) %a, i64 %b) {
  ret void
}
define ptx_kernel void @large(i8 %a, ptr byval([4345 x i8]) align 8 %b) {
  ret void
}
define ptx_kernel void @_Z4huge5TupleI6UInt64E(ptr addrspace(11) align 8 dereferenceable(32768) %a) {
  ret void
}

;--- memory.ll
@most = addrspace(3) global [12288 x i32] undef
@more = addrspace(3) global i32 undef
@table = addrspace(4) global [65537 x i8] zeroinitializer
define ptx_kernel void @one() {
  store volatile i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @most, i64 8)
  ret void
}
define ptx_kernel void @both() {
  store volatile i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @most, i64 8)
  call void @callee()
  ret void
}
define void @callee() noinline {
  store volatile i32 0, ptr addrspace(3) @more
  ret void
}

;--- libraries.ll
define void @k(float %x) {
  call float @__nv_erff(float %x)
  call float @__ocml_erf_f32(float %x)
  call i32 @cudaDeviceSynchronize()
  ret void
}
declare float @__nv_erff(float)
declare float @__ocml_erf_f32(float)
declare i32 @cudaDeviceSynchronize()

;--- nvvm.ll
; NVVM: sm_90 has no llvm.nvvm.vote.any
; NVVM: hint: use llvm.nvvm.vote.any.sync
; NVVM: llvm.nvvm.atomic.add.gen.i.sys does not take i8.p0
; NVVM: operand 1 of llvm.nvvm.bar{{.*}} must be from 0 to 15
; NVVM: inline assembly that is not PTX: pause
; NVVM: an operand of 128 bits in inline assembly
; NVVM: inline assembly with an operand in memory
define void @k(ptr %p, i1 %c, i128 %w) {
  %v = call i1 @llvm.nvvm.vote.any(i1 %c)
  store volatile i1 %v, ptr %p
  call i8 @llvm.nvvm.atomic.add.gen.i.sys.i8.p0(ptr %p, i8 1)
  call void @llvm.nvvm.bar.sync(i32 16)
  call void asm sideeffect "pause", "~{memory}"()
  call void asm sideeffect "// $0", "l"(i128 %w)
  call void asm sideeffect "// $0", "*m"(ptr elementtype(i32) %p)
  ret void
}
declare void @llvm.nvvm.bar.sync(i32)

;--- address.ll
; ADDRESS: in pair: its initial value computes with an address
@target = addrspace(1) global i32 0
@pair = addrspace(1) global {i32, i32} {i32 ptrtoint (ptr addrspace(1) @target to i32), i32 7}

;--- amdgcn.ll
; AMDGCN: llvm.amdgcn.sin does not take f64
; AMDGCN: gfx90a has no llvm.amdgcn.rcp.bf16
; AMDGCN: llvm.amdgcn.readfirstlane does not take i8
; AMDGCN: operand 2 of llvm.amdgcn.mov.dpp must be from 0 to 367
; AMDGCN: a cast between an address and a buffer
; AMDGCN: an access through a buffer's descriptor
; AMDGCN: AMDGPU has no code for llvm.pow.f32
; AMDGCN-NOT: llvm.cos
define void @k(ptr %p, double %d, bfloat %b, i8 %c, i32 %i, float %f, ptr addrspace(8) %descriptor) {
  %sin = call double @llvm.amdgcn.sin.f64(double %d)
  store volatile double %sin, ptr %p
  %rcp = call bfloat @llvm.amdgcn.rcp.bf16(bfloat %b)
  store volatile bfloat %rcp, ptr %p
  %first = call i8 @llvm.amdgcn.readfirstlane.i8(i8 %c)
  store volatile i8 %first, ptr %p
  %moved = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %i, i32 4096, i32 15, i32 15, i1 false)
  store volatile i32 %moved, ptr %p
  %buffer = addrspacecast ptr %p to ptr addrspace(7)
  store volatile ptr addrspace(7) %buffer, ptr %p
  store volatile i32 0, ptr addrspace(8) %descriptor
  %pow = call float @llvm.pow.f32(float %f, float %f)
  %cos = call afn float @llvm.cos.f32(float %pow)
  store volatile float %cos, ptr %p
  ret void
}

;--- marker.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
