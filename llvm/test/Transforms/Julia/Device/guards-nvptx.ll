; The guards whose effect no computed value shows. BARE is the back end alone.
; RUN: llc %nvptx %s -o - | FileCheck %s --check-prefixes=CHECK,GUARD
; RUN: llc %nvptx -O0 %s -o - | FileCheck %s --check-prefixes=CHECK,GUARD
; RUN: llc %nvptx -julia-lower=off %s -o - | FileCheck %s --check-prefixes=CHECK,BARE

; CHECK-LABEL: .entry system_scope(
; GUARD: atom.sys.global.add.u32
; GUARD: atom{{.*}}.sys.global.cas.b32
; GUARD: atom.sys.global.add.f64
; GUARD: atom.sys.global.add.noftz.f16
; GUARD: atom{{.*}}.sys.global.cas.b32
; BARE: atom.global.add.u32
; BARE: atom.global.add.f64
; BARE: atom.global.or.b32
define ptx_kernel void @system_scope(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  cmpxchg ptr addrspace(1) %p, i32 1, i32 2 monotonic monotonic
  atomicrmw fadd ptr addrspace(1) %p, double 1.0 monotonic
  atomicrmw fadd ptr addrspace(1) %p, half 1.0 monotonic
  atomicrmw or ptr addrspace(1) %p, i8 1 monotonic
  ret void
}

; These need nothing.
; CHECK-LABEL: .entry narrow_scope(
; CHECK-NOT: {{isspacep|bra|\.sys}}
; CHECK: atom{{(.global)?}}.add.u32
; CHECK-NOT: {{isspacep|bra|\.sys}}
; CHECK: atom.shared.add.f32
; CHECK-NOT: {{isspacep|bra|\.sys}}
; CHECK: atom{{(.global)?}}.add.f32
define ptx_kernel void @narrow_scope(ptr %p, ptr addrspace(3) %s, float %x) {
  atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
  atomicrmw fadd ptr addrspace(3) %s, float %x monotonic
  atomicrmw fadd ptr %p, float 1.0 syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: .entry sign_seen(
; GUARD-NOT: {{neg|abs}}.f
; GUARD: xor.b32
; GUARD-NOT: {{neg|abs}}.f
; GUARD: and.b64
; GUARD-NOT: {{neg|abs}}.f
; BARE: neg.f32
; BARE: abs.f64
define ptx_kernel void @sign_seen(ptr addrspace(1) %p, float %x, double %y) {
  %n = fneg float %x
  store volatile float %n, ptr addrspace(1) %p
  %a = call double @llvm.fabs.f64(double %y)
  store volatile double %a, ptr addrspace(1) %p
  %c = call double @llvm.copysign.f64(double %y, double -1.0)
  store volatile double %c, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: .entry sign_unseen(
; CHECK: abs.f32
; CHECK-NEXT: sqrt.rn.f32
define ptx_kernel void @sign_unseen(ptr addrspace(1) %p, float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = call float @llvm.sqrt.f32(float %a)
  store float %r, ptr addrspace(1) %p
  ret void
}

; One barrier can follow the other.
; CHECK-LABEL: .entry barriers_in_a_row(
; CHECK-NOT: barrier.sync
; CHECK-COUNT-2: bar.sync
define ptx_kernel void @barriers_in_a_row(i1 %c) {
  br i1 %c, label %first, label %second
first:
  call void @llvm.nvvm.barrier0()
  br label %second
second:
  call void @llvm.nvvm.barrier0()
  ret void
}

declare void @llvm.nvvm.barrier0()

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
