; What the back end alone does not compile, or compiles to invalid machine code.
; The module counts as lowered, so that no optimizer changes these shapes.
; RUN: split-file %s %t
; RUN: cat %t/loops.ll %t/ballot.ll %t/shared.ll %t/dot.ll %t/marker.ll \
; RUN:   | llc %amdgpu -verify-machineinstrs | FileCheck %s
; RUN: cat %t/ballot.ll %t/marker.ll | llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -o /dev/null

; DEFINE: %{bare} = llc %amdgpu -julia-lower=off -verify-machineinstrs -disable-symbolication -o /dev/null
; RUN: not --crash %{bare} %t/loops.ll 2>&1 | FileCheck %s --check-prefix=LOOPS
; RUN: not --crash %{bare} %t/ballot.ll 2>&1 | FileCheck %s --check-prefix=BALLOT
; RUN: not %{bare} %t/shared.ll 2>&1 | FileCheck %s --check-prefix=SHARED
; LOOPS: SCC not found to be live out
; BALLOT: Cannot select
; SHARED: unsupported initializer for address space

;--- loops.ll
; for k in 1:n, j in k:n
; CHECK-LABEL: triangle:
; CHECK: s_and_b64 vcc, exec, vcc
; CHECK-NEXT: ; kill: def $vcc
define amdgpu_kernel void @triangle(ptr addrspace(1) %p, i64 %rows, i64 %n) {
top:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %p, i32 %thread
  br label %outer
outer:
  %k = phi i64 [ 1, %top ], [ %k.next, %latch ]
  %empty = icmp sgt i64 %k, %n
  %before = add i64 %k, -1
  %last = select i1 %empty, i64 %before, i64 %n
  br i1 %empty, label %latch, label %inner
inner:
  %j = phi i64 [ %k, %outer ], [ %j.next, %inner ]
  %partial = phi float [ 0.0, %outer ], [ %sum, %inner ]
  %offset = mul i64 %j, %rows
  %from = getelementptr float, ptr addrspace(1) %own, i64 %offset
  %x = load float, ptr addrspace(1) %from
  %sum = fadd float %partial, %x
  %j.next = add i64 %j, 1
  %inner.done = icmp eq i64 %j, %last
  br i1 %inner.done, label %latch, label %inner
latch:
  %total = phi float [ 0.0, %outer ], [ %sum, %inner ]
  %place = mul i64 %before, %rows
  %to = getelementptr float, ptr addrspace(1) %own, i64 %place
  store float %total, ptr addrspace(1) %to
  %k.next = add i64 %k, 1
  %done = icmp eq i64 %k, %n
  br i1 %done, label %end, label %outer
end:
  ret void
}

;--- ballot.ll
; CHECK-LABEL: ballot:
; CHECK: v_cmp_eq_u32
; CHECK: v_mov_b32_e32 v{{[0-9]+}}, {{vcc_lo|s2}}
define amdgpu_kernel void @ballot(ptr addrspace(1) %p) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 %first)
  store i32 %lanes, ptr addrspace(1) %p
  ret void
}

;--- shared.ll
; CHECK-LABEL: zeroed:
; CHECK: .amdhsa_group_segment_fixed_size 256
@tile = addrspace(3) global [64 x i32] zeroinitializer
define amdgpu_kernel void @zeroed(i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 1, ptr addrspace(3) %p
  ret void
}

;--- dot.ll
; A module that asks for a dot product gets that one, and no other.
; CHECK-LABEL: dot:
; CHECK: v_dot4_u32_u8
; CHECK-NOT: v_dot4
define i32 @dot(i32 %a, i32 %b, i32 %c, i32 %d) {
  %e = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %c, i1 false)
  %w = and i32 %a, 1023
  %x = and i32 %b, 1023
  %y = and i32 %c, 1023
  %z = and i32 %d, 1023
  %p = mul i32 %w, %x
  %q = mul i32 %y, %z
  %s = add i32 %q, %e
  %r = add i32 %p, %s
  ret i32 %r
}

;--- marker.ll
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"julia.lowered", i32 1}
