; RUN: llvm-downgrade --to=nvvm %s | FileCheck %s --check-prefixes=CHECK,NEW
; RUN: llvm-downgrade --to=3.2 %s | FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not=addrspacecast

; NEW: target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
; OLD: target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
; CHECK: target triple = "nvptx64-nvidia-cuda"
target triple = "nvptx64-unknown-unknown"

; CHECK: @tile_1 = internal addrspace(3) global i32 undef
; CHECK-NOT: @threadIdx
@tile.1 = internal addrspace(3) global i32 poison
@threadIdx = extern_weak addrspace(1) global i8

; CHECK-LABEL: define void @kernel(
; OLD:        call i8* @llvm.nvvm.ptr.shared.to.gen.p0i8.p3i8(i8 addrspace(3)* bitcast (i32 addrspace(3)* @tile_1
; NEW:        store volatile i32 1, i32* addrspacecast (i32 addrspace(3)* @tile_1 to i32*)
; CHECK:      call void @llvm.nvvm.barrier0()
; CHECK-NEXT: call void @llvm.nvvm.membar.cta()
; CHECK-NEXT: call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %{{.*}}, float %x)
; CHECK-NEXT: call void @llvm.nvvm.membar.cta()
; CHECK-NEXT: call void @llvm.nvvm.membar.sys()
; CHECK-NEXT: call i32 asm sideeffect "mov.u32 $0, %cluster_ctaid.x;"
; CHECK-NEXT: %frozen = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 %n)
define ptx_kernel void @kernel(ptr %p, float %x, i32 %n) "nvvm.maxntid"="64,2" {
  store atomic i32 1, ptr addrspacecast (ptr addrspace(3) @tile.1 to ptr) monotonic, align 4
  call void @llvm.nvvm.barrier0()
  atomicrmw fadd ptr %p, float %x syncscope("block") acq_rel
  fence seq_cst
  call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctaid.x()
  %frozen = freeze i32 %n
  ret void
}

; CHECK-LABEL: define i32 @warp(
; NEW: call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %x, i32 1, i32 0)
; OLD: call i32 asm sideeffect "shfl.sync.up.b32 $0, $2, $3, $4, $1;", "=r,r,r,r,r,~{memory}"(i32 -1, i32 %x, i32 1, i32 0)
; NEW: call i32 @llvm.nvvm.vote.ballot.sync(i32 %up, i1 true)
; OLD: vote.sync.ballot.b32 $0, p, $1; }", "=r,r,r,~{memory}"(i32 %up, i32 1)
; OLD: call i8 addrspace(1)* @llvm.nvvm.ptr.gen.to.global.p1i8.p0i8(i8* inttoptr (i64 8 to i8*))
define i32 @warp(i32 %x) {
  %up = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %x, i32 1, i32 0)
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %up, i1 true)
  store i8 0, ptr addrspace(1) addrspacecast (ptr inttoptr (i64 8 to ptr) to ptr addrspace(1))
  ret i32 %votes
}

; Only what may be fused stays an fmul.
; CHECK-LABEL: define float @math(
; CHECK:      %strict = call float @llvm.nvvm.mul.rn.f(float %x, float %x)
; CHECK-NEXT: %loose = fmul {{(contract )?}}float %x, %strict
; CHECK:      %whole = call float @llvm.nvvm.trunc.f(float %sum)
; CHECK-NEXT: %sine = call float @__nv_sinf(float %whole)
define float @math(float %x) {
  %strict = fmul float %x, %x
  %loose = fmul contract float %x, %strict
  %sum = fadd contract float %loose, %x
  %whole = call float @llvm.trunc.f32(float %sum)
  %sine = call float @llvm.sin.f32(float %whole)
  ret float %sine
}

; CHECK: define i16 @returns_half(i16 %x)
define half @returns_half(half %x) {
  ret half %x
}

; CHECK: !nvvm.annotations = !{!0, !1, !2}
; NEW:   !nvvmir.version = !{!3}
; CHECK: !{void (i8*, float, i32)* @kernel, {{(metadata )?}}!"kernel", i32 1}
; CHECK: !"maxntidx", i32 64}
; CHECK: !"maxntidy", i32 2}
; NEW:   !3 = !{i32 2, i32 0}
