; Roots that need no slot because something else keeps them alive.
; RUN: opt -julia-version=1.10 -passes='print<jl-gc-roots>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V10
; RUN: opt -julia-version=1.12 -passes='print<jl-gc-roots>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V12
; RUN: opt -julia-version=1.13 -passes='print<jl-gc-roots>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V13
; RUN: opt -julia-version=1.14 -passes='print<jl-gc-roots>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V14

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare void @mark(i32)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))

@fixed = external constant ptr
@marked = external global ptr addrspace(10), !julia.constgv !{}
@plain = external global ptr addrspace(10)

; CHECK-LABEL: GC roots of stable:
; V10: holds { %a %mutable %owner %scoped %mixed %argument } at  call void @mark
; V12: holds { %a %mutable %scoped %mixed %argument } at  call void @mark
; V13: holds { %a %mutable %scoped %mixed %argument } at  call void @mark
; V14: holds { %a %mutable %immutable %owner %mixed %argument } at  call void @mark
define void @stable(ptr addrspace(11) %arg) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %mutable = load ptr addrspace(10), ptr addrspace(10) %a
  %invariant = load ptr addrspace(10), ptr addrspace(10) %a, !invariant.load !{}
  %immutable = load ptr addrspace(10), ptr addrspace(10) %a, !tbaa !{!1, !1, i64 0}
  %owner = load ptr addrspace(10), ptr addrspace(10) %a, !tbaa !{!2, !2, i64 0}
  %scoped = load ptr addrspace(10), ptr addrspace(10) %a, !alias.scope !{!4, !7}
  %mixed = load ptr addrspace(10), ptr addrspace(10) %a, !alias.scope !{!4, !5}
  %argument = load ptr addrspace(10), ptr addrspace(11) %arg
  call void @mark(i32 0)
  call void (...) @use(ptr addrspace(10) %a, ptr addrspace(10) %mutable, ptr addrspace(10) %invariant, ptr addrspace(10) %immutable, ptr addrspace(10) %owner, ptr addrspace(10) %scoped, ptr addrspace(10) %mixed, ptr addrspace(10) %argument)
  ret void
}

; CHECK-LABEL: GC roots of lifetimes:
; CHECK-NEXT: root %type, permanent
; CHECK-NEXT: root %cast, permanent
; CHECK-NEXT: root %constgv, permanent
; CHECK-NEXT: root %stable, permanent
; CHECK-NEXT: root %chained, permanent
; CHECK-NEXT: root %task, external
; CHECK-NEXT: root %field, external
; CHECK-NEXT: root %variable, in slot
; CHECK-NEXT: root %raw, in slot
; V10-NEXT:   root %argument, external
; V12-NEXT:   root %argument, external
; V13-NEXT:   root %argument, in slot
; V14-NEXT:   root %argument, in slot
define void @lifetimes(ptr addrspace(10) %x, ptr readonly %p, i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %x)
  %address = load ptr, ptr @fixed
  %cast = addrspacecast ptr %address to ptr addrspace(10)
  %constgv = load ptr addrspace(10), ptr @marked
  %stable = load ptr addrspace(10), ptr @plain, !invariant.load !{}
  %either = select i1 %c, ptr %address, ptr inttoptr (i64 16 to ptr)
  %chained = load ptr addrspace(10), ptr %either, !invariant.load !{}
  %task = load ptr addrspace(10), ptr %stack, !invariant.load !{}
  %field = load ptr addrspace(10), ptr addrspace(10) %x, !invariant.load !{}
  %variable = load ptr addrspace(10), ptr @plain
  %raw = addrspacecast ptr %p to ptr addrspace(10)
  %argument = load ptr addrspace(10), ptr %p
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %type, ptr addrspace(10) %cast, ptr addrspace(10) %constgv, ptr addrspace(10) %stable, ptr addrspace(10) %chained, ptr addrspace(10) %task, ptr addrspace(10) %field, ptr addrspace(10) %variable, ptr addrspace(10) %raw, ptr addrspace(10) %argument)
  ret void
}

; The chain passes through %b, which is dead. Then its head dies too.
; CHECK-LABEL: GC roots of chain:
; CHECK:      holds { %a } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %c } at  call void @mark(i32 1)
define ptr addrspace(10) @chain() {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = load ptr addrspace(10), ptr addrspace(10) %a, !invariant.load !{}
  %c = load ptr addrspace(10), ptr addrspace(10) %b, !invariant.load !{}
  call void @mark(i32 0)
  call void (...) @use(ptr addrspace(10) %a)
  call void @mark(i32 1)
  ret ptr addrspace(10) %c
}

; CHECK-LABEL: GC roots of select:
; CHECK:      holds { %b %a } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %s %b } at  call void @mark(i32 1)
define ptr addrspace(10) @select(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %s = select i1 %c, ptr addrspace(10) %a, ptr addrspace(10) %b
  call void @mark(i32 0)
  call void (...) @use(ptr addrspace(10) %a)
  call void @mark(i32 1)
  call void (...) @use(ptr addrspace(10) %b)
  ret ptr addrspace(10) %s
}

; CHECK-LABEL: GC roots of loops:
; CHECK-DAG: root %constant, permanent
; CHECK-DAG: root %walk, kept by %a{{$}}
; CHECK-DAG: root %previous, in slot
; CHECK-DAG: root %swapped, in slot
define void @loops() {
entry:
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  br label %loop
loop:
  %constant = phi ptr addrspace(10) [ null, %entry ], [ %constant, %loop ]
  %walk = phi ptr addrspace(10) [ %a, %entry ], [ %next, %loop ]
  %previous = phi ptr addrspace(10) [ %a, %entry ], [ %new, %loop ]
  %swapped = phi ptr addrspace(10) [ %a, %entry ], [ %previous, %loop ]
  %next = load ptr addrspace(10), ptr addrspace(10) %walk, !invariant.load !{}
  %new = call ptr addrspace(10) @make()
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %a, ptr addrspace(10) %constant, ptr addrspace(10) %walk, ptr addrspace(10) %previous, ptr addrspace(10) %swapped)
  br label %loop
}

!0 = !{!"jtbaa"}
!1 = !{!"jtbaa_immut", !0, i64 0}
!2 = !{!"jtbaa_memoryown", !0, i64 0}
!3 = !{!"jnoalias"}
!4 = !{!"jnoalias_immutdata", !3}
!5 = !{!"jnoalias_mutdata", !3}
!6 = !{!"other"}
!7 = !{!"scope", !6}
