; The pipeline keeps an indirectbr. No GPU's back end has one, so it becomes a
; switch just before code generation, also in a module that is already lowered.
; RUN: opt %nvptx -S -passes='julia-device<level=0>' %s | FileCheck %s --check-prefix=KEPT
; RUN: opt %amdgpu -S -passes='julia-device<level=3>' %s | FileCheck %s --check-prefix=KEPT
; RUN: llc %nvptx %s -o - | FileCheck %s --check-prefix=PTX
; RUN: opt %nvptx -passes=julia-device %s | llc %nvptx | FileCheck %s --check-prefix=PTX
; RUN: llc %amdgpu -O0 -stop-after=pre-isel-intrinsic-lowering %s -o - | FileCheck %s --check-prefix=SWITCH
; RUN: %if llvm-22 %{ %if spirv-registered-target %{ llc -mtriple=spirv64-unknown-unknown %s -o - | FileCheck %s --check-prefix=SPIRV %} %}

; KEPT: blockaddress(@k, %join), ptr blockaddress(@k, %other)
; KEPT: indirectbr ptr %target
; PTX: table[{{.*}}] = {
; PTX: .entry k(
; SPIRV: OpEntryPoint Kernel

; SWITCH: [ptr inttoptr (i64 2 to ptr), ptr inttoptr (i64 1 to ptr)]
; SWITCH: [[NUMBER:%.*]] = ptrtoint ptr %target to i64
; SWITCH-NEXT: switch i64 [[NUMBER]], label %join [
; SWITCH-NEXT: i64 1, label %other
; SWITCH-NEXT: ]
; SWITCH: %x = phi i32 {{(\[ (1, %top|5, %other) \](, )?){2}$}}
@table = addrspace(1) global [2 x ptr] [ptr blockaddress(@k, %join), ptr blockaddress(@k, %other)]

define void @k(ptr addrspace(1) %p, i64 %i) {
top:
  %entry = getelementptr ptr, ptr addrspace(1) @table, i64 %i
  %target = load ptr, ptr addrspace(1) %entry
  indirectbr ptr %target, [label %join, label %other, label %join]
other:
  store volatile i32 2, ptr addrspace(1) %p
  br label %join
join:
  %x = phi i32 [1, %top], [1, %top], [5, %other]
  store i32 %x, ptr addrspace(1) %p
  ret void
}

!julia.kernel = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
!1 = !{ptr @k}
