; IR for the host has its allocas in address space 0, which the verifier of newer
; LLVMs refuses for AMDGPU.
; REQUIRES: amdgpu-registered-target

; RUN: jlopt %s -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -julia-version=1.12 \
; RUN:   -passes='julia-device<level=0;kernel=julia_f_1>' | FileCheck %s

; CHECK: target triple = "amdgcn-amd-amdhsa"
; CHECK: define {{.*}}amdgpu_kernel void
; CHECK: alloca i64, align 8, addrspace(5)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @julia.get_pgcstack()

define swiftcc void @julia_f_1(ptr swiftself %gcstack, i64 %x) {
  %stack = call ptr @julia.get_pgcstack()
  %slot = alloca i64, align 8
  store volatile i64 %x, ptr %slot
  ret void
}
