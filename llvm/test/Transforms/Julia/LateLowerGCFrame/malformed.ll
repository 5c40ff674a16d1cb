; RUN: not opt -passes='jl-late-lower-gc-frame<julia=1.12>' -disable-output %s 2>&1 | FileCheck %s

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr)

; CHECK: julia.gc_alloc_obj cannot take 1 arguments
define void @f() {
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null)
  ret void
}
