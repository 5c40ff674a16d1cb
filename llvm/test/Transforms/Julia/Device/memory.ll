; What keeps a kernel out of slow memory, and its accesses wide.
; RUN: llc %nvptx %s -o - | FileCheck %s
; RUN: opt %nvptx -passes=julia-device %s | llc %nvptx -julia-lower=off | FileCheck %s --check-prefix=UNGUARDED
; RUN: llc %nvptx %s -o /dev/null -pass-remarks-missed=jl-device-peephole 2>&1 | FileCheck %s --check-prefix=REMARK

; CHECK-LABEL: .entry short_copy(
; CHECK-COUNT-8: ld.global.v2.{{[bu]}}64
; CHECK-COUNT-8: st.global.v2.{{[bu]}}64
define ptx_kernel void @short_copy(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) align 16 %to, ptr addrspace(1) align 16 %from, i64 128, i1 false)
  ret void
}

; The size limits the pieces too.
; CHECK-LABEL: .entry long_copy(
; CHECK-NOT: .{{[bu]}}8
; CHECK: ld.global.{{[bu]}}32
; CHECK: st.global.{{[bu]}}32
; CHECK-NOT: ld.global
define ptx_kernel void @long_copy(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 8 %to, ptr addrspace(1) align 8 %from, i64 1028, i1 false)
  ret void
}

; The unroller by itself finds this loop too large.
; CHECK-LABEL: .entry tile(
; CHECK-NOT: .local
; CHECK: ret;
define ptx_kernel void @tile(ptr addrspace(1) %p) {
entry:
  %tile = alloca [256 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %tile, i8 0, i64 256, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %other = sub i64 63, %i
  %from = getelementptr inbounds float, ptr %tile, i64 %other
  %to = getelementptr inbounds float, ptr %tile, i64 %i
  %old = load float, ptr %from, align 1
  %a = load volatile float, ptr addrspace(1) %p
  %b = load volatile float, ptr addrspace(1) %p
  %c = load volatile float, ptr addrspace(1) %p
  %ab = fdiv float %a, %b
  %abc = fdiv float %ab, %c
  %new = fdiv float %abc, %old
  store volatile float %new, ptr addrspace(1) %p
  store float %new, ptr %to, align 1
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A slot that has to stay is aligned.
; CHECK-LABEL: .entry table(
; CHECK: st.local.{{[bfu]}}32
; CHECK: ld.local.{{[bfu]}}32
define ptx_kernel void @table(ptr addrspace(1) %p, i64 %i, i64 %j, i32 %x) {
  %table = alloca [256 x i8], align 1
  %to = getelementptr inbounds i32, ptr %table, i64 %i
  store i32 %x, ptr %to, align 1
  %from = getelementptr inbounds i32, ptr %table, i64 %j
  %v = load i32, ptr %from, align 1
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; REMARK: an access of 8 bytes has the alignment 1, and is made in pieces
; REMARK-NOT: an access
define ptx_kernel void @unaligned(ptr addrspace(1) %p, double %x) {
  store double %x, ptr addrspace(1) %p, align 1
  ret void
}

; CHECK-LABEL: .entry chosen(
; CHECK-NOT: local
; CHECK: ret;
define ptx_kernel void @chosen(ptr addrspace(1) %out, i64 %i, ptr byval([48 x i64]) align 8 %t, ptr byval([48 x i64]) align 8 %u) {
  %slot = alloca [48 x i64]
  %odd = trunc i64 %i to i1
  br i1 %odd, label %first, label %second
first:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %t, i64 384, i1 false)
  br label %read
second:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %u, i64 384, i1 false)
  br label %read
read:
  %element = getelementptr inbounds i64, ptr %slot, i64 %i
  %x = load i64, ptr %element
  store i64 %x, ptr addrspace(1) %out
  ret void
}

; This is all(t) for a tuple of four.
; CHECK-LABEL: .entry iterated(
; CHECK-NOT: local
; CHECK: ret;
define ptx_kernel void @iterated(ptr addrspace(1) %out, i32 %bytes) {
top:
  %slot = alloca [4 x i8], align 4
  store i32 %bytes, ptr %slot
  %first = trunc i32 %bytes to i1
  br label %loop
loop:
  %holds = phi i1 [ %first, %top ], [ %next.holds, %latch ]
  %i = phi i64 [ 1, %top ], [ %next.i, %latch ]
  br i1 %holds, label %iterate, label %end
iterate:
  %done = icmp ugt i64 %i, 3
  br i1 %done, label %latch, label %read
read:
  %element = getelementptr i8, ptr %slot, i64 %i
  %byte = load i8, ptr %element
  %bit = trunc i8 %byte to i1
  %more = add nuw nsw i64 %i, 1
  br label %latch
latch:
  %next.holds = phi i1 [ undef, %iterate ], [ %bit, %read ]
  %next.i = phi i64 [ undef, %iterate ], [ %more, %read ]
  br i1 %done, label %end, label %loop
end:
  %all = phi i8 [ 0, %loop ], [ 1, %latch ]
  store i8 %all, ptr addrspace(1) %out
  ret void
}

; A back end alone drops the ordering, and so gets fences.
; UNGUARDED-LABEL: .entry ordered(
; UNGUARDED: membar.sys
; UNGUARDED: atom.{{.*}}add.u32
; UNGUARDED: membar.sys
; CHECK-LABEL: .entry ordered(
; CHECK-NOT: {{fence|membar}}
; CHECK: atom.acq_rel.sys.global.add.u32
; CHECK-NOT: {{fence|membar}}
; CHECK: atom.release.cta.shared.max.s32
; CHECK-NOT: {{fence|membar}}
; CHECK: atom.global.add.f32
; CHECK-NEXT: ret;
define ptx_kernel void @ordered(ptr addrspace(1) %p, ptr addrspace(3) %s, float %x) {
  %a = atomicrmw add ptr addrspace(1) %p, i32 1 acq_rel
  %b = atomicrmw max ptr addrspace(3) %s, i32 %a syncscope("block") release
  %c = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("device") monotonic, !julia.may_flush !{}
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
