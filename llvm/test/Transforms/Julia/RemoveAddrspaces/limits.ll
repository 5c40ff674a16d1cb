; What cannot leave its address space.
; RUN: split-file %s %t
; RUN: opt -S -passes=jl-remove-all-addrspaces %t/kept.ll | FileCheck %t/kept.ll
; RUN: not opt -disable-output -passes=jl-remove-all-addrspaces %t/intrinsic.ll 2>&1 | FileCheck %t/intrinsic.ll
; RUN: not opt -disable-output -passes=jl-remove-all-addrspaces %t/constructor.ll 2>&1 | FileCheck %t/constructor.ll
; RUN: %if llvm-22 %{ not opt -disable-output %} %else %{ opt -S %} -passes=jl-remove-all-addrspaces %t/alloca.ll 2>&1 \
; RUN:   | FileCheck %t/alloca.ll --check-prefix=%if llvm-22 %{REFUSED%} %else %{MOVED%}

;--- kept.ll
target datalayout = "P1"

; CHECK: @table = global ptr addrspacecast (ptr addrspace(1) @f to ptr)
@table = global ptr addrspace(1) @f

; CHECK:      define ptr @f(ptr %callee, target("thing", ptr addrspace(10)) %handle) addrspace(1)
; CHECK-NEXT: call addrspace(0) void %callee()
; CHECK-NEXT: call addrspace(1) ptr @f(ptr addrspacecast (ptr addrspace(1) @f to ptr),
define ptr addrspace(1) @f(ptr addrspace(1) %callee, target("thing", ptr addrspace(10)) %handle) {
  call void %callee()
  %r = call ptr addrspace(1) @f(ptr addrspace(1) @f, target("thing", ptr addrspace(10)) %handle)
  ret ptr addrspace(1) %r
}

;--- intrinsic.ll
; CHECK: error: cannot change the address spaces of llvm.amdgcn.dispatch.ptr, which is not overloaded on them
define void @f() {
  call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  ret void
}

;--- constructor.ll
; CHECK: error: cannot change address space 1, which llvm.global_ctors must point into
target datalayout = "P1"
@llvm.global_ctors = appending global [1 x { i32, ptr addrspace(1), ptr }] [{ i32, ptr addrspace(1), ptr } { i32 0, ptr addrspace(1) @f, ptr null }]
declare void @f()

;--- alloca.ll
; MOVED: %slot = alloca i8, align 1{{$}}
; REFUSED: error: the target keeps allocas in address space 5, so it cannot be changed in function f
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  %slot = alloca i8, align 1, addrspace(5)
  ret void
}
