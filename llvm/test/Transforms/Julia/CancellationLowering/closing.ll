; DEFINE: %{facts} = task-gcstack=192;task-ptls=208;task-eh=224;task-reset-ctx=264;tls-safepoint=16;reset-ctx-size=224;reset-ctx-align=8;reset-ctx-gcstack=8;reset-ctx-eh=16;reset-ctx-mctx=24;setjmp=ijl_setjmp
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.15;%{facts}>' | FileCheck %s --check-prefixes=CHECK,P64
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.14;%{facts}>' -data-layout=p:32:32 | FileCheck %s --check-prefixes=CHECK,V14

declare i32 @julia.cancellation_point()
declare void @work()
declare void @jl_work()
declare void @ijl_work()
declare i32 @ijl_setjmp(ptr, i32)
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10))
declare void @julia.safepoint(ptr)
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare void @julia.object_write_barrier(ptr addrspace(10), ptr addrspace(10))
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10))
declare void @julia.field_write_barrier.p13(ptr addrspace(10), ptr addrspace(13), ptr addrspace(10))

; CHECK-LABEL: @untagged(
; CHECK: {{^}}cancel_pt_cont:
define void @untagged(ptr "gcstack" %s, ptr %p, ptr addrspace(10) %x, i64 %n) {
  call i32 @julia.cancellation_point()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: store i8
  store i8 0, ptr %p
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: cmpxchg
  cmpxchg ptr %p, i8 0, i8 1 seq_cst seq_cst
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: atomicrmw
  atomicrmw add ptr %p, i8 1 seq_cst
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: load volatile
  load volatile i8, ptr %p
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: @work
  call void @work()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: call void %p
  call void %p()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: asm
  call void asm "", ""()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: @llvm.memset
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: call i8 @jl_work
  call i8 @jl_work()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: ret void
  ret void
}

; CHECK-LABEL: @tagged(
; CHECK: {{^}}cancel_pt_cont:
define void @tagged(ptr "gcstack" %s, ptr %p, ptr addrspace(10) %x, i64 %n) {
  call i32 @julia.cancellation_point()
; CHECK-NEXT: store i8
  store i8 0, ptr %p, !julia.reset_safe !{}
; CHECK-NEXT: cmpxchg
  cmpxchg ptr %p, i8 0, i8 1 seq_cst seq_cst, !julia.reset_safe !{}
; CHECK-NEXT: atomicrmw
  atomicrmw add ptr %p, i8 1 seq_cst, !julia.reset_safe !{}
; CHECK-NEXT: load volatile
  load volatile i8, ptr %p, !julia.reset_safe !{}
; CHECK-NEXT: @work
  call void @work(), !julia.reset_safe !{}
; CHECK-NEXT: call void %p
  call void %p(), !julia.reset_safe !{}
; CHECK-NEXT: asm
  call void asm "", ""(), !julia.reset_safe !{}
; CHECK-NEXT: @llvm.memset
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false), !julia.reset_safe !{}
; CHECK-NEXT: call i8 @jl_work
  call i8 @jl_work(), !julia.reset_safe !{}
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: ret void
  ret void
}

; CHECK-LABEL: @runtime(
; CHECK: {{^}}cancel_pt_cont:
define void @runtime(ptr "gcstack" %s, ptr %p, ptr addrspace(10) %x, i64 %n) {
  call i32 @julia.cancellation_point()
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: @jl_work
  call void @jl_work(), !julia.reset_safe !{}
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: @ijl_work
  call void @ijl_work(), !julia.reset_safe !{}
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: @julia.call
  call ptr addrspace(10) @julia.call(ptr %p, ptr addrspace(10) %x), !julia.reset_safe !{}
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: ret void
  ret void
}

; CHECK-LABEL: @exempt(
; CHECK: {{^}}cancel_pt_cont:
define void @exempt(ptr "gcstack" %s, ptr %p, ptr addrspace(10) %x, i64 %n) {
  call i32 @julia.cancellation_point()
; CHECK-NEXT: alloca
  %local = alloca i8
; CHECK-NEXT: @llvm.lifetime.start
  call void @llvm.lifetime.start.p0(i64 1, ptr %local)
; CHECK-NEXT: @llvm.lifetime.end
  call void @llvm.lifetime.end.p0(i64 1, ptr %local)
; CHECK-NEXT: load i8
  load i8, ptr %p
; CHECK-NEXT: fence acquire
  fence acquire
; CHECK-NEXT: @llvm.assume
  call void @llvm.assume(i1 true)
; CHECK-NEXT: @llvm.expect
  call i64 @llvm.expect.i64(i64 %n, i64 0)
; CHECK-NEXT: @llvm.prefetch
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 1)
; CHECK-NEXT: @ijl_setjmp
  call i32 @ijl_setjmp(ptr %p, i32 0)
; CHECK-NEXT: @julia.safepoint
  call void @julia.safepoint(ptr %p)
; CHECK-NEXT: @julia.pointer_from_objref
  call ptr @julia.pointer_from_objref(ptr addrspace(10) %x)
; CHECK-NEXT: @julia.gc_loaded
  call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %p)
; V14-NEXT: store atomic volatile ptr null
; V14-NEXT: fence
; CHECK-NEXT: @llvm.fma
  call float @llvm.fma.f32(float 0.0, float 0.0, float 0.0)
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: ret void
  ret void
}

; CHECK-LABEL: @region_aware(
; CHECK: {{^}}cancel_pt_cont:
define void @region_aware(ptr "gcstack" %s, ptr %p, ptr addrspace(10) %x, i64 %n) {
  call i32 @julia.cancellation_point()
; CHECK-NEXT: @julia.gc_alloc_obj{{.*}}!julia.reset_region
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %p, i64 8, ptr addrspace(10) %x)
; CHECK-NEXT: @julia.object_write_barrier{{.*}}!julia.reset_region
  call void @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %x)
; CHECK-NEXT: .p11{{.*}}!julia.reset_region
  call void @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) null, ptr addrspace(10) %x)
; CHECK-NEXT: .p13{{.*}}!julia.reset_region
  call void @julia.field_write_barrier.p13(ptr addrspace(10) %x, ptr addrspace(13) null, ptr addrspace(10) %x)
; CHECK-NEXT: i64 2008{{.*}}!julia.reset_region
  call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 2008, ptr addrspace(10) %x, i64 1, i1 true)
; P64-NEXT: store atomic volatile ptr null
; P64-NEXT: fence
; CHECK-NEXT: i64 2009
  call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 2009, ptr addrspace(10) %x, i64 1, i1 true)
; P64-NEXT: store atomic volatile ptr null
; P64-NEXT: fence
; CHECK-NEXT: i64 2012
  call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 2012, ptr addrspace(10) %x, i64 1, i1 true)
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: i64 2013
  call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 2013, ptr addrspace(10) %x, i64 1, i1 true), !julia.reset_safe !{}
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: i64 %n
  call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 %n, ptr addrspace(10) %x, i64 1, i1 true)
; CHECK-NEXT: @julia.gc_alloc_obj({{.*}} %x){{$}}
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %p, i64 8, ptr addrspace(10) %x)
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: ret void
  ret void
}

; CHECK-LABEL: @tail_calls(
; CHECK:      {{^}}unsafe:
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: musttail call
; CHECK:      {{^}}tagged:
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: musttail call
; CHECK:      {{^}}exempt:
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: musttail call
define void @tail_calls(ptr "gcstack" %s) {
  %r = call i32 @julia.cancellation_point()
  switch i32 %r, label %unsafe [i32 1, label %tagged i32 2, label %exempt]
unsafe:
  musttail call void @tail_calls(ptr %s)
  ret void
tagged:
  musttail call void @tail_calls(ptr %s), !julia.reset_safe !{}
  ret void
exempt:
  musttail call void @julia.safepoint(ptr %s)
  ret void
}

; CHECK-LABEL: @inherits(
; CHECK:      %eh_field_ptr =
; CHECK-NEXT: store i8 0
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: call void @work()
; CHECK-NEXT: ret void
define void @inherits(ptr "gcstack" %s) "julia.ipo_reset_safe" {
  store i8 0, ptr %s
  call void @work()
  ret void
}

; CHECK-LABEL: @inherits_nothing_unsafe(
; CHECK-NEXT: @julia.gc_alloc_obj{{.*}}!julia.reset_region
; CHECK-NEXT: ret void
define void @inherits_nothing_unsafe(ptr "gcstack" %s) "julia.ipo_reset_safe" {
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %s, i64 8, ptr addrspace(10) null)
  ret void
}

; CHECK-LABEL: @inherits_without_stack(
; CHECK-NEXT: call void @work()
define void @inherits_without_stack() "julia.ipo_reset_safe" {
  call void @work()
  ret void
}

; CHECK-LABEL: @inherits_with_point(
; CHECK:      %eh_field_ptr =
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: store i8 0
define void @inherits_with_point(ptr "gcstack" %s) "julia.ipo_reset_safe" {
  store i8 0, ptr %s
  call i32 @julia.cancellation_point()
  ret void
}
