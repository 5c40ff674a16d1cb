; RUN: opt -S -passes='jl-expand-atomic-modify<julia=1.15>' %s | FileCheck %s

@g = global i32 0
declare { i32, i32 } @julia.atomicmodify.any(ptr, ptr, i8, i8, ...)
declare void @throw() noreturn
declare i32 @external(i32, i32)

define i32 @add(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_add(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_add(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @add, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @wrap1(i32 %x, i32 %y) {
  %z = call i32 @add(i32 %y, i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_wrap1(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_wrap1(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @wrap1, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @wrap2(i32 %x, i32 %y) {
  %z = call i32 @wrap1(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_wrap2(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_wrap2(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @wrap2, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @wrap3(i32 %x, i32 %y) {
  %z = call i32 @wrap2(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_wrap3(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_wrap3(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @wrap3, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @wrap4(i32 %x, i32 %y) {
  %z = call i32 @wrap3(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_wrap4(
; CHECK-NEXT: load atomic
; CHECK: call i32 @add(i32 %v, i32 %loaded)
; CHECK-NEXT: cmpxchg
define i32 @use_wrap4(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @wrap4, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @apply(i32 %x, ptr %f, i32 %y) {
  %z = call i32 %f(i32 %x, i32 %y)
  ret i32 %z
}
; CHECK-LABEL: @use_apply(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_apply(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @apply, i8 7, i8 1, ptr @add, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @unknown(i32 %x, ptr %f) {
  %z = call i32 %f(i32 %x)
  ret i32 %z
}
; CHECK-LABEL: @use_unknown(
; CHECK-NEXT: load atomic
; CHECK: call i32 %p(i32 %loaded)
define i32 @use_unknown(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @unknown, i8 7, i8 1, ptr %p)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; CHECK-LABEL: @use_external(
; CHECK-NEXT: load atomic
; CHECK: @external(
; CHECK-NEXT: cmpxchg
define i32 @use_external(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @external, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define weak i32 @weak(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_weak(
; CHECK-NEXT: load atomic
; CHECK: @weak(
; CHECK-NEXT: cmpxchg
define i32 @use_weak(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @weak, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; The inliner refuses this.
define i32 @other_gc(i32 %x, i32 %y) gc "a" {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_other_gc(
; CHECK-NEXT: load atomic
; CHECK: @other_gc(
; CHECK-NEXT: cmpxchg
define i32 @use_other_gc(ptr %p, i32 %v) gc "b" {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @other_gc, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @loads(i32 %x, i32 %y) {
  %w = load i32, ptr @g
  %z = add i32 %x, %w
  ret i32 %z
}
; CHECK-LABEL: @use_loads(
; CHECK-NEXT: load atomic
; CHECK: @loads(
; CHECK-NEXT: cmpxchg
define i32 @use_loads(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @loads, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @stores(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  store i32 0, ptr @g
  ret i32 %z
}
; CHECK-LABEL: @use_stores(
; CHECK-NEXT: load atomic
; CHECK: @stores(
; CHECK-NEXT: cmpxchg
define i32 @use_stores(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @stores, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @loads_nosync(i32 %x, i32 %y) nosync {
  %w = load i32, ptr @g
  %z = add i32 %x, %w
  ret i32 %z
}
; CHECK-LABEL: @use_loads_nosync(
; CHECK-NEXT: load i32
; CHECK-NEXT: atomicrmw add
define i32 @use_loads_nosync(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @loads_nosync, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @stores_nosync(i32 %x, i32 %y) nosync {
  %z = add i32 %x, %y
  store i32 0, ptr @g
  ret i32 %z
}
; CHECK-LABEL: @use_stores_nosync(
; CHECK-NEXT: %1 = atomicrmw add ptr %p, i32 %v seq_cst, align 4
define i32 @use_stores_nosync(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @stores_nosync, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @two_returns(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  br i1 poison, label %a, label %b
a:
  ret i32 %z
b:
  ret i32 0
}
; CHECK-LABEL: @use_two_returns(
; CHECK-NEXT: load atomic
; CHECK: @two_returns(
; CHECK-NEXT: cmpxchg
define i32 @use_two_returns(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @two_returns, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

define i32 @blocks(i32 %x, i32 %y) {
  %c = icmp eq i32 %y, 0
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %w = phi i32 [ 1, %0 ], [ 2, %a ]
  %z = call i32 @wrap3(i32 %x, i32 %w)
  ret i32 %z
}
; CHECK-LABEL: @use_blocks(
; CHECK: [[W:%.*]] = phi i32
; CHECK-NEXT: load atomic
; CHECK: call i32 @add(i32 [[W]], i32 %loaded)
; CHECK-NEXT: cmpxchg
define i32 @use_blocks(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @blocks, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; An atomicrmw would run on every turn.
define i32 @in_cycle(i32 %x, i32 %y) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %j, %loop ]
  %z = add i32 %x, %i
  %j = add i32 %i, 1
  %c = icmp eq i32 %j, %y
  br i1 %c, label %done, label %loop
done:
  ret i32 %z
}
; CHECK-LABEL: @use_in_cycle(
; CHECK-NEXT: load atomic
; CHECK: @in_cycle(
; CHECK-NEXT: cmpxchg
define i32 @use_in_cycle(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @in_cycle, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; Nothing is stored if the operation throws.
define i32 @throws(i32 %x, i32 %y) nosync {
  %z = add i32 %x, %y
  %c = icmp eq i32 %y, 0
  br i1 %c, label %fail, label %done
fail:
  call void @throw()
  unreachable
done:
  ret i32 %z
}
; CHECK-LABEL: @use_throws(
; CHECK-NEXT: icmp eq
; CHECK: call void @throw()
; CHECK: atomicrmw add
define i32 @use_throws(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @throws, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}

; The call must not outlive its stack memory.
define i32 @scratch(i32 %x, i32 %y) {
  %m = alloca i32
  %z = call i32 @external(i32 %x, ptr %m)
  ret i32 %z
}
; CHECK-LABEL: @use_scratch(
; CHECK-NEXT: load atomic
; CHECK: @scratch(
; CHECK-NEXT: cmpxchg
define i32 @use_scratch(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @scratch, i8 7, i8 1, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}
