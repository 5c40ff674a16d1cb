; The verifier of LLVM 22 wants a sign on each feature, and no empty one.
; RUN: opt -S -passes='jl-multiversioning<julia=1.12>' %s \
; RUN:   | FileCheck %s -DFEATURES=%if llvm-22 %{+a,-b%} %else %{+a,,b%}
; CHECK: "target-cpu"="one" "target-features"="[[FEATURES]]"

@jl_fvars = global [1 x ptr] [ptr @f]
@jl_fvar_idxs = constant [1 x i32] [i32 0]

define void @f() {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.specs", !{!{!"zero", !"", i32 0, i32 0}, !{!"one", !"+a,,b", i32 0, i32 2}}}
