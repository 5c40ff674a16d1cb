; Which modules a target machine lowers.
; RUN: split-file %s %t
; RUN: cat %t/unmarked.ll %t/marker.ll > %t/marked.ll
; RUN: llc %nvptx %t/unmarked.ll -o - | FileCheck %s --check-prefix=TAKEN
; RUN: llc %nvptx -julia-lower=marked %t/marked.ll -o - | FileCheck %s --check-prefix=TAKEN
; RUN: llc %nvptx -julia-lower=marked %t/unmarked.ll -o - | FileCheck %s --check-prefix=LEFT
; RUN: llc %nvptx -julia-lower=off %t/marked.ll -o - | FileCheck %s --check-prefix=LEFT
; RUN: sed 's/julia.version/julia.lowered/' %t/marked.ll | llc %nvptx | FileCheck %s --check-prefix=LEFT
; RUN: opt -S -O2 %nvptx -julia-lower=off %t/marked.ll | FileCheck %s --check-prefix=LEFT
; RUN: opt -S -O2 %t/marked.ll | FileCheck %s --check-prefix=LEFT
; TAKEN: .entry f(
; LEFT: julia_f_1

; RUN: not llc %nvptx -mattr=+warp %t/marked.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=FEATURE
; FEATURE: error: unknown feature '+warp' for nvptx64-nvidia-cuda
; RUN: not llc -mtriple=nvptx-nvidia-cuda %t/marked.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=TARGET
; RUN: not opt -passes=julia-device %t/marked.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=TARGET
; TARGET: error: the Julia device passes need one of the architectures {{.*}}nvptx64
; RUN: not llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx600 %t/marked.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=OLD
; OLD: error: Julia code needs generic pointers
; RUN: not llc -mtriple=amdgcn-amd-amdhsa %t/marked.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=UNNAMED
; UNNAMED: error: name the processor with -mcpu
; RUN: sed 's/1.12/1.9/' %t/marked.ll | not llc %amdgpu 2>&1 | FileCheck %s --check-prefix=VERSION
; VERSION: error: the module flag julia.version: Julia 1.9 is not supported

; RUN: opt %nvptx -disable-verify -print-pipeline-passes -julia-heap=64 /dev/null -disable-output \
; RUN:   -passes='julia-device<level=1;kernel=a;kernel=b;link=/dev/null;pre-link;fp16=demote>' | FileCheck %s --check-prefix=OPTIONS
; OPTIONS: jl-device-begin<level=1;fp16=demote;bf16=keep;heap=64;kernel=a;kernel=b;link=/dev/null;pre-link>
; RUN: not opt %nvptx -passes='julia-device<level=4>' /dev/null -disable-output 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: julia-device: level must be 0, 1, 2 or 3, not '4'

;--- unmarked.ll
declare ptr @julia.get_pgcstack()
define void @julia_f_1() {
  %stack = call ptr @julia.get_pgcstack()
  ret void
}

;--- marker.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
