; The tables of Julia 1.10.
; RUN: opt -S -passes='jl-multiversioning<julia=1.10>' %s | FileCheck %s
; RUN: opt -S -passes='jl-multiversioning<julia=1.10>' -data-layout=p:32:32 %s | FileCheck %s --check-prefix=SMALL

; CHECK-NOT:  @jl_{{[fg]}}vars
; CHECK:      @jl_fvar_idxs_0 =
; CHECK-NEXT: @jl_gvar_idxs_0 =
; CHECK:      @jl_fvar_offsets_0 = hidden constant [3 x i32] [i32 2, i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @g to i64), i64 ptrtoint (ptr @f to i64)) to i32)]
; CHECK-NEXT: @jl_gvar_offsets_0 = hidden constant [3 x i32] [i32 2, i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @y to i64), i64 ptrtoint (ptr @x to i64)) to i32)]
; CHECK-NEXT: @jl_clone_slots_0 = hidden constant [3 x i32] [i32 1, i32 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @y to i64), i64 ptrtoint (ptr @x to i64)) to i32)]
; CHECK-NEXT: @jl_clone_idxs_0 = hidden constant [4 x i32] [i32 -2147483647, i32 1, i32 -2147483647, i32 1]
; CHECK-NEXT: @jl_clone_offsets_0 = hidden constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @f.1 to i64), i64 ptrtoint (ptr @f to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @g.1 to i64), i64 ptrtoint (ptr @f to i64)) to i32)]
; CHECK:      @jl_fvar_base_0 = hidden alias i64, ptr @f
; CHECK-NEXT: @jl_gvar_base_0 = hidden alias i64, ptr @x

; SMALL: @jl_fvar_offsets_0 = hidden constant [3 x i32] [i32 2, i32 0, i32 sub (i32 ptrtoint (ptr @g to i32), i32 ptrtoint (ptr @f to i32))]
; SMALL: @jl_fvar_base_0 = hidden alias i32, ptr @f

@jl_fvars = global [2 x ptr addrspace(1)] [ptr addrspace(1) addrspacecast (ptr @f to ptr addrspace(1)), ptr addrspace(1) addrspacecast (ptr @g to ptr addrspace(1))]
@jl_gvars = global [2 x ptr] [ptr @x, ptr @y]
@jl_fvar_idxs = constant [2 x i32] zeroinitializer
@jl_gvar_idxs = constant [2 x i32] zeroinitializer
@x = global ptr null
@y = global ptr @g

define void @f() {
  ret void
}

define void @g() {
  ret void
}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.suffix", !"_0"}
!2 = !{i32 1, !"julia.mv.specs", !{!{!"zero", !"", i32 0, i32 0}, !{!"one", !"", i32 0, i32 2}}}
