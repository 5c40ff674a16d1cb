; Each function meets a fault of the back end. BARE is the back end alone: when
; it no longer matches, the guard can go. The module counts as lowered, so that
; no optimizer changes these shapes.
; RUN: llc %amdgpu -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,GUARD
; RUN: llc %amdgpu -julia-lower=off %s -o - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,BARE,%if llvm-22 %{BARE22%} %else %{BARE19%}
; RUN: llc %amdgpu -verify-machineinstrs -O0 -filetype=obj %s -o /dev/null
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -filetype=obj %s -o /dev/null
; RUN: %if llvm-22 %{ llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --check-prefix=GUARD950 %}
; RUN: %if llvm-22 %{ llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -julia-lower=off %s -o - \
; RUN:   | FileCheck %s --check-prefix=BARE950 %}

; The division in float has a v_trunc_f32, and the exact one has none.

; CHECK-LABEL: divide_24_bits:
; GUARD-NOT: v_trunc_f32
; BARE: v_trunc_f32
define i32 @divide_24_bits(i32 %a, i32 %b) {
  %x = lshr i32 %a, 8
  %y = lshr i32 %b, 8
  %r = udiv i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: remainder_of_i24:
; GUARD-NOT: v_trunc_f32
; BARE: v_trunc_f32
define i24 @remainder_of_i24(i24 %a, i24 %b) {
  %r = urem i24 %a, %b
  ret i24 %r
}

; CHECK-LABEL: divide_least_short:
; GUARD-NOT: v_trunc_f32
; BARE: v_bfe_i32 v0, v0, 0, 16
define i32 @divide_least_short(i16 %a, i16 %b) {
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %r = sdiv i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: divide_least_word:
; GUARD: v_mad_u64_u32
; BARE-NOT: v_mad_u64_u32
; BARE: v_ashrrev_i32_e32 v1, 31, v0
define i64 @divide_least_word(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = sdiv i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: divide_negative_as_unsigned:
; GUARD-NOT: v_trunc_f32
; BARE19: v_trunc_f32
define i32 @divide_negative_as_unsigned(i16 %a, i16 %b) {
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %r = udiv i32 %x, %y
  ret i32 %r
}

; This one is safe, and stays fast.
; CHECK-LABEL: divide_16_bits:
; CHECK-NOT: ASMSTART
; CHECK: v_trunc_f32
define i16 @divide_16_bits(i16 %a, i16 %b) {
  %r = sdiv i16 %a, %b
  ret i16 %r
}

; CHECK-LABEL: masked_factors:
; GUARD-COUNT-2: v_and_b32_e32 v{{[0-9]+}}, 0xffffff
; BARE-NOT: v_and_b32
; CHECK: v_mad_u64_u32
define i64 @masked_factors(i32 %a, i32 %b, i64 %c) {
  %low.a = and i32 %a, 16777215
  %low.b = and i32 %b, 16777215
  %x = zext i32 %low.a to i64
  %y = zext i32 %low.b to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  ret i64 %r
}

; CHECK-LABEL: factors_of_10_bits:
; GUARD-NOT: v_dot4
; BARE: v_dot4
define i32 @factors_of_10_bits(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e) {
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

; CHECK-LABEL: signed_byte:
; GUARD: v_ashrrev_i16
; BARE: v_xor_b32_sdwa {{.*}}sext(v0)
define i32 @signed_byte(i16 %a, i32 %b) {
  %high = ashr i16 %a, 8
  %x = zext i16 %high to i32
  %r = xor i32 %x, %b
  ret i32 %r
}

; Bytes 0 and 2 of the result are copies of a sign.
; CHECK-LABEL: sign_bytes:
; GUARD: {{v_ashrrev_i32|sext}}
; BARE-NOT: {{v_ashrrev_i32|sext}}
; BARE: v_perm_b32
define i32 @sign_bytes(i32 %a, i32 %b) {
  %wide = ashr i32 %a, 24
  %moved = lshr i32 %wide, 16
  %byte0 = and i32 %moved, 255
  %byte2 = and i32 %wide, 16711680
  %others = and i32 %b, -16711936
  %some = or i32 %byte0, %others
  %r = or i32 %some, %byte2
  ret i32 %r
}

; CHECK-LABEL: carry:
; GUARD: {{v_add3?_u32}}
; BARE-NOT: {{v_add3?_u32}}
; CHECK: v_addc_co_u32
define {i32, i1} @carry(i32 %a, i32 %b, i32 %c, i32 %d, ptr addrspace(1) %p) {
  %low = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %word = extractvalue {i32, i1} %low, 0
  store i32 %word, ptr addrspace(1) %p
  %bit = extractvalue {i32, i1} %low, 1
  %in = zext i1 %bit to i32
  %wrapped = add i32 %c, %d
  %high = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %wrapped, i32 %in)
  ret {i32, i1} %high
}

; CHECK-LABEL: difference_from_zero:
; GUARD: v_sub_f32
; BARE: v_mul_f32_e64 v0, -v0, v1
define float @difference_from_zero(float %a, float %b) {
  %d = fsub float 0.0, %a
  %r = fmul float %d, %b
  ret float %r
}

; CHECK-LABEL: rounded_product:
; GUARD: v_mul_f32
; BARE: v_fma_mixlo_f16 v0, v0, v1, 0
define half @rounded_product(float %a, float %b) {
  %p = fmul float %a, %b
  %r = fptrunc float %p to half
  ret half %r
}

; CHECK-LABEL: compared_constant:
; GUARD: v_cndmask_b32_e32 v0, v{{[1-9]}}, v{{[1-9]}}, vcc
; BARE22: v_cndmask_b32_e32 v0, v0, v1, vcc
define float @compared_constant(float %a, float %b) {
  %differs = fcmp one float %a, 1000.0
  %r = select i1 %differs, float %b, float 1000.0
  ret float %r
}

; The table of moved & ~(a ^ b) is 0x90.
; CHECK-LABEL: shared_logic:
; GUARD950-LABEL: shared_logic:
; GUARD950-NOT: bitop3:0x98
; GUARD950: s_setpc_b64
; BARE950-LABEL: shared_logic:
; BARE950: bitop3:0x98
define i32 @shared_logic(i32 %a, i32 %b) {
  %m = xor i32 %a, %b
  %moved = shl i32 %m, 8
  %n = or i32 %moved, %m
  %x = xor i32 %m, -1
  %r = and i32 %n, %x
  ret i32 %r
}

; The pointer may be to another module's stack.
; CHECK-LABEL: atomic_anywhere:
; GUARD: src_private_base
; BARE-NOT: src_private_base
; CHECK: flat_atomic_swap
define i32 @atomic_anywhere(ptr %p) {
  %old = atomicrmw xchg ptr %p, i32 1 monotonic
  ret i32 %old
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"julia.lowered", i32 1}
