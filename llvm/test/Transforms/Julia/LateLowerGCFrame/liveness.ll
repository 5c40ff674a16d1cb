; Which instructions use a root, and how far that keeps it live.
; RUN: opt -julia-version=1.12 -passes='print<jl-gc-roots>,jl-late-lower-gc-frame' -disable-output %s 2>&1 | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @rooting(ptr addrspace(12))
declare void @mark(i32)

; CHECK-LABEL: GC roots of uses:
; CHECK: holds { %returned %copied %stored } at  call void @mark(i32 1)
define ptr addrspace(10) @uses(ptr %p) {
  %stack = call ptr @julia.get_pgcstack()
  %returned = call ptr addrspace(10) @make()
  %compared = call ptr addrspace(10) @make()
  %copied = call ptr addrspace(10) @make()
  %stored = call ptr addrspace(10) @make()
  %bundled = call ptr addrspace(10) @make()
  call void @mark(i32 0) [ "jl_roots"(ptr addrspace(10) %bundled) ]
  call void @mark(i32 1)
  %same = icmp eq ptr addrspace(10) %compared, %bundled
  store ptr addrspace(10) %stored, ptr %p
  call void @llvm.memcpy.p0.p10.i64(ptr %p, ptr addrspace(10) %copied, i64 8, i1 false)
  ret ptr addrspace(10) %returned
}

; CHECK-LABEL: GC roots of bundle:
; CHECK: holds { %a } at  call void @mark(i32 0)
define void @bundle() {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  call void @mark(i32 0) [ "jl_roots"(ptr addrspace(10) %a) ]
  ret void
}

; An input of a phi is live only on its own edge.
; CHECK-LABEL: GC roots of edges:
; CHECK:      holds { %a } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %b } at  call void @mark(i32 1)
; CHECK-NEXT: holds { %p } at  call void @mark(i32 2)
define ptr addrspace(10) @edges(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  br i1 %c, label %left, label %right
left:
  call void @mark(i32 0)
  br label %join
right:
  call void @mark(i32 1)
  br label %join
join:
  %p = phi ptr addrspace(10) [ %a, %left ], [ %b, %right ]
  call void @mark(i32 2)
  ret ptr addrspace(10) %p
}

; The use of %a is two back edges away from the inner body.
; CHECK-LABEL: GC roots of nest:
; CHECK:      holds { %a %b } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %a } at  call void @mark(i32 1)
; CHECK-NEXT: holds { } at  call void @mark(i32 2)
define void @nest(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  br label %outer
outer:
  %b = call ptr addrspace(10) @make()
  call void (...) @use(ptr addrspace(10) %a)
  br i1 %c, label %inner, label %exit
inner:
  call void (...) @use(ptr addrspace(10) %b)
  br i1 %c, label %body, label %latch
body:
  call void @mark(i32 0)
  br label %inner
latch:
  call void @mark(i32 1)
  br label %outer
exit:
  call void @mark(i32 2)
  ret void
}

; CHECK-LABEL: GC roots of irreducible:
; CHECK:      holds { %b %a } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %b %a } at  call void @mark(i32 1)
define void @irreducible(ptr %target) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  indirectbr ptr %target, [label %left, label %right, label %left]
left:
  call void (...) @use(ptr addrspace(10) %a)
  call void @mark(i32 0)
  br label %right
right:
  call void (...) @use(ptr addrspace(10) %b)
  call void @mark(i32 1)
  br label %left
}

; Nothing is live out of an unreachable block, and its cycles keep nothing.
; CHECK-LABEL: GC roots of dead:
; CHECK: holds { %s } at  call void @mark(i32 0)
define void @dead(i1 %c, ptr %p) {
  %stack = call ptr @julia.get_pgcstack()
  %slot = alloca { ptr addrspace(10), i8 }
  %a = call ptr addrspace(10) @make()
  ret void
first:
  %g = getelementptr inbounds i8, ptr addrspace(11) %g, i64 1
  %s = select i1 %c, ptr addrspace(10) %s, ptr addrspace(10) %a
  %d = select i1 %c, ptr addrspace(11) %d, ptr addrspace(11) %g
  %v = insertvalue { ptr addrspace(10), i8 } %v, i8 0, 1
  %q = getelementptr inbounds i8, ptr %q, i64 1
  %l = load ptr addrspace(10), ptr %q, !invariant.load !{}
  store { ptr addrspace(10), i8 } %v, ptr %slot
  call void @mark(i32 0)
  call void (...) @use(ptr addrspace(10) %s, ptr addrspace(11) %g)
  br label %second
second:
  call void (...) @use(ptr addrspace(10) %a)
  br label %first
}

; CHECK-LABEL: GC roots of callee_rooted:
; CHECK:      holds { } at  call void @rooting(
; CHECK-NEXT: holds { %a } at  call void @mark(i32 0)
define ptr addrspace(10) @callee_rooted() {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %arg = addrspacecast ptr addrspace(10) %a to ptr addrspace(12)
  call void @rooting(ptr addrspace(12) %arg)
  call void @mark(i32 0)
  ret ptr addrspace(10) %a
}

; CHECK-LABEL: GC roots of preserves:
; CHECK:      holds { %a %b } at  call void @rooting(
; CHECK-NEXT: holds { %a %b } at  call void @mark(i32 0)
; CHECK-NEXT: holds { %a %b } at  call void @mark(i32 1)
; CHECK-NEXT: holds { %a %b } at  call void @mark(i32 2)
define void @preserves(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %endless = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %b)
  %outer = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %a)
  %inner = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %a)
  %arg = addrspacecast ptr addrspace(10) %a to ptr addrspace(12)
  call void @rooting(ptr addrspace(12) %arg)
  call void @llvm.julia.gc_preserve_end(token %inner)
  call void @mark(i32 0)
  br i1 %c, label %ends, label %join
ends:
  call void @llvm.julia.gc_preserve_end(token %outer)
  call void @mark(i32 1)
  br label %join
join:
  call void @mark(i32 2)
  ret void
}

declare void @reads() memory(read)
declare void @arguments(ptr) memory(argmem: readwrite)
declare void @marked() "julia.safepoint" memory(none)
declare void @twice() returns_twice memory(none)
declare i32 @memcmp(ptr, ptr, i64)
declare void @jl_lock_value(ptr)
declare void @ijl_pop_handler_noexcept(ptr, i32)
declare void @julia.gcroot_flush()
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @julia.write_barrier(ptr addrspace(10), ...)

; CHECK-LABEL: GC roots of safepoints:
; CHECK-NEXT: holds { } at  call void @marked()
; CHECK-NEXT: holds { } at  call void @twice()
; CHECK-NEXT: holds { } at  call void %f()
; CHECK-NEXT: holds { } at  call void asm
; CHECK-NEXT: holds { } at  call void @julia.gcroot_flush()
; CHECK-NEXT: holds { } at  call void {{.*}}@julia.object_write_barrier(
; CHECK-NEXT: holds { } at  call void @reads() [ "gc-transition"() ]
; CHECK-NEXT: no frame
define void @safepoints(ptr %f) {
  %stack = call ptr @julia.get_pgcstack()
  call void @reads()
  call void @reads() [ "other"() ]
  call void @arguments(ptr %f)
  call void %f() memory(read)
  call i32 @memcmp(ptr %f, ptr %f, i64 1)
  call void @jl_lock_value(ptr %f)
  call void @ijl_pop_handler_noexcept(ptr %f, i32 1)
  call void @llvm.trap()
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) null)
  call void @marked()
  call void @twice()
  call void %f()
  call void asm "", ""()
  call void @julia.gcroot_flush()
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) null)
  call void @reads() [ "gc-transition"() ]
  ret void
}

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"julia.runtime.task-gcstack", i64 152}
!1 = !{i32 1, !"julia.runtime.task-ptls", i64 168}
!2 = !{i32 1, !"julia.runtime.tls-safepoint", i64 16}
!3 = !{i32 1, !"julia.runtime.tls-gc-state", i64 25}
