; RUN: opt -S -passes='jl-late-lower-gc-frame<julia=1.12>' %s | FileCheck %s

; Each gathered reference is a new root, and no lane may be undefined.
; CHECK-LABEL: @references(
; CHECK-NEXT: new_gc_frame(i32 2)
; CHECK:      %all = call {{.*}}, <2 x ptr addrspace(10)> zeroinitializer)
; CHECK-DAG:  %[[A:.*]] = extractelement <2 x ptr addrspace(10)> %all, i32 0
; CHECK-DAG:  store ptr addrspace(10) %[[A]], ptr %gc_slot_addr_
; CHECK-DAG:  %[[B:.*]] = extractelement <2 x ptr addrspace(10)> %all, i32 1
; CHECK-DAG:  store ptr addrspace(10) %[[B]], ptr %gc_slot_addr_
; CHECK:      @safepoint()
define void @references(<2 x ptr addrspace(11)> %fields, <2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %all = call <2 x ptr addrspace(10)> @llvm.masked.gather.v2p10.v2p11(<2 x ptr addrspace(11)> %fields, i32 8, <2 x i1> %mask, <2 x ptr addrspace(10)> poison)
  call void @safepoint()
  call void (...) @use(<2 x ptr addrspace(10)> %all)
  ret void
}

; A data pointer keeps the object of its own lane alive.
; CHECK-LABEL: @data(
; CHECK-NEXT: new_gc_frame(i32 1)
; CHECK:      %all = call {{.*}}, <2 x ptr addrspace(13)> zeroinitializer)
; CHECK:      %[[OWNER:.*]] = extractelement <2 x ptr addrspace(10)> %owners, i32 1
; CHECK-NEXT: store ptr addrspace(10) %[[OWNER]], ptr %gc_slot_addr_0
; CHECK-NEXT: @safepoint()
define void @data(<2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %owners = call <2 x ptr addrspace(10)> @two()
  %fields = addrspacecast <2 x ptr addrspace(10)> %owners to <2 x ptr addrspace(11)>
  %all = call <2 x ptr addrspace(13)> @llvm.masked.gather.v2p13.v2p11(<2 x ptr addrspace(11)> %fields, i32 8, <2 x i1> %mask, <2 x ptr addrspace(13)> undef)
  call void @safepoint()
  %one = extractelement <2 x ptr addrspace(13)> %all, i32 1
  call void (...) @use(ptr addrspace(13) %one)
  ret void
}

; A lane that is masked off keeps the owner of what it passes through.
; CHECK-LABEL: @passed_through(
; CHECK:      %[[ON:.*]] = extractelement <2 x i1> %mask, i32 0
; CHECK-NEXT: %[[OWNER:.*]] = select i1 %[[ON]], ptr addrspace(10) %b, ptr addrspace(10) %a
; CHECK:      %all = call
; CHECK:      store ptr addrspace(10) %[[OWNER]], ptr %gc_slot_addr_
; CHECK-NEXT: @safepoint()
define void @passed_through(<2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %b = call ptr addrspace(10) @make()
  %old = load <2 x ptr addrspace(13)>, ptr addrspace(10) %a
  %base = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)
  %fields = getelementptr i8, ptr addrspace(11) %base, <2 x i64> <i64 0, i64 8>
  %all = call <2 x ptr addrspace(13)> @llvm.masked.gather.v2p13.v2p11(<2 x ptr addrspace(11)> %fields, i32 8, <2 x i1> %mask, <2 x ptr addrspace(13)> %old)
  call void @safepoint()
  %one = extractelement <2 x ptr addrspace(13)> %all, i32 0
  call void (...) @use(ptr addrspace(13) %one)
  ret void
}

; A gather of bits uses its addresses, and its pass-through stays as it is.
; CHECK-LABEL: @bits(
; CHECK-NEXT: new_gc_frame(i32 2)
; CHECK:      %all = call {{.*}}, <2 x i64> poison)
define void @bits(<2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %owners = call <2 x ptr addrspace(10)> @two()
  %fields = addrspacecast <2 x ptr addrspace(10)> %owners to <2 x ptr addrspace(11)>
  call void @safepoint()
  %all = call <2 x i64> @llvm.masked.gather.v2i64.v2p11(<2 x ptr addrspace(11)> %fields, i32 8, <2 x i1> %mask, <2 x i64> poison)
  ret void
}

; Data pointers from outside the heap have no owner.
; CHECK-LABEL: @unowned(
; CHECK-NOT: gcframe
; CHECK:     ret void
define void @unowned(<2 x ptr> %places, <2 x i1> %mask) {
  %stack = call ptr @julia.get_pgcstack()
  %all = call <2 x ptr addrspace(13)> @llvm.masked.gather.v2p13.v2p0(<2 x ptr> %places, i32 8, <2 x i1> %mask, <2 x ptr addrspace(13)> poison)
  call void @safepoint()
  call void (...) @use(<2 x ptr addrspace(13)> %all)
  ret void
}

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare <2 x ptr addrspace(10)> @two()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare <2 x ptr addrspace(10)> @llvm.masked.gather.v2p10.v2p11(<2 x ptr addrspace(11)>, i32, <2 x i1>, <2 x ptr addrspace(10)>)
declare <2 x ptr addrspace(13)> @llvm.masked.gather.v2p13.v2p11(<2 x ptr addrspace(11)>, i32, <2 x i1>, <2 x ptr addrspace(13)>)
declare <2 x ptr addrspace(13)> @llvm.masked.gather.v2p13.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x ptr addrspace(13)>)
declare <2 x i64> @llvm.masked.gather.v2i64.v2p11(<2 x ptr addrspace(11)>, i32, <2 x i1>, <2 x i64>)
