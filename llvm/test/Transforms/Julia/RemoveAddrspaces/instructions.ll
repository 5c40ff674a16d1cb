; RUN: opt -S -passes=jl-remove-addrspaces %s -o %t.once
; RUN: FileCheck %s --check-prefixes=CHECK,JULIA --implicit-check-not='{{addrspace\(1[0-3]\)|\.bad}}' < %t.once
; RUN: opt -S -passes=jl-remove-addrspaces,jl-remove-addrspaces %s | diff %t.once -
; RUN: opt -S -passes=jl-remove-all-addrspaces %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not='addrspace('

; CHECK: target datalayout = "A5-ni:10:11:12:13"
target datalayout = "A5-ni:10:11:12:13"

; CHECK-DAG: %0 = type { ptr }
; CHECK-DAG: %packed = type <{ i8, ptr }>
; CHECK-DAG: %outer = type { [2 x %packed], { ptr, %0 }, %plain }
; CHECK-DAG: %plain = type { i64 }
; CHECK-DAG: %opaque = type opaque
%0 = type { ptr addrspace(13) }
%packed = type <{ i8, ptr addrspace(10) }>
%outer = type { [2 x %packed], { ptr addrspace(11), %0 }, %plain }
%plain = type { i64 }
%opaque = type opaque

@handle = external global %opaque

define ptr addrspace(12) @casts(ptr %p, ptr addrspace(1) %global, ptr addrspace(3) %shared) noinline optnone {
; JULIA-LABEL: define ptr @casts(ptr %p, ptr addrspace(1) %global, ptr addrspace(3) %shared)
; ALL-LABEL:   define ptr @casts(ptr %p, ptr %global, ptr %shared)
; CHECK-NEXT: top:
; JULIA-NEXT: %slot = alloca %outer, align 16, addrspace(5)
; ALL-NEXT:   %slot = alloca %outer, align 16{{$}}
; JULIA-NEXT: %g = addrspacecast ptr addrspace(1) %global to ptr
; CHECK-NEXT: %same = bitcast ptr %p to ptr
; CHECK-NEXT: %field = getelementptr inbounds %outer, ptr %same, i64 0, i32 1
; JULIA-NEXT: store volatile ptr %g, ptr %field, align 8, !custom
; ALL-NEXT:   store volatile ptr %global, ptr %field, align 8, !custom
; CHECK-NEXT: ret ptr %p
top:
  %slot = alloca %outer, align 16, addrspace(5)
  %g = addrspacecast ptr addrspace(1) %global to ptr addrspace(10)
  %t = addrspacecast ptr %p to ptr addrspace(10)
  %d = addrspacecast ptr addrspace(10) %t to ptr addrspace(11)
  %same = bitcast ptr addrspace(11) %d to ptr addrspace(11)
  %field = getelementptr inbounds %outer, ptr addrspace(11) %same, i64 0, i32 1
  store volatile ptr addrspace(10) %g, ptr addrspace(11) %field, align 8, !custom !{}
  %c = addrspacecast ptr addrspace(11) %d to ptr addrspace(12)
  ret ptr addrspace(12) %c
}

define <vscale x 2 x ptr addrspace(11)> @vectors(<vscale x 2 x ptr addrspace(10)> %v, ptr %out) {
; CHECK-LABEL: define <vscale x 2 x ptr> @vectors(<vscale x 2 x ptr> %v, ptr %out)
; CHECK-NEXT: store <2 x ptr> <ptr null, ptr undef>, ptr %out
; CHECK-NEXT: store %packed zeroinitializer, ptr %out
; CHECK-NEXT: ret <vscale x 2 x ptr> %v
  store <2 x ptr addrspace(10)> <ptr addrspace(10) null, ptr addrspace(10) undef>, ptr %out
  store %packed zeroinitializer, ptr %out
  %d = addrspacecast <vscale x 2 x ptr addrspace(10)> %v to <vscale x 2 x ptr addrspace(11)>
  ret <vscale x 2 x ptr addrspace(11)> %d
}

; A chain of casts against the order of the blocks, and a cycle of them.
define ptr addrspace(11) @order(ptr %p) {
; CHECK-LABEL: @order(
; CHECK: ret ptr %p
; CHECK: ret ptr poison
  br label %first
second:
  %b = addrspacecast ptr addrspace(10) %a to ptr addrspace(11)
  ret ptr addrspace(11) %b
first:
  %a = addrspacecast ptr %p to ptr addrspace(10)
  br label %second
dead:
  %x = addrspacecast ptr addrspace(11) %y to ptr addrspace(10)
  %y = addrspacecast ptr addrspace(10) %x to ptr addrspace(11)
  ret ptr addrspace(11) %y
}

; CHECK: declare void @attributes(ptr sret(%packed), ptr byval(%packed), ptr byref({ ptr }), ptr inalloca(%outer))
; CHECK: declare void @prepared(ptr preallocated(%packed))
; CHECK: declare swiftcc noundef ptr @variadic(ptr readonly, ...) [[ATTRS:#[0-9]+]]
; CHECK: declare void @julia.field_write_barrier.p11(ptr, ptr, ptr, ...)
declare void @attributes(ptr sret(%packed), ptr byval(%packed), ptr byref({ ptr addrspace(10) }), ptr inalloca(%outer))
declare void @prepared(ptr preallocated(%packed))
declare swiftcc noundef ptr addrspace(10) @variadic(ptr addrspace(10) readonly, ...) "kept"
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)
declare token @llvm.julia.gc_preserve_begin(ptr addrspace(10), ...)

define void @calls(ptr %p, ptr addrspace(10) %t) personality ptr @variadic {
; CHECK-LABEL: define void @calls(ptr %p, ptr %t) personality ptr @variadic
; CHECK-NEXT: call void @attributes(ptr sret(%packed) %p, ptr byval(%packed) %p, ptr byref({ ptr }) %p, ptr inalloca(%outer) %p)
; CHECK-NEXT: %r = call ptr asm sideeffect "nop", "=r,*m"(ptr elementtype(%packed) %t)
; CHECK-NEXT: call void inttoptr (i64 64 to ptr)(ptr %r) [ "jl_roots"(ptr null) ]
; CHECK-NEXT: call token (ptr, ...) @llvm.julia.gc_preserve_begin(ptr %t)
; CHECK-NEXT: invoke swiftcc ptr (ptr, ...) @variadic(ptr %t, ptr poison)
; CHECK:      landingpad { ptr, i32 }
; CHECK-NEXT: catch ptr null
  call void @attributes(ptr sret(%packed) %p, ptr byval(%packed) %p, ptr byref({ ptr addrspace(10) }) %p, ptr inalloca(%outer) %p)
  %r = call ptr addrspace(10) asm sideeffect "nop", "=r,*m"(ptr addrspace(10) elementtype(%packed) %t)
  call void inttoptr (i64 64 to ptr)(ptr addrspace(10) %r) [ "jl_roots"(ptr addrspace(10) null) ]
  call token (ptr addrspace(10), ...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %t)
  invoke swiftcc ptr addrspace(10) (ptr addrspace(10), ...) @variadic(ptr addrspace(10) %t, ptr addrspace(11) poison) to label %done unwind label %pad
pad:
  landingpad { ptr addrspace(10), i32 } catch ptr addrspace(10) null
  br label %done
done:
  ret void
}

declare void @llvm.memcpy.p11.p0.i64(ptr addrspace(11), ptr, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p11.p13.i64(ptr addrspace(11), ptr addrspace(13), i64, i1)
declare void @llvm.memmove.p13.p11.i64(ptr addrspace(13), ptr addrspace(11), i64, i1)

; CHECK-NOT: declare void @llvm.mem
; CHECK:     declare void @llvm.memcpy.p0.p0.i64(
; CHECK-NOT: declare
define void @intrinsics(ptr %p, ptr addrspace(11) %d, ptr addrspace(13) %l) {
; CHECK:      define void @intrinsics(
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr %p,
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i64(ptr %d, ptr %l,
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i64(ptr %l, ptr %d,
  call void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) align 8 %d, ptr %p, i64 8, i1 false)
  call void @llvm.memmove.p11.p13.i64(ptr addrspace(11) %d, ptr addrspace(13) %l, i64 8, i1 false)
  call void @llvm.memmove.p13.p11.i64(ptr addrspace(13) %l, ptr addrspace(11) %d, i64 8, i1 false)
  ret void
}
; CHECK:     declare void @llvm.memmove.p0.p0.i64(
; CHECK-NOT: declare
; CHECK:     attributes [[ATTRS]] = { "kept" }
