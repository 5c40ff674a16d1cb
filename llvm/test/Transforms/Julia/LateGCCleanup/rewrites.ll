; RUN: opt -passes='jl-late-gc-cleanup<julia=1.12>' -S %s | FileCheck %s --check-prefixes=CHECK,V12
; RUN: opt -passes='jl-late-gc-cleanup<julia=1.14>' -S %s | FileCheck %s --check-prefixes=CHECK,V14

target datalayout = "e-i64:64-A5-ni:10:11:12:13"

declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @julia.gcroot_flush()
declare ptr @julia.pointer_from_objref(ptr addrspace(11))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare nonnull ptr addrspace(10) @julia.call(ptr noundef, ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.call2(ptr, ptr addrspace(10), ptr addrspace(10) nonnull, ...)
declare ptr addrspace(10) @julia.call3(ptr, ptr addrspace(11), ...)
declare ptr @julia.get_pgcstack()
declare fastcc ptr addrspace(10) @callee(i32)

; CHECK-LABEL: @immutability(
; CHECK-NEXT: load i64, ptr addrspace(11) %p, align 8{{$}}
; CHECK-NEXT: load i64, ptr addrspace(1) %q, align 8, !tbaa [[CONST:![0-9]+]], !invariant.load
; CHECK-NEXT: load i64, ptr addrspace(11) %p, align 8, !tbaa [[LEN:![0-9]+]]
; CHECK-NEXT: load i64, ptr addrspace(11) %p, align 8, !tbaa [[OWN:![0-9]+]]
define void @immutability(ptr addrspace(11) %p, ptr addrspace(1) %q) {
  %a = load i64, ptr addrspace(11) %p, !invariant.load !{}
  %b = load i64, ptr addrspace(1) %q, !tbaa !{!1, !1, i64 0, i64 1}, !invariant.load !{}
  %c = load i64, ptr addrspace(11) %p, !tbaa !{!3, !3, i64 0, i64 1}
  %d = load i64, ptr addrspace(11) %p, !tbaa !{!4, !4, i64 0, i64 1}
  ret void
}

; CHECK-LABEL: @markers(
; CHECK-NEXT: %raw = addrspacecast ptr addrspace(11) null to ptr
; CHECK-NEXT: %data = addrspacecast ptr %raw to ptr addrspace(13)
; CHECK-NEXT: %pair = insertvalue { i8, i8 } zeroinitializer, i8 1, 0
; CHECK-NEXT: ret void
define void @markers(ptr addrspace(10) %x) "thunk" {
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(11) null)
  %data = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %raw)
  call void @julia.gcroot_flush()
  call void @llvm.julia.gc_preserve_end(token %token)
  %pair = insertvalue { i8, i8 } poison, i8 1, 0
  ret void
}

; CHECK-LABEL: @generic(
; CHECK-NEXT: %jlcallframe = alloca ptr addrspace(10), i32 2, align 8, addrspace(5)
; CHECK-NEXT: %a = tail call nonnull ptr addrspace(10) %target(ptr addrspace(10) noundef %f, ptr null, i32 0) [ "other"(i32 1) ]
; CHECK-NEXT: %1 = getelementptr inbounds ptr addrspace(10), ptr addrspace(5) %jlcallframe, i32 0
; CHECK-NEXT: store ptr addrspace(10) %a, ptr addrspace(5) %1, align 8
; CHECK-NEXT: %2 = addrspacecast ptr addrspace(5) %jlcallframe to ptr
; CHECK-NEXT: %b = call ptr addrspace(10) %target(ptr addrspace(10) %f, ptr %2, i32 1, ptr addrspace(10) %extra)
; CHECK:      %4 = getelementptr inbounds ptr addrspace(10), ptr addrspace(5) %jlcallframe, i32 1
; CHECK-NEXT: store ptr addrspace(10) %b, ptr addrspace(5) %4, align 8
; CHECK:      %c = call ptr addrspace(10) %target(ptr addrspace(11) %g, ptr %5, i32 2)
define void @generic(ptr %target, ptr addrspace(10) %f, ptr addrspace(11) %g, ptr addrspace(10) %extra) {
  %a = tail call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %target, ptr addrspace(10) nonnull %f) [ "jl_roots"(), "other"(i32 1) ]
  %b = call ptr addrspace(10) (ptr, ptr addrspace(10), ptr addrspace(10), ...) @julia.call2(ptr %target, ptr addrspace(10) %extra, ptr addrspace(10) %f, ptr addrspace(10) %a)
  %c = call ptr addrspace(10) (ptr, ptr addrspace(11), ...) @julia.call3(ptr %target, ptr addrspace(11) %g, ptr addrspace(10) %a, ptr addrspace(10) %b)
  ret void
}

; CHECK-LABEL: @bundles(
; CHECK-NEXT: %a = tail call fastcc nonnull ptr addrspace(10) @callee(i32 signext 1) [ "other"() ], !note
; CHECK-NEXT: %b = call fastcc ptr addrspace(10) @callee(i32 2){{$}}
; CHECK-NEXT: %1 = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)
; CHECK-NEXT: %2 = getelementptr inbounds i8, ptr addrspace(11) %1, i64 8
; CHECK-NEXT: %3 = load ptr, ptr addrspace(11) %2, align 8
; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr align 8 %3, i8 0, i32 %n, i1 false)
; CHECK-NEXT: %c = call fastcc ptr addrspace(10) @callee(i32 3){{$}}
; CHECK-NEXT: ret void
define void @bundles(ptr addrspace(10) %x, i32 %n) {
  %a = tail call fastcc nonnull ptr addrspace(10) @callee(i32 signext 1) [ "jl_roots"(ptr addrspace(10) %x), "other"() ], !note !{}
  %b = call fastcc ptr addrspace(10) @callee(i32 2) [ "julia.gc_alloc_zeroinit_indirect"(i64 8, i32 %n) ]
  %c = call fastcc ptr addrspace(10) @callee(i32 3) [ "julia.gc_alloc_zeroinit_indirect"(i64 8, i64 0) ]
  ret void
}

; CHECK-NOT: ijl_gc_small_alloc
; CHECK: [[CONST]] = !{!{{[0-9]+}}, !{{[0-9]+}}, i64 0}
; CHECK: [[LEN]] = !{!{{[0-9]+}}, !{{[0-9]+}}, i64 0}
; V12:   [[OWN]] = !{!{{[0-9]+}}, !{{[0-9]+}}, i64 0, i64 1}
; V14:   [[OWN]] = !{!{{[0-9]+}}, !{{[0-9]+}}, i64 0}
!0 = !{!"jtbaa"}
!1 = !{!"jtbaa_const", !0, i64 0}
!2 = !{!"jtbaa_memory", !0, i64 0}
!3 = !{!"jtbaa_memorylen", !2, i64 0}
!4 = !{!"jtbaa_memoryown", !2, i64 0}
