; The collector follows every slot, so what may reach one is null, not undefined.
; RUN: opt -S %s -passes='jl-late-lower-gc-frame<julia=1.12>' | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare <2 x ptr addrspace(10)> @make_two()
declare void @use(...)

; CHECK-LABEL: @merges(
; CHECK:       %frozen = freeze ptr addrspace(10) null
; CHECK:       %inner = phi ptr addrspace(10) [ %object, %set ], [ null, %entry ], [ null, %entry ]
; CHECK-NEXT:  %unrooted = phi ptr addrspace(10) [ %object, %set ], [ undef, %entry ]
; CHECK-NEXT:  %pair = phi { i64, ptr addrspace(10) } [ %filled, %set ], [ { i64 1, ptr addrspace(10) null }, %entry ]
define void @merges(i32 %way, i1 %c, ptr %out) {
entry:
  %stack = call ptr @julia.get_pgcstack()
  %frozen = freeze ptr addrspace(10) poison
  switch i32 %way, label %set [ i32 0, label %join
                                i32 1, label %join ]
set:
  %object = call ptr addrspace(10) @make()
  %filled = insertvalue { i64, ptr addrspace(10) } zeroinitializer, ptr addrspace(10) %object, 1
  br label %join
join:
  %inner = phi ptr addrspace(10) [ %object, %set ], [ undef, %entry ], [ undef, %entry ]
  %unrooted = phi ptr addrspace(10) [ %object, %set ], [ undef, %entry ], [ undef, %entry ]
  %pair = phi { i64, ptr addrspace(10) } [ %filled, %set ], [ { i64 1, ptr addrspace(10) poison }, %entry ], [ { i64 1, ptr addrspace(10) poison }, %entry ]
  store ptr addrspace(10) %unrooted, ptr %out
  %outer = select i1 %c, ptr addrspace(10) %inner, ptr addrspace(10) %frozen
  call void (...) @use(ptr addrspace(10) %outer, { i64, ptr addrspace(10) } %pair)
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK:       %half = insertelement <2 x ptr addrspace(10)> zeroinitializer,
; CHECK:       %first = insertelement <2 x ptr addrspace(10)> poison,
; CHECK:       %gap = shufflevector
; CHECK-NEXT:  [[FILLED:%.*]] = shufflevector <2 x ptr addrspace(10)> %gap, <2 x ptr addrspace(10)> zeroinitializer, <2 x i32> <i32 0, i32 2>
; CHECK-NEXT:  store <2 x ptr addrspace(10)> [[FILLED]], ptr %buffer
define void @lanes() {
  %buffer = alloca [2 x ptr addrspace(10)], align 16
  %stack = call ptr @julia.get_pgcstack()
  %object = call ptr addrspace(10) @make()
  %half = insertelement <2 x ptr addrspace(10)> poison, ptr addrspace(10) %object, i32 0
  store <2 x ptr addrspace(10)> %half, ptr %buffer
  %first = insertelement <2 x ptr addrspace(10)> poison, ptr addrspace(10) %object, i32 0
  %full = insertelement <2 x ptr addrspace(10)> %first, ptr addrspace(10) %object, i32 1
  store <2 x ptr addrspace(10)> %full, ptr %buffer
  %two = call <2 x ptr addrspace(10)> @make_two()
  %gap = shufflevector <2 x ptr addrspace(10)> %two, <2 x ptr addrspace(10)> poison, <2 x i32> <i32 1, i32 poison>
  store <2 x ptr addrspace(10)> %gap, ptr %buffer
  call void (...) @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK:       store ptr addrspace(10) null, ptr %buffer
; CHECK:       %choice = select i1 %c, ptr addrspace(10) %object, ptr addrspace(10) null
define void @stores(i1 %c) {
  %buffer = alloca ptr addrspace(10)
  %mixed = alloca { ptr addrspace(10), i64 }
  %stack = call ptr @julia.get_pgcstack()
  %object = call ptr addrspace(10) @make()
  store ptr addrspace(10) undef, ptr %buffer
  %choice = select i1 %c, ptr addrspace(10) %object, ptr addrspace(10) undef
  store ptr addrspace(10) %choice, ptr %mixed
  call void (...) @use(ptr %buffer, ptr %mixed)
  ret void
}
