; RUN: opt -passes='jl-alloc-opt<julia=1.12>' -S %s -pass-remarks=alloc-opt \
; RUN:   -pass-remarks-missed='alloc-opt|escape-analysis' 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

; The remark for each kind of user says what became of the object.

; REMARK: GC allocation removed
define void @unused(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 0, ptr addrspace(10) @tag)
  ret void
}

; REMARK-NEXT: GC allocation removed
define void @largest(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 1048575, ptr addrspace(10) @tag)
  ret void
}

; REMARK-NEXT: Unknown call, marking escape ( call void (...) @use(ptr addrspace(10) %o))
; REMARK-NEXT: GC allocation escaped
define void @argument(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void (...) @use(ptr addrspace(10) %o)
  ret void
}

; REMARK-NEXT: Unknown call
; REMARK-NEXT: GC allocation escaped
define void @other_bundle(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void @work() [ "other"(ptr addrspace(10) %o) ]
  ret void
}

; REMARK-NEXT: Unknown call
; REMARK-NEXT: GC allocation escaped
define void @other_barrier_family(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %o)
  ret void
}

; REMARK-NEXT: Object address is stored somewhere, marking escape ( store
; REMARK-NEXT: GC allocation escaped
define void @stored(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store ptr addrspace(10) %o, ptr addrspace(10) %x
  ret void
}

; REMARK-NEXT: Object address is cmpxchg/rmw-ed somewhere
; REMARK-NEXT: GC allocation escaped
define void @exchanged(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  atomicrmw xchg ptr addrspace(10) %x, ptr addrspace(10) %o monotonic
  ret void
}

; REMARK-NEXT: Object address is cmpxchg/rmw-ed somewhere
; REMARK-NEXT: GC allocation escaped
define void @expected(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  cmpxchg ptr addrspace(10) %x, ptr addrspace(10) %o, ptr addrspace(10) null monotonic monotonic
  ret void
}

; REMARK-NEXT: Unknown instruction, marking escape
; REMARK-NEXT: GC allocation escaped
define void @compared(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  icmp eq ptr addrspace(10) %o, %x
  ret void
}

; REMARK-NEXT: GC allocation has error or was returned
define ptr addrspace(10) @returned(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  ret ptr addrspace(10) %o
}

; REMARK-NEXT: GC allocation has error or was returned
define void @thrown(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void (...) @use(ptr addrspace(10) %o)
  unreachable
}

; REMARK-NEXT: GC allocation has volatile accesses
define void @volatile_store(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store volatile i64 0, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation has volatile accesses
define void @volatile_memset(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void @llvm.memset.p10.i64(ptr addrspace(10) %o, i8 0, i64 8, i1 true)
  ret void
}

; REMARK-NEXT: GC allocation removed
define void @only_written(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  store ptr addrspace(10) %x, ptr addrspace(10) %p
  call void @llvm.memset.p10.i64(ptr addrspace(10) %o, i8 0, i64 %i, i1 false)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %o, ptr addrspace(10) %x)
  ret void
}

; REMARK-NEXT: GC allocation removed
define void @preserved_bits(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store i64 1, ptr addrspace(10) %o
  call void @work() [ "jl_roots"(ptr addrspace(10) %o) ]
  ret void
}

; REMARK-NEXT: GC allocation split on stack
define void @preserved_ref(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  call void @work() [ "jl_roots"(ptr addrspace(10) %o) ]
  ret void
}

; REMARK-NEXT: GC allocation has unusual object reference
define void @ref_as_integer(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  load i64, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation has unusual object reference
define void @ref_in_aggregate(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  load { i64, ptr addrspace(10) }, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation has unusual object reference
define void @stray_vector(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  load <2 x ptr addrspace(10)>, ptr addrspace(10) %p
  ret void
}

; REMARK-NEXT: GC allocation split on stack
define void @empty_access(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  load {}, ptr addrspace(10) %o
  load ptr addrspace(10), ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @negative_offset(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 -8
  load i64, ptr addrspace(10) %p
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @variable_memset(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call void @llvm.memset.p10.i64(ptr addrspace(10) %o, i8 0, i64 %i, i1 false)
  load i64, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @scalable(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  load <vscale x 1 x i8>, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @stray_refs(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  load ptr addrspace(10), ptr addrspace(10) %p
  ret void
}

; REMARK-NEXT: GC allocation could not be split
define void @stray_refs_and_bits(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr inbounds i8, ptr addrspace(10) %o, i64 %i
  load ptr addrspace(10), ptr addrspace(10) %p
  store i64 0, ptr addrspace(10) %o
  ret void
}

; REMARK-NEXT: GC allocation could not be split
define void @refs_and_address(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  store ptr addrspace(10) %x, ptr addrspace(10) %o
  call ptr @julia.pointer_from_objref(ptr addrspace(10) %o)
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @owner(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %o, ptr @work)
  load i8, ptr addrspace(13) %d
  ret void
}

; REMARK-NEXT: GC allocation moved to stack
define void @data(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = addrspacecast ptr addrspace(10) %o to ptr
  %d = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %p)
  store i8 0, ptr addrspace(13) %d
  ret void
}

; REMARK-NEXT: GC allocation is used by an intrinsic that cannot take stack memory
define void @masked_pointer(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  call ptr addrspace(10) @llvm.ptrmask.p10.i64(ptr addrspace(10) %o, i64 -16)
  ret void
}

; REMARK-NEXT: GC allocation is used by an intrinsic that cannot take stack memory
define void @scattered_refs(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %p = getelementptr ptr addrspace(10), ptr addrspace(10) %o, <2 x i64> <i64 0, i64 1>
  %v = insertelement <2 x ptr addrspace(10)> zeroinitializer, ptr addrspace(10) %x, i32 0
  call void @llvm.masked.scatter.v2p10.v2p10(<2 x ptr addrspace(10)> %v, <2 x ptr addrspace(10)> %p, i32 8, <2 x i1> <i1 true, i1 true>)
  ret void
}

declare void @llvm.masked.scatter.v2p10.v2p10(<2 x ptr addrspace(10)>, <2 x ptr addrspace(10)>, i32, <2 x i1>)

; CHECK-LABEL: define {{.*}} @typeof_of_kept(
; CHECK-NEXT: %o = call
; CHECK-NEXT: call void (...) @use(ptr addrspace(10) @tag, ptr addrspace(10) %o)
; REMARK-NEXT: GC allocation has error
define void @typeof_of_kept(ptr addrspace(10) %x, i64 %i) {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) @tag)
  %t = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %o)
  call void (...) @use(ptr addrspace(10) %t, ptr addrspace(10) %o)
  unreachable
}

; REMARK-NEXT: removed typeof call for GC allocation
; REMARK-NOT: remark

; CHECK-LABEL: define {{.*}} @no_candidates(
; CHECK-COUNT-2: @julia.gc_alloc_obj
define void @no_candidates(i64 %n) {
  %large = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 1048576, ptr addrspace(10) @tag)
  %variable = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 %n, ptr addrspace(10) @tag)
  ret void
}

; CHECK-LABEL: define {{.*}} @not_optimized(
; CHECK-NEXT: @julia.gc_alloc_obj
define void @not_optimized() noinline optnone {
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) @tag)
  ret void
}

@tag = external addrspace(10) global i8

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(10))
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @work()
declare void @use(...)
