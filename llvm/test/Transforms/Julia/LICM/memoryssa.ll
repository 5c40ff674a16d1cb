; RUN: opt -passes='loop-mssa(jl-licm<julia=1.12>),print<memoryssa>' %s \
; RUN:   -verify-memoryssa -disable-output 2>&1 | FileCheck %s

; The accesses are chained in the order of the instructions, and the header's
; phi stays although it has become trivial.
; CHECK-LABEL: define {{.*}} @chain(
; CHECK: top:
; CHECK-NEXT: [[A:[0-9]+]] = MemoryDef(liveOnEntry)
; CHECK-NEXT: %a = call token
; CHECK-NEXT: [[B:[0-9]+]] = MemoryDef([[A]])
; CHECK-NEXT: %b = call token
; CHECK-NEXT: [[O:[0-9]+]] = MemoryDef([[B]])
; CHECK-NEXT: %o = call
; CHECK-NEXT: [[ZERO:[0-9]+]] = MemoryDef([[O]])
; CHECK-NEXT: @llvm.memset
; CHECK: loop:
; CHECK-NEXT: [[PHI:[0-9]+]] = MemoryPhi({top,[[ZERO]]},{loop,[[PHI]]})
; CHECK: exit:
; CHECK-NEXT: [[EB:[0-9]+]] = MemoryDef([[PHI]])
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %b)
; CHECK-NEXT: [[EA:[0-9]+]] = MemoryDef([[EB]])
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %a)
; CHECK-NEXT: MemoryUse([[EA]])
; CHECK-NEXT: load
; CHECK-NEXT: MemoryDef([[EA]])
define void @chain(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %a = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  %b = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  call void @llvm.julia.gc_preserve_end(token %a)
  call void @llvm.julia.gc_preserve_end(token %b)
  br i1 %c, label %loop, label %exit
exit:
  %v = load i8, ptr %p
  call void @work()
  ret void
}


@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @work()
