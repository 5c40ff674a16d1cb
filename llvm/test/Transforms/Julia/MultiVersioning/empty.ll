; One target and empty tables.
; RUN: opt -S -passes='jl-multiversioning<julia=1.10>' %s | FileCheck %s --check-prefixes=CHECK,OFFSETS
; RUN: opt -S -passes='jl-multiversioning<julia=1.11;no-external>' %s | FileCheck %s --check-prefixes=CHECK,POINTERS

; For a reduced test case these are no tables, so there is only annotation.
; RUN: opt -S -passes='jl-multiversioning<julia=1.11;external>' %s | FileCheck %s --check-prefix=EXTERNAL
; EXTERNAL: @jl_fvars =
; EXTERNAL: define void @f() {
; EXTERNAL: julia.mv.annotated

; OFFSETS:      @jl_fvar_base = hidden constant i64 0
; OFFSETS-NEXT: @jl_fvar_offsets = hidden constant [1 x i32] zeroinitializer
; OFFSETS-NEXT: @jl_gvar_base = hidden constant i64 0
; OFFSETS-NEXT: @jl_gvar_offsets = hidden constant [1 x i32] zeroinitializer
; POINTERS:      @jl_fvar_count = hidden constant i64 0
; POINTERS-NEXT: @jl_fvar_ptrs = hidden global [0 x ptr] zeroinitializer
; CHECK:         @jl_clone_slots = hidden constant [1 x i32] zeroinitializer
; CHECK-NEXT:    @jl_clone_idxs = hidden constant [1 x i32] [i32 -2147483648]
; OFFSETS-NEXT:  @jl_clone_offsets = hidden constant [0 x i32] zeroinitializer
; POINTERS-NEXT: @jl_clone_ptrs = hidden constant [0 x ptr] zeroinitializer
@jl_fvars = global [0 x ptr] zeroinitializer
@jl_gvars = global [0 x ptr] zeroinitializer
@jl_fvar_idxs = constant [0 x i32] zeroinitializer
@jl_gvar_idxs = constant [0 x i32] zeroinitializer

; CHECK: @alias = alias void (), ptr @f
@alias = alias void (), ptr @f

; CHECK: define void @f() #0
; CHECK: attributes #0 = { optsize "target-cpu"="only" "target-features"="+a" }
define void @f() {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.specs", !{!{!"only", !"+a", i32 0, i32 64}}}
