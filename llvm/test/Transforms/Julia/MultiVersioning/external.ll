; A reducer leaves entries in jl_fvars that are not definitions.
; RUN: opt -S -passes='jl-multiversioning<julia=1.12;external>' %s | FileCheck %s
; RUN: not opt -S -passes='jl-multiversioning<julia=1.12>' %s 2>&1 | FileCheck %s --check-prefix=STRICT
; STRICT: error: cannot multiversion '{{.*}}external.ll': entry 0 of jl_fvars is not a function

; With no entry left there are clones, but no tables.
; RUN: sed 's/ptr @f]$/ptr null]/' %s | opt -S -passes='jl-multiversioning<julia=1.12;external>' \
; RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=@jl_clone --implicit-check-not=@jl_fvars
; NONE: define void @f.1()

; Julia 1.10 has a second table, which is missing here.
; RUN: opt -S -passes='jl-multiversioning<julia=1.10;external>' %s | FileCheck %s --check-prefix=KEPT --implicit-check-not=@f.1
; KEPT: @jl_fvars =

; CHECK: @jl_fvar_ptrs = hidden global [1 x ptr] [ptr @f]
; CHECK: @jl_clone_ptrs = hidden constant [1 x ptr] [ptr @f.1]
@jl_fvars = global [3 x ptr] [ptr null, ptr @declared, ptr @f]
@jl_fvar_idxs = constant [3 x i32] zeroinitializer

declare void @declared()

define void @f() {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.specs", !{!{!"zero", !"", i32 0, i32 0}, !{!"one", !"", i32 0, i32 2}}}
