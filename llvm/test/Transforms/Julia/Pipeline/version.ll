; How the pipeline settles the version.

; RUN: rm -rf %t && split-file %s %t

; RUN: not opt -disable-output -passes=julia %t/range.ll 2>&1 | FileCheck %s --check-prefix=ASK
; ASK: cannot tell which of Julia 1.14 to 1.15 wrote '{{.*}}range.ll', and they differ in their pipelines

; At level 0 these two have one pipeline.
; RUN: opt -S -passes='julia<level=0>' %t/range.ll \
; RUN:   | FileCheck %s --check-prefix=SAME --implicit-check-not='!'
; SAME: call ptr asm "", "=r,0"(ptr %object)

; The clue is gone long before the last pass that depends on the version. Up to
; 1.11, that pass demotes by default.
; RUN: opt -S -passes=julia %t/clue.ll | FileCheck %s --check-prefix=DEMOTED
; DEMOTED-NOT: call {{.*}}@ijl_pop_handler
; DEMOTED:     fadd float

; RUN: opt -S -passes=julia -julia-version=1.10 %t/flag.ll | FileCheck %s --check-prefix=KEPT
; RUN: opt -S -passes='julia<julia=1.11>' %t/flag.ll | FileCheck %s --check-prefix=DEMOTED
; KEPT: fadd half

;--- range.ll
declare ptr addrspace(10) @julia.blackbox(ptr addrspace(10))

define ptr addrspace(10) @f(ptr addrspace(10) %object) {
  %hidden = call ptr addrspace(10) @julia.blackbox(ptr addrspace(10) %object)
  ret ptr addrspace(10) %hidden
}

;--- clue.ll
declare void @ijl_pop_handler(i32)

define half @f(half %a, half %b) {
  br i1 false, label %dead, label %exit
dead:
  call void @ijl_pop_handler(i32 1)
  br label %exit
exit:
  %sum = fadd half %a, %b
  ret half %sum
}

;--- flag.ll
define half @f(half %a, half %b) {
  %sum = fadd half %a, %b
  ret half %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
