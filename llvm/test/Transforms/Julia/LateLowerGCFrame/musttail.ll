; RUN: not opt -passes='jl-late-lower-gc-frame<julia=1.12>' -disable-output %s 2>&1 | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()

; CHECK:      cannot place the GC roots in function f
; CHECK-NEXT: a musttail call needs roots in its caller's frame
define void @f(ptr addrspace(10) %x) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  musttail call void @f(ptr addrspace(10) %a)
  ret void
}
