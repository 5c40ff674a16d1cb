; Following references through interior pointers, aggregates and vectors.
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.12>' -S %s | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare { i8, [2 x <2 x ptr addrspace(10)>] } @nested()
declare <4 x ptr addrspace(10)> @four()
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare <2 x ptr addrspace(13)> @llvm.masked.load.v2p13.p11(ptr addrspace(11), i32, <2 x i1>, <2 x ptr addrspace(13)>)
declare <2 x ptr addrspace(10)> @llvm.masked.load.v2p10.p11(ptr addrspace(11), i32, <2 x i1>, <2 x ptr addrspace(10)>)

; CHECK-LABEL: @component(
; CHECK:      new_gc_frame(i32 1)
; CHECK:      %gc_slot_addr_0 = call
; CHECK-NEXT: %1 = extractvalue { i8, [2 x <2 x ptr addrspace(10)>] } %all, 1, 1
; CHECK-NEXT: %2 = extractelement <2 x ptr addrspace(10)> %1, i32 0
; CHECK-NEXT: store ptr addrspace(10) %2, ptr %gc_slot_addr_0
define ptr addrspace(10) @component() {
  %stack = call ptr @julia.get_pgcstack()
  %all = call { i8, [2 x <2 x ptr addrspace(10)>] } @nested()
  call void @safepoint()
  %pair = extractvalue { i8, [2 x <2 x ptr addrspace(10)>] } %all, 1, 1
  %swapped = shufflevector <2 x ptr addrspace(10)> poison, <2 x ptr addrspace(10)> %pair, <2 x i32> <i32 poison, i32 2>
  %one = extractelement <2 x ptr addrspace(10)> %swapped, i32 1
  %first = insertvalue [2 x ptr addrspace(10)] poison, ptr addrspace(10) %one, 1
  %second = insertvalue [2 x ptr addrspace(10)] %first, ptr addrspace(10) null, 0
  %frozen = freeze [2 x ptr addrspace(10)] %second
  %result = extractvalue [2 x ptr addrspace(10)] %frozen, 1
  ret ptr addrspace(10) %result
}

; CHECK-LABEL: @subvector(
; CHECK: new_gc_frame(i32 1)
; CHECK: extractelement <4 x ptr addrspace(10)> %all, i32 3
define ptr addrspace(10) @subvector() {
  %stack = call ptr @julia.get_pgcstack()
  %all = call <4 x ptr addrspace(10)> @four()
  call void @safepoint()
  %high = call <2 x ptr addrspace(10)> @llvm.vector.extract.v2p10.v4p10(<4 x ptr addrspace(10)> %all, i64 2)
  %low = call <4 x ptr addrspace(10)> @llvm.vector.insert.v4p10.v2p10(<4 x ptr addrspace(10)> %all, <2 x ptr addrspace(10)> %high, i64 0)
  %one = extractelement <4 x ptr addrspace(10)> %low, i32 1
  ret ptr addrspace(10) %one
}

; CHECK-LABEL: @owners(
; CHECK: new_gc_frame(i32 2)
; CHECK: store ptr addrspace(10) %a,
; CHECK: store ptr addrspace(10) %b,
; CHECK-NEXT: @safepoint()
define void @owners(ptr %data) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %loaded = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %a, ptr %data)
  %pair = load { i64, ptr addrspace(13) }, ptr addrspace(10) %b
  call void @safepoint()
  call void (...) @use(ptr addrspace(13) %loaded, { i64, ptr addrspace(13) } %pair)
  ret void
}

; CHECK-LABEL: @cycle(
; CHECK:      %gclift = phi ptr addrspace(10) [ %arg, %entry ], [ %arg, %entry ], [ %gclift1, %loop ]
; CHECK-NEXT: %p = phi
; CHECK:      %gclift1 = select i1 %c, ptr addrspace(10) %gclift, ptr addrspace(10) null
; CHECK-NEXT: %s = select
define void @cycle(ptr addrspace(10) %arg, i1 %c) {
entry:
  %stack = call ptr @julia.get_pgcstack()
  %start = addrspacecast ptr addrspace(10) %arg to ptr addrspace(11)
  br i1 %c, label %loop, label %loop
loop:
  %p = phi ptr addrspace(11) [ %start, %entry ], [ %start, %entry ], [ %s, %loop ]
  %next = getelementptr i8, ptr addrspace(11) %p, i64 8
  %s = select i1 %c, ptr addrspace(11) %next, ptr addrspace(11) poison
  br label %loop
}

; CHECK-LABEL: @repeated_edge(
; CHECK:      %0 = extractelement <4 x ptr addrspace(10)> %all, i32 2
; CHECK-NEXT: switch
; CHECK:      %gclift = phi ptr addrspace(10) [ %0, %entry ], [ %0, %entry ]
define void @repeated_edge(i8 %n) {
entry:
  %stack = call ptr @julia.get_pgcstack()
  %all = call <4 x ptr addrspace(10)> @four()
  %inner = addrspacecast <4 x ptr addrspace(10)> %all to <4 x ptr addrspace(11)>
  %one = extractelement <4 x ptr addrspace(11)> %inner, i32 2
  switch i8 %n, label %join [ i8 0, label %join ]
join:
  %p = phi ptr addrspace(11) [ %one, %entry ], [ %one, %entry ]
  ret void
}

; With scalar bases, only a vector condition needs a shadow for each lane.
; CHECK-LABEL: @splats(
; CHECK:      [[ALL:%gclift[0-9]*]] = select i1 %c, ptr addrspace(10) %a, ptr addrspace(10) %b
; CHECK-NEXT: %uniform = select
; CHECK-NEXT: [[C0:%.*]] = extractelement <2 x i1> %mask, i32 0
; CHECK-NEXT: select i1 [[C0]], ptr addrspace(10) %a, ptr addrspace(10) %b
; CHECK-NEXT: [[C1:%.*]] = extractelement <2 x i1> %mask, i32 1
; CHECK-NEXT: [[LANE:%.*]] = select i1 [[C1]], ptr addrspace(10) %a, ptr addrspace(10) %b
; CHECK-DAG:  store ptr addrspace(10) [[ALL]],
; CHECK-DAG:  store ptr addrspace(10) [[LANE]],
define void @splats(i1 %c, <2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %a.in = addrspacecast ptr addrspace(10) %a to ptr addrspace(11)
  %b.in = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)
  %as = getelementptr i8, ptr addrspace(11) %a.in, <2 x i64> <i64 0, i64 8>
  %bs = getelementptr i8, ptr addrspace(11) %b.in, <2 x i64> <i64 0, i64 8>
  %uniform = select i1 %c, <2 x ptr addrspace(11)> %as, <2 x ptr addrspace(11)> %bs
  %mixed = select <2 x i1> %mask, <2 x ptr addrspace(11)> %as, <2 x ptr addrspace(11)> %bs
  call void @safepoint()
  %lane = extractelement <2 x ptr addrspace(11)> %mixed, i32 1
  call void (...) @use(<2 x ptr addrspace(11)> %uniform, ptr addrspace(11) %lane)
  ret void
}

; The first scan passes the extraction before it meets its use.
; CHECK-LABEL: @variable_index(
; CHECK:      new_gc_frame(i32 4)
; CHECK:      insertelement <4 x ptr addrspace(10)> poison, ptr addrspace(10) %{{[0-9]+}}, i64 0
; CHECK:      %gclift = extractelement <4 x ptr addrspace(10)> %{{[0-9]+}}, i32 %i
; CHECK-NEXT: %one = extractelement
; CHECK-NEXT: %unused = extractelement
; CHECK:      store ptr addrspace(10) %gclift,
define void @variable_index(i32 %i) {
entry:
  %stack = call ptr @julia.get_pgcstack()
  %all = call <4 x ptr addrspace(10)> @four()
  %inner = addrspacecast <4 x ptr addrspace(10)> %all to <4 x ptr addrspace(11)>
  call void @safepoint()
  %one = extractelement <4 x ptr addrspace(11)> %inner, i32 %i
  %unused = extractelement <4 x ptr addrspace(11)> %inner, i32 %i
  br label %next
next:
  call void @safepoint()
  call void (...) @use(ptr addrspace(11) %one)
  ret void
}

; CHECK-LABEL: @masked(
; CHECK: %references = call {{.*}}, <2 x ptr addrspace(10)> zeroinitializer)
; CHECK: %data = call {{.*}}, <2 x ptr addrspace(13)> zeroinitializer)
; CHECK: select i1 %{{.*}}, ptr addrspace(10) %b, ptr addrspace(10) %a
; CHECK: [[LANE:%.*]] = select i1 %{{.*}}, ptr addrspace(10) %b, ptr addrspace(10) %a
; CHECK: store ptr addrspace(10) [[LANE]],
define void @masked(<2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %a.in = addrspacecast ptr addrspace(10) %a to ptr addrspace(11)
  %b.in = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)
  %references = call <2 x ptr addrspace(10)> @llvm.masked.load.v2p10.p11(ptr addrspace(11) %a.in, i32 8, <2 x i1> %mask, <2 x ptr addrspace(10)> poison)
  %data = call <2 x ptr addrspace(13)> @llvm.masked.load.v2p13.p11(ptr addrspace(11) %a.in, i32 8, <2 x i1> %mask, <2 x ptr addrspace(13)> undef)
  %merged = call <2 x ptr addrspace(13)> @llvm.masked.load.v2p13.p11(ptr addrspace(11) %b.in, i32 8, <2 x i1> %mask, <2 x ptr addrspace(13)> %data)
  call void @safepoint()
  call void (...) @use(<2 x ptr addrspace(13)> %merged)
  ret void
}

; CHECK-LABEL: @other_definitions(
; CHECK: new_gc_frame(i32 3)
define void @other_definitions(ptr %p, ptr addrspace(1) %q) {
  %stack = call ptr @julia.get_pgcstack()
  %swapped = atomicrmw xchg ptr %p, ptr addrspace(10) null seq_cst
  %compared = cmpxchg ptr %p, ptr addrspace(10) null, ptr addrspace(10) null seq_cst seq_cst
  %cast = addrspacecast ptr addrspace(1) %q to ptr addrspace(10)
  %external = addrspacecast ptr %p to ptr addrspace(11)
  call void @safepoint()
  call void (...) @use(ptr addrspace(10) %swapped, { ptr addrspace(10), i1 } %compared, ptr addrspace(10) %cast, ptr addrspace(11) %external)
  ret void
}
