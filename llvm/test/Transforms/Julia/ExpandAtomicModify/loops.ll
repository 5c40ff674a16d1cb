; RUN: opt -S -passes='jl-expand-atomic-modify<julia=1.14>' %s | FileCheck %s
; RUN: opt -S -passes='jl-expand-atomic-modify<julia=1.12>' %s | FileCheck %s --check-prefix=V12

; V12-NOT: cmpxchg

declare { i32, i32 } @julia.atomicmodify.i32.p11(ptr addrspace(11), ptr, i8, i8, ...)
declare { double, double } @julia.atomicmodify.f64(ptr, ptr, i8, i8, ...)
declare { ptr, ptr } @julia.atomicmodify.ptr(ptr, ptr, i8, i8, ...)
declare fastcc i32 @step(i32, i32)
declare double @scale(double)
declare ptr @advance(ptr)

; CHECK-LABEL: @integer(
; CHECK-NEXT: entry:
; CHECK-NEXT: %0 = load atomic i32, ptr addrspace(11) %p unordered, align 8, !pcsections !{{[0-9]+}}, !mmra !{{[0-9]+$}}
; CHECK-NEXT: br label %atomicrmw.start, !pcsections !{{[0-9]+$}}
; CHECK:      {{^}}atomicrmw.start:
; CHECK-NEXT: %loaded = phi i32 [ %0, %entry ], [ %newloaded, %atomicrmw.start ], !pcsections !{{[0-9]+$}}
; CHECK-NEXT: %1 = call fastcc i32 @step(i32 %loaded, i32 %v) [ "jl_roots"(i32 %v) ], !pcsections
; CHECK-NEXT: %2 = cmpxchg ptr addrspace(11) %p, i32 %loaded, i32 %1 syncscope("singlethread") acq_rel monotonic, align 8, {{.*}}!note
; CHECK-NEXT: %success = extractvalue { i32, i1 } %2, 1
; CHECK-NEXT: %newloaded = extractvalue { i32, i1 } %2, 0
; CHECK-NEXT: br i1 %success, label %atomicrmw.end, label %atomicrmw.start
; CHECK:      {{^}}atomicrmw.end:
; CHECK-NEXT: %3 = insertvalue { i32, i32 } undef, i32 %newloaded, 0
; CHECK-NEXT: %4 = insertvalue { i32, i32 } %3, i32 %1, 1
; CHECK-NEXT: ret { i32, i32 } %4
define { i32, i32 } @integer(ptr addrspace(11) %p, i32 %v) {
entry:
  %r = call { i32, i32 } (ptr addrspace(11), ptr, i8, i8, ...) @julia.atomicmodify.i32.p11(ptr addrspace(11) align 8 %p, ptr @step, i8 6, i8 0, i32 %v) [ "jl_roots"(i32 %v) ], !pcsections !{!"s"}, !mmra !{!"a", !"b"}, !note !{}, !prof !{!"branch_weights", i32 1}
  ret { i32, i32 } %r
}

; CHECK-LABEL: @two_calls(
; CHECK:      {{^}}atomicrmw.start:
; CHECK-NEXT: %loaded = phi double [ %1, %0 ], [ %6, %atomicrmw.start ]
; CHECK-NEXT: %2 = call double @scale(double %loaded) #[[STRICT:[0-9]+]]
; CHECK-NEXT: %3 = bitcast double %2 to i64
; CHECK-NEXT: %4 = bitcast double %loaded to i64
; CHECK-NEXT: %5 = cmpxchg ptr %p, i64 %4, i64 %3 monotonic monotonic, align 8
; CHECK:      %6 = bitcast i64 %newloaded to double
; CHECK:      {{^}}atomicrmw.end:
; CHECK-NEXT: store double %6, ptr %p
; CHECK-NEXT: load atomic ptr, ptr %p unordered
; CHECK:      [[NEW:%[0-9]+]] = call ptr @advance(ptr [[OLD:%loaded[0-9]+]])
; CHECK-NEXT: cmpxchg ptr %p, ptr [[OLD]], ptr [[NEW]] release monotonic
; CHECK:      ret ptr [[NEW]]
define ptr @two_calls(ptr %p) strictfp {
  %a = call { double, double } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.f64(ptr align 8 %p, ptr @scale, i8 1, i8 1)
  %old = extractvalue { double, double } %a, 0
  store double %old, ptr %p
  %b = call { ptr, ptr } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.ptr(ptr align 8 %p, ptr @advance, i8 5, i8 1)
  %new = extractvalue { ptr, ptr } %b, 1
  ret ptr %new
}

define ptr @second(ptr %x, ptr %y) {
  ret ptr %y
}

; CHECK-LABEL: @unreachable_cycle(
; CHECK: atomicrmw xchg ptr %p, ptr poison seq_cst, align 8, !note
define void @unreachable_cycle(ptr %p) {
  ret void
dead:
  %r = call { ptr, ptr } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.ptr(ptr %p, ptr @second, i8 7, i8 1, ptr %new), !note !{}
  %new = extractvalue { ptr, ptr } %r, 1
  br label %dead
}

; CHECK-LABEL: @not_optimized(
; CHECK-NEXT: @julia.atomicmodify.ptr
define void @not_optimized(ptr %p) noinline optnone {
  call { ptr, ptr } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.ptr(ptr align 8 %p, ptr @advance, i8 7, i8 1)
  ret void
}

; CHECK: attributes #[[STRICT]] = { strictfp }
