; Which operands are lifted, and what an access keeps.
; RUN: opt -S -passes=jl-propagate-addrspaces %s | FileCheck %s

define void @each_kind(ptr %p, ptr addrspace(10) %object) noinline optnone {
; CHECK-LABEL: @each_kind(
; CHECK:      load volatile i32, ptr %p, align 4, !custom
; CHECK-NEXT: store atomic ptr addrspace(10) %t, ptr %p release, align 8
; CHECK-NEXT: cmpxchg weak ptr %p, ptr addrspace(10) %t, ptr addrspace(10) %t seq_cst monotonic
; CHECK-NEXT: atomicrmw xchg ptr %p, ptr addrspace(10) %t acquire
; CHECK-NEXT: store ptr addrspace(10) %t, ptr addrspace(10) %object
; CHECK-NEXT: call void @use(ptr addrspace(13) %l)
  %t = addrspacecast ptr %p to ptr addrspace(10)
  %d = addrspacecast ptr addrspace(10) %t to ptr addrspace(11)
  %c = addrspacecast ptr %p to ptr addrspace(12)
  %l = addrspacecast ptr %p to ptr addrspace(13)
  load volatile i32, ptr addrspace(10) %t, align 4, !custom !0
  store atomic ptr addrspace(10) %t, ptr addrspace(11) %d release, align 8
  cmpxchg weak ptr addrspace(12) %c, ptr addrspace(10) %t, ptr addrspace(10) %t seq_cst monotonic
  atomicrmw xchg ptr addrspace(13) %l, ptr addrspace(10) %t acquire
  store ptr addrspace(10) %t, ptr addrspace(10) %object
  call void @use(ptr addrspace(13) %l)
  ret void
}

define void @intrinsics(ptr %p, ptr addrspace(1) %g, ptr addrspace(11) %field) {
; CHECK-LABEL: @intrinsics(
; CHECK:      tail call fastcc void @llvm.memset.p0.i64(ptr noundef align 8 %p, i8 1, i64 16, i1 true) #{{[0-9]+}} [ "tag"(ptr addrspace(11) %a) ], !custom
; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr %p, i8 1, i32 16, i1 false)
; CHECK-NEXT: call void @llvm.memset.inline.p0.i64(ptr %p, i8 1, i64 16, i1 false)
; CHECK-NEXT: call void @llvm.memcpy.p0.p11.i64(ptr %p, ptr addrspace(11) %field,
; CHECK-NEXT: call void @llvm.memcpy.inline.p11.p1.i64(ptr addrspace(11) %field, ptr addrspace(1) %g,
; CHECK-NEXT: call void @llvm.memmove.p1.p0.i64(ptr addrspace(1) %g, ptr %p,
; CHECK-NEXT: call void @llvm.memmove.p11.p11.i64(ptr addrspace(11) %field, ptr addrspace(11) %field,
  %a = addrspacecast ptr %p to ptr addrspace(11)
  %b = addrspacecast ptr addrspace(1) %g to ptr addrspace(11)
  tail call fastcc void @llvm.memset.p11.i64(ptr addrspace(11) noundef align 8 %a, i8 1, i64 16, i1 true) cold [ "tag"(ptr addrspace(11) %a) ], !custom !0
  call void @llvm.memset.p11.i32(ptr addrspace(11) %a, i8 1, i32 16, i1 false)
  call void @llvm.memset.inline.p11.i64(ptr addrspace(11) %a, i8 1, i64 16, i1 false)
  call void @llvm.memcpy.p11.p11.i64(ptr addrspace(11) %a, ptr addrspace(11) %field, i64 8, i1 false)
  call void @llvm.memcpy.inline.p11.p11.i64(ptr addrspace(11) %field, ptr addrspace(11) %b, i64 8, i1 false)
  call void @llvm.memmove.p11.p11.i64(ptr addrspace(11) %b, ptr addrspace(11) %a, i64 8, i1 false)
  call void @llvm.memmove.p11.p11.i64(ptr addrspace(11) %field, ptr addrspace(11) %field, i64 8, i1 false)
  ret void
}

declare void @use(ptr addrspace(13))
; CHECK: declare void @llvm.memset.p11.i32(

!0 = !{}
