; How each kind of use comes to follow the loader's choice. The flags are in the
; encoding of Julia 1.14, where a partial target always clones loops.
; RUN: opt -S -passes='jl-multiversioning<julia=1.14>' %s | FileCheck %s

target datalayout = "i64:64"

@jl_fvars = global [4 x ptr] [ptr @f, ptr @passes, ptr @variadic, ptr @user]
@jl_fvar_idxs = constant [4 x i32] zeroinitializer

; CHECK: @nested = global { i8, [2 x { ptr, i64 }] } { i8 1, [2 x { ptr, i64 }] [{ ptr, i64 } { ptr @foreign, i64 2 }, { ptr, i64 } zeroinitializer] }
; CHECK: @direct = global ptr null
; CHECK: @through_alias = constant ptr @exported
@nested = global { i8, [2 x { ptr, i64 }] } { i8 1, [2 x { ptr, i64 }] [{ ptr, i64 } { ptr @foreign, i64 2 }, { ptr, i64 } { ptr @user, i64 ptrtoint (ptr @user to i64) }] }
@direct = global ptr @f
@through_alias = constant ptr @exported

; CHECK: @jl_clone_slots = hidden constant [13 x i32] [i32 6,
; CHECK-SAME: i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @direct to i64),
; CHECK-SAME: i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @f.reloc_slot to i64),
; CHECK-SAME: i32 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @passes.reloc_slot to i64),
; CHECK-SAME: i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @variadic.reloc_slot to i64),
; CHECK-DAG:  i32 3, i32 trunc (i64 sub (i64 add (i64 ptrtoint (ptr @nested to i64), i64 24),
; CHECK-DAG:  i32 3, i32 trunc (i64 sub (i64 add (i64 ptrtoint (ptr @nested to i64), i64 32),

; CHECK-NOT: = {{.*}}alias
@exported = dllexport alias void (), ptr @passes
@local = internal alias void (), ptr @variadic

declare void @foreign(...)

define void @f() {
  br label %loop
loop:
  br label %loop
}

define swiftcc void @passes(ptr sret(i64) %result, ptr "julia.return_roots"="1" %roots, ptr byval(i64) %x) {
  ret void
}

define signext i8 @variadic(i8 %x, ...) {
  ret i8 %x
}

define ptr @user(ptr %label) {
; CHECK-LABEL: define ptr @user(
; CHECK-NEXT: top:
; CHECK-NEXT: [[A:%.+]] = load ptr, ptr @f.reloc_slot
; CHECK-NEXT: [[INT:%.+]] = ptrtoint ptr [[A]] to i64
; CHECK-NEXT: [[SUM:%.+]] = add i64 [[INT]], 1
; CHECK-NEXT: call void (...) @foreign(i64 [[SUM]], ptr @local)
; CHECK-NEXT: [[B:%.+]] = load ptr, ptr @f.reloc_slot
; CHECK-NEXT: [[ARRAY:%.+]] = insertvalue [2 x ptr] [ptr null, ptr undef], ptr [[B]], 1
; CHECK-NEXT: [[STRUCT:%.+]] = insertvalue { i8, [2 x ptr] } { i8 1, [2 x ptr] undef }, [2 x ptr] [[ARRAY]], 1
; CHECK-NEXT: call void (...) @foreign({ i8, [2 x ptr] } [[STRUCT]])
; CHECK-NEXT: [[C:%.+]] = load ptr, ptr @f.reloc_slot
; CHECK-NEXT: [[HALF:%.+]] = insertelement <2 x ptr> undef, ptr [[C]], i64 0
; CHECK-NEXT: [[D:%.+]] = load ptr, ptr @f.reloc_slot
; CHECK-NEXT: [[VECTOR:%.+]] = insertelement <2 x ptr> [[HALF]], ptr [[D]], i64 1
; CHECK-NEXT: call void (...) @foreign(<2 x ptr> [[VECTOR]])
; CHECK-NEXT: [[E:%.+]] = load ptr, ptr @f.reloc_slot
; CHECK-NEXT: indirectbr
; CHECK:      phi ptr [ [[E]], %top ], [ [[E]], %top ]
top:
  call void (...) @foreign(i64 add (i64 ptrtoint (ptr @f to i64), i64 1), ptr @local)
  call void (...) @foreign({ i8, [2 x ptr] } { i8 1, [2 x ptr] [ptr null, ptr @f] })
  call void (...) @foreign(<2 x ptr> <ptr @f, ptr @f>)
  indirectbr ptr %label, [label %join, label %join]
join:
  %p = phi ptr [ @f, %top ], [ @f, %top ]
  ret ptr %p
}

; CHECK: define void @f.1()
; CHECK: define void @f.2()
; CHECK: define ptr @user.2(
; CHECK: phi ptr [ @f.2, %top ], [ @f.2, %top ]

; CHECK:      define dllexport swiftcc void @exported(ptr sret(i64) %0, ptr "julia.return_roots"="1" %1, ptr byval(i64) %2) [[ALIAS:#[0-9]+]]
; CHECK-NEXT: top:
; CHECK-NEXT: %3 = load ptr, ptr @passes.reloc_slot
; CHECK-NEXT: tail call swiftcc void %3(ptr sret(i64) %0, ptr %1, ptr byval(i64) %2){{$}}
; CHECK-NEXT: ret void
; CHECK:      define internal signext i8 @local(i8 %0, ...) [[ALIAS]]
; CHECK:      %2 = musttail call signext i8 (i8, ...) %1(i8 %0, ...)
; CHECK-NEXT: ret i8 %2
; CHECK:      attributes [[ALIAS]] = { "julia.mv.alias" }
; CHECK-NOT:  julia.mv.veccall

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.specs", !{!10, !11, !12}}
!10 = !{!"zero", !"", i32 0, i32 0}
!11 = !{!"partial", !"", i32 0, i32 0}
!12 = !{!"full", !"", i32 0, i32 1}
