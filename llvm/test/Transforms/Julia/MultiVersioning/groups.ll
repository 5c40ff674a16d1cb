; Target 1 is full, 2 falls back on 1, and 3 on 0.
; RUN: opt -S -passes='jl-multiversioning<julia=1.12>' %s | FileCheck %s --check-prefixes=CHECK,INIT
; RUN: opt -S -passes='jl-multiversioning<julia=1.11>' %s | FileCheck %s --check-prefixes=CHECK,NULL --implicit-check-not=autoinit

; CHECK-NOT:  @jl_fvars
; CHECK:      @jl_fvar_idxs_7 = hidden constant [3 x i32]
; CHECK-NEXT: @jl_gvars = global i8 0
; INIT-NEXT:  @c.reloc_slot = hidden global ptr @c.autoinit_trampoline{{$}}
; NULL-NEXT:  @c.reloc_slot = hidden global ptr null{{$}}
; CHECK-NEXT: @elsewhere.reloc_slot = external hidden global ptr{{$}}
; CHECK-NEXT: @jl_fvar_count_7 = hidden constant i64 3
; CHECK-NEXT: @jl_fvar_ptrs_7 = hidden global [3 x ptr] [ptr @a, ptr @b, ptr @c]
; CHECK-NEXT: @jl_clone_slots_7 = hidden constant [3 x i32] [i32 1, i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @c.reloc_slot to i64), i64 ptrtoint (ptr @jl_clone_slots_7 to i64)) to i32)]
; CHECK-NEXT: @jl_clone_idxs_7 = hidden constant [12 x i32] [i32 -2147483647, i32 2, i32 -2147483647, i32 2, i32 2, i32 1, i32 1, i32 -2147483646, i32 2, i32 0, i32 0, i32 -2147483646]
; CHECK-NEXT: @jl_clone_ptrs_7 = hidden constant [7 x ptr] [ptr @a.1, ptr @b.1, ptr @c.1, ptr @b.2, ptr @c.2, ptr @a.3, ptr @c]
@jl_fvars = global [3 x ptr] [ptr @a, ptr @b, ptr @c]
@jl_fvar_idxs = hidden constant [3 x i32] [i32 0, i32 1, i32 2]
@jl_gvars = global i8 0

; CHECK:      define void @a(i8 %x) [[A0:#[0-9]+]]
; CHECK-NEXT: call void @c()
; CHECK-NEXT: call swiftcc void @elsewhere()
define void @a(i8 %x) "julia.mv.clones"="a" "target-features"="+own" "target-cpu"="old" {
  call void @c()
  call swiftcc void @elsewhere()
  ret void
}

define internal void @b() noinline optnone "julia.mv.clones"="6" {
  call void @c()
  call void @helper()
  ret void
}

define void @c() "julia.mv.clones"="6" "julia.mv.reloc" {
  ret void
}

define void @helper() "julia.mv.clones"="2" {
  ret void
}

; CHECK: declare swiftcc void @elsewhere() [[E0:#[0-9]+]]
; CHECK: declare void @foreign(){{$}}
declare swiftcc void @elsewhere() "julia.mv.clones"="6" "julia.mv.reloc"
declare void @foreign()

; INIT:      define hidden void @c.autoinit_trampoline() {
; INIT-NEXT: top:
; INIT-NEXT: %0 = call ptr @ijl_autoinit_and_adopt_thread()
; INIT-NEXT: %1 = load ptr, ptr @c.reloc_slot, align 8
; INIT-NEXT: tail call void %1()
; INIT-NEXT: ret void
; INIT:      declare ptr @ijl_autoinit_and_adopt_thread()

; CHECK:      define void @a.1(i8 %x) [[A1:#[0-9]+]]
; CHECK-NEXT: %1 = load ptr, ptr @c.reloc_slot, align 8, !tbaa [[CONST:![0-9]+]], !invariant.load
; CHECK-NEXT: call void %1()
; CHECK-NEXT: %2 = load ptr, ptr @elsewhere.reloc_slot
; CHECK-NEXT: call swiftcc void %2()
; CHECK:      define void @a.3(i8 %x) [[A3:#[0-9]+]]
; CHECK-NEXT: call void @c()
; CHECK:      define internal void @b.1() [[B1:#[0-9]+]]
; CHECK-NEXT: load ptr, ptr @c.reloc_slot
; CHECK:      define internal void @b.2()
; CHECK-NEXT: call void @c.2()
; CHECK-NEXT: call void @helper.1()
; CHECK:      define void @c.1()
; CHECK:      define void @c.2() [[C2:#[0-9]+]]
; CHECK:      define void @helper.1()
; CHECK:      declare dso_local swiftcc void @elsewhere.1()
; CHECK:      declare dso_local swiftcc void @elsewhere.2() [[C2]]

; CHECK-DAG: attributes [[A0]] = { "julia.mv.clone"="0" "julia.mv.clones"="a" "target-cpu"="zero" "target-features"="+own,+f0" }
; CHECK-DAG: attributes [[E0]] = { "julia.mv.clone"="0" "julia.mv.clones"="6" "julia.mv.reloc" "target-cpu"="zero" "target-features"="+f0" }
; CHECK-DAG: attributes [[A1]] = { optsize "julia.mv.clone"="1" "julia.mv.clones"="a" "target-cpu"="one" "target-features"="+own,+f1" }
; CHECK-DAG: attributes [[A3]] = { "julia.mv.clone"="3" "julia.mv.clones"="a" "target-cpu"="three" "target-features"="+own{{,?}}" }
; CHECK-DAG: attributes [[B1]] = { noinline optnone "julia.mv.clone"="1" "julia.mv.clones"="6" "target-cpu"="one" "target-features"="+f1" }
; CHECK-DAG: attributes [[C2]] = { minsize "julia.mv.clone"="2" "julia.mv.clones"="6" "julia.mv.reloc" "target-cpu"="two" "target-features"="+f2" }
; CHECK: [[CONST]] = !{[[TYPE:![0-9]+]], [[TYPE]], i64 0, i64 1}
; CHECK: [[TYPE]] = !{!"jtbaa_const",

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"julia.mv.enable", i32 1}
!1 = !{i32 1, !"julia.mv.annotated", i32 1}
!2 = !{i32 1, !"julia.mv.suffix", !"_7"}
!3 = !{i32 1, !"julia.mv.specs", !{!10, !11, !12, !13}}
!10 = !{!"zero", !"+f0", i32 0, i32 0}
!11 = !{!"one", !"+f1", i32 0, i32 194}
!12 = !{!"two", !"+f2", i32 1, i32 128}
!13 = !{!"three", !"", i32 0, i32 0}
