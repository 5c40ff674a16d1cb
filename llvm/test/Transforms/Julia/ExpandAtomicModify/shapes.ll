; RUN: opt -S -passes='jl-expand-atomic-modify<julia=1.13>' %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,%if llvm-22 %{SAT%} %else %{NOSAT%}

declare { i32, i32 } @julia.atomicmodify.any(ptr, ptr, i8, i8, ...)

define i32 @add(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_add(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
; CHECK-NEXT: add i32 %1, %v
; CHECK-NEXT: ret i32 %1
define i32 @use_add(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @add, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @add_swapped(i32 %x, i32 %y) {
  %z = add i32 %y, %x
  ret i32 %z
}
; CHECK-LABEL: @use_add_swapped(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_add_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @add_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @and(i32 %x, i32 %y) {
  %z = and i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_and(
; CHECK-NEXT: %1 = atomicrmw and ptr %p, i32 %v seq_cst, align 4
; CHECK-NEXT: and i32 %1, %v
; CHECK-NEXT: ret i32 %1
define i32 @use_and(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @and, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @and_swapped(i32 %x, i32 %y) {
  %z = and i32 %y, %x
  ret i32 %z
}
; CHECK-LABEL: @use_and_swapped(
; CHECK-NEXT: %1 = atomicrmw and ptr %p, i32 %v seq_cst, align 4
define i32 @use_and_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @and_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @or(i32 %x, i32 %y) {
  %z = or i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_or(
; CHECK-NEXT: %1 = atomicrmw or ptr %p, i32 %v seq_cst, align 4
; CHECK-NEXT: or i32 %1, %v
; CHECK-NEXT: ret i32 %1
define i32 @use_or(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @or, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @or_swapped(i32 %x, i32 %y) {
  %z = or i32 %y, %x
  ret i32 %z
}
; CHECK-LABEL: @use_or_swapped(
; CHECK-NEXT: %1 = atomicrmw or ptr %p, i32 %v seq_cst, align 4
define i32 @use_or_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @or_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @xor(i32 %x, i32 %y) {
  %z = xor i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_xor(
; CHECK-NEXT: %1 = atomicrmw xor ptr %p, i32 %v seq_cst, align 4
; CHECK-NEXT: xor i32 %1, %v
; CHECK-NEXT: ret i32 %1
define i32 @use_xor(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @xor, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @xor_swapped(i32 %x, i32 %y) {
  %z = xor i32 %y, %x
  ret i32 %z
}
; CHECK-LABEL: @use_xor_swapped(
; CHECK-NEXT: %1 = atomicrmw xor ptr %p, i32 %v seq_cst, align 4
define i32 @use_xor_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @xor_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @sub(i32 %x, i32 %y) {
  %z = sub i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_sub(
; CHECK-NEXT: %1 = atomicrmw sub ptr %p, i32 %v seq_cst, align 4
define i32 @use_sub(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @sub, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @sub_swapped(i32 %x, i32 %y) {
  %z = sub i32 %y, %x
  ret i32 %z
}
; CHECK-LABEL: @use_sub_swapped(
; CHECK-NEXT: load atomic
; CHECK: @sub_swapped(
; CHECK-NEXT: cmpxchg
define i32 @use_sub_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @sub_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @smax(i32 %x, i32 %y) {
  %z = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_smax(
; CHECK-NEXT: %1 = atomicrmw max ptr %p, i32 %v seq_cst, align 4
define i32 @use_smax(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @smax, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @smin(i32 %x, i32 %y) {
  %z = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_smin(
; CHECK-NEXT: %1 = atomicrmw min ptr %p, i32 %v seq_cst, align 4
define i32 @use_smin(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @smin, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @umax(i32 %x, i32 %y) {
  %z = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_umax(
; CHECK-NEXT: %1 = atomicrmw umax ptr %p, i32 %v seq_cst, align 4
define i32 @use_umax(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @umax, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @umin(i32 %x, i32 %y) {
  %z = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_umin(
; CHECK-NEXT: %1 = atomicrmw umin ptr %p, i32 %v seq_cst, align 4
define i32 @use_umin(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @umin, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define float @maxnum(float %x, float %y) {
  %z = call float @llvm.maxnum.f32(float %x, float %y)
  ret float %z
}
; CHECK-LABEL: @use_maxnum(
; CHECK-NEXT: %1 = atomicrmw fmax ptr %p, float %v seq_cst, align 4
define float @use_maxnum(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @maxnum, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define float @minnum(float %x, float %y) {
  %z = call float @llvm.minnum.f32(float %x, float %y)
  ret float %z
}
; CHECK-LABEL: @use_minnum(
; CHECK-NEXT: %1 = atomicrmw fmin ptr %p, float %v seq_cst, align 4
define float @use_minnum(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @minnum, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define float @fadd(float %x, float %y) {
  %z = fadd float %x, %y
  ret float %z
}
; CHECK-LABEL: @use_fadd(
; CHECK-NEXT: %1 = atomicrmw fadd ptr %p, float %v seq_cst, align 4
define float @use_fadd(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @fadd, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define i32 @nand(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %z = xor i32 %a, -1
  ret i32 %z
}
; CHECK-LABEL: @use_nand(
; CHECK-NEXT: %1 = atomicrmw nand ptr %p, i32 %v seq_cst, align 4
define i32 @use_nand(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @nand, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @smax_swapped(i32 %x, i32 %y) {
  %z = call i32 @llvm.smax.i32(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_smax_swapped(
; CHECK-NEXT: %1 = atomicrmw max ptr %p, i32 %v seq_cst, align 4
define i32 @use_smax_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @smax_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @smin_swapped(i32 %x, i32 %y) {
  %z = call i32 @llvm.smin.i32(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_smin_swapped(
; CHECK-NEXT: %1 = atomicrmw min ptr %p, i32 %v seq_cst, align 4
define i32 @use_smin_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @smin_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @umax_swapped(i32 %x, i32 %y) {
  %z = call i32 @llvm.umax.i32(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_umax_swapped(
; CHECK-NEXT: %1 = atomicrmw umax ptr %p, i32 %v seq_cst, align 4
define i32 @use_umax_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @umax_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @umin_swapped(i32 %x, i32 %y) {
  %z = call i32 @llvm.umin.i32(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_umin_swapped(
; CHECK-NEXT: %1 = atomicrmw umin ptr %p, i32 %v seq_cst, align 4
define i32 @use_umin_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @umin_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define float @maxnum_swapped(float %x, float %y) {
  %z = call float @llvm.maxnum.f32(float %y, float %x)
  ret float %z
}
; CHECK-LABEL: @use_maxnum_swapped(
; CHECK-NEXT: %1 = atomicrmw fmax ptr %p, float %v seq_cst, align 4
define float @use_maxnum_swapped(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @maxnum_swapped, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define float @minnum_swapped(float %x, float %y) {
  %z = call float @llvm.minnum.f32(float %y, float %x)
  ret float %z
}
; CHECK-LABEL: @use_minnum_swapped(
; CHECK-NEXT: %1 = atomicrmw fmin ptr %p, float %v seq_cst, align 4
define float @use_minnum_swapped(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @minnum_swapped, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define float @fadd_swapped(float %x, float %y) {
  %z = fadd float %y, %x
  ret float %z
}
; CHECK-LABEL: @use_fadd_swapped(
; CHECK-NEXT: %1 = atomicrmw fadd ptr %p, float %v seq_cst, align 4
define float @use_fadd_swapped(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @fadd_swapped, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define i32 @nand_swapped(i32 %x, i32 %y) {
  %a = and i32 %y, %x
  %z = xor i32 %a, -1
  ret i32 %z
}
; CHECK-LABEL: @use_nand_swapped(
; CHECK-NEXT: %1 = atomicrmw nand ptr %p, i32 %v seq_cst, align 4
define i32 @use_nand_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @nand_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define float @fsub(float %x, float %y) {
  %z = fsub float %x, %y
  ret float %z
}
; CHECK-LABEL: @use_fsub(
; CHECK-NEXT: %1 = atomicrmw fsub ptr %p, float %v seq_cst, align 4
define float @use_fsub(ptr %p, float %v) {
  %r = call { float, float } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @fsub, i8 7, i8 1, float %v)
  %old = extractvalue { float, float } %r, 0
  ret float %old
}

define i32 @usub_sat(i32 %x, i32 %y) {
  %z = call i32 @llvm.usub.sat.i32(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_usub_sat(
; SAT-NEXT: atomicrmw usub_sat
; NOSAT-NEXT: load atomic
define i32 @use_usub_sat(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @usub_sat, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @usub_sat_swapped(i32 %x, i32 %y) {
  %z = call i32 @llvm.usub.sat.i32(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_usub_sat_swapped(
; CHECK-NEXT: load atomic
; CHECK: @usub_sat_swapped(
; CHECK-NEXT: cmpxchg
define i32 @use_usub_sat_swapped(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @usub_sat_swapped, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @same(i32 %x, i32 %y) {
  ret i32 %x
}
; CHECK-LABEL: @use_same(
; CHECK-NEXT: %1 = atomicrmw or ptr %p, i32 0 seq_cst, align 4
define i32 @use_same(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @same, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @other(i32 %x, i32 %y) {
  ret i32 %y
}
; CHECK-LABEL: @use_other(
; CHECK-NEXT: %1 = atomicrmw xchg ptr %p, i32 %v seq_cst, align 4
define i32 @use_other(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @other, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; Constant arguments change the shape.
define i32 @plus_0(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_plus_0(
; CHECK-NEXT: %1 = atomicrmw or ptr %p, i32 0 seq_cst, align 4
define i32 @use_plus_0(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @plus_0, i8 7, i8 1, i32 0)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @and_0(i32 %x, i32 %y) {
  %z = and i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_and_0(
; CHECK-NEXT: %1 = atomicrmw xchg ptr %p, i32 0 seq_cst, align 4
define i32 @use_and_0(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @and_0, i8 7, i8 1, i32 0)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @or_ones(i32 %x, i32 %y) {
  %z = or i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_or_ones(
; CHECK-NEXT: %1 = atomicrmw xchg ptr %p, i32 -1 seq_cst, align 4
define i32 @use_or_ones(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @or_ones, i8 7, i8 1, i32 -1)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @computed(i32 %x, i32 %y) {
  %w = mul i32 %y, %y
  %z = add i32 %x, %w
  ret i32 %z
}
; CHECK-LABEL: @use_computed(
; CHECK-NEXT: [[W:%.*]] = mul
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 [[W]] seq_cst, align 4
define i32 @use_computed(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @computed, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @computed_xchg(i32 %x, i32 %y) {
  %z = mul i32 %y, %y
  ret i32 %z
}
; CHECK-LABEL: @use_computed_xchg(
; CHECK-NEXT: [[W:%.*]] = mul
; CHECK-NEXT: %1 = atomicrmw xchg ptr %p, i32 [[W]] seq_cst, align 4
define i32 @use_computed_xchg(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @computed_xchg, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @mul(i32 %x, i32 %y) {
  %z = mul i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_mul(
; CHECK-NEXT: load atomic
; CHECK: @mul(
; CHECK-NEXT: cmpxchg
define i32 @use_mul(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @mul, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @twice(i32 %x, i32 %y) {
  %z = add i32 %x, %x
  ret i32 %z
}
; CHECK-LABEL: @use_twice(
; CHECK-NEXT: load atomic
; CHECK: @twice(
; CHECK-NEXT: cmpxchg
define i32 @use_twice(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @twice, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_order1(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v monotonic, align 4
define i32 @use_order1(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr %p, ptr @add, i8 1, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_order2(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v monotonic, align 4
define i32 @use_order2(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr %p, ptr @add, i8 2, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_order4(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v acquire, align 4
define i32 @use_order4(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr %p, ptr @add, i8 4, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_order5(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v release, align 4
define i32 @use_order5(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr %p, ptr @add, i8 5, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_order6(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v acq_rel, align 4
define i32 @use_order6(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr %p, ptr @add, i8 6, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}
