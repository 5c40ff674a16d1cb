; DEFINE: %{run} = jlopt -julia-version=1.12 -S %s -o %t.ll -pass-remarks-output=%t.yaml
; RUN: %{run} -passes=AllocOpt
; RUN: FileCheck %s --check-prefixes=JULIA,OURS < %t.yaml
; RUN: %{run} -passes=AllocOpt -pass-remarks-filter=julia-escape -pass-remarks-format=yaml
; RUN: FileCheck %s --check-prefix=OURS --implicit-check-not=alloc-opt < %t.yaml
; JULIA: Pass: alloc-opt
; OURS:  Pass: julia-escape
; OURS:  Reason: it is returned

;; A failed run keeps the file.
; RUN: not %{run} -passes=AllocOpt,LateLowerGCFrame
; RUN: not %{run} -passes=AllocOpt -pass-remarks-filter='('
; RUN: not %{run} -passes=AllocOpt -pass-remarks-format=bitstream 2>&1 | FileCheck %s --check-prefix=FORMAT
; RUN: FileCheck %s --check-prefix=OURS --implicit-check-not=alloc-opt < %t.yaml
; FORMAT: -pass-remarks-format must be yaml, not 'bitstream'

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))

define ptr addrspace(10) @f(ptr %task, ptr addrspace(10) %t) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  ret ptr addrspace(10) %o
}
