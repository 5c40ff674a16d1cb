; What compiles at level 2 compiles at level 0, even if it takes the optimizer to
; see that a call of the runtime is dead.
; RUN: llc %nvptx -O0 %s -o - | FileCheck %s --implicit-check-not=ijl_gc_collect
; CHECK: .entry kernel(

; The pipeline is one list, which opt takes again.
; RUN: opt %nvptx -passes='julia-device<level=0>' -print-pipeline-passes -disable-verify -disable-output %s > %t.list
; RUN: FileCheck %s --check-prefix=LIST < %t.list
; LIST: {{^}}jl-device-begin<{{.*}},jl-device-retry<{{.*}},jl-device-finish<
; RUN: sed 's/^/-passes=/' %t.list > %t.flags
; RUN: opt -S %nvptx @%t.flags %s -o %t.again
; RUN: opt -S %nvptx -passes='julia-device<level=0>' %s | diff - %t.again

; Float16 is computed in Float32 only where the GPU lacks it.
; RUN: opt -S -mtriple=nvptx64-nvidia-cuda -mcpu=sm_52 -passes=julia-device %s | FileCheck %s --check-prefix=TYPE -DTYPE=float
; RUN: opt -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 -passes=julia-device %s | FileCheck %s --check-prefix=TYPE -DTYPE=float
; RUN: opt -S %nvptx -passes=julia-device %s | FileCheck %s --check-prefix=TYPE -DTYPE=half
; RUN: opt -S %amdgpu -passes=julia-device %s | FileCheck %s --check-prefix=TYPE -DTYPE=half
; TYPE: fmul [[TYPE]]

declare void @ijl_gc_collect()

define void @kernel(ptr addrspace(11) align 8 dereferenceable(16) %pair, ptr %p, half %x) {
  store i1 false, ptr %p
  %never = load i1, ptr %p
  br i1 %never, label %dead, label %live
dead:
  call void @ijl_gc_collect()
  br label %live
live:
  %square = fmul half %x, %x
  store half %square, ptr %p
  ; NVPTX cannot compare an address in a parameter with another.
  %raw = addrspacecast ptr addrspace(11) %pair to ptr
  %index = load volatile i64, ptr %p
  %field = getelementptr i8, ptr %raw, i64 %index
  %same = icmp ult ptr %field, %p
  store volatile i1 %same, ptr %p
  ret void
}

!julia.kernel = !{!0}
!llvm.module.flags = !{!1}
!0 = !{ptr @kernel}
!1 = !{i32 1, !"julia.version", !"1.10"}
