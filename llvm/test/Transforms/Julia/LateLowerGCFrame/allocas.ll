; Stack memory that holds references.
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.10>' -S %s | FileCheck %s --check-prefixes=CHECK,V10,SRET
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.12>' -S %s | FileCheck %s --check-prefixes=CHECK,NEW,V12,SRET
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14>' -S %s | FileCheck %s --check-prefixes=CHECK,NEW,V14

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare void @fill(...)
declare void @pure(ptr sret([2 x ptr addrspace(10)]))
declare void @mixed(ptr sret({ ptr addrspace(10), i64, ptr addrspace(13) }), ptr)
declare void @roots(ptr)

; CHECK-LABEL: @layout(
; V10-NEXT: %gcframe = call align 64 ptr @julia.new_gc_frame(i32 8)
; V10-NEXT: %array = {{.*}}, i32 6)
; V10-NEXT: %first = {{.*}}, i32 1)
; V10-NEXT: %second = {{.*}}, i32 0)
; NEW-NEXT: %gcframe = call align 64 ptr @julia.new_gc_frame(i32 11)
; NEW-NEXT: %second = {{.*}}, i32 10)
; NEW-NEXT: %first = {{.*}}, i32 8)
; NEW-NEXT: %array = {{.*}}, i32 6)
; CHECK-NOT: lifetime
; CHECK: ret
define void @layout(ptr addrspace(10) %x) {
  %array = alloca [2 x ptr addrspace(10)], align 64
  %first = alloca ptr addrspace(10), i32 2
  %second = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  call void @llvm.lifetime.start.p0(i64 16, ptr %array)
  store ptr addrspace(10) %x, ptr %array
  call void (...) @fill(ptr %first, ptr %second)
  ret void
}

; Each buffer that the store may reach is scanned.
; CHECK-LABEL: @merged(
; CHECK-NEXT: new_gc_frame(i32 4)
define void @merged(ptr addrspace(10) %x, i1 %c, i64 %i, ptr %elsewhere) {
  %a = alloca [2 x ptr addrspace(10)]
  %b = alloca [2 x ptr addrspace(10)]
  %stack = call ptr @julia.get_pgcstack()
  %element = getelementptr ptr addrspace(10), ptr %b, i64 %i
  %either = select i1 %c, ptr %a, ptr %element
  %any = select i1 %c, ptr %either, ptr %elsewhere
  store ptr addrspace(10) %x, ptr %any
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @mirrored(
; CHECK-NEXT: new_gc_frame(i32 2)
; V12-NEXT:   %gc_slot_addr1 = call
; V12-NEXT:   %gc_slot_addr0 = call
; CHECK:      %pair = insertvalue
; V10-NEXT:   %[[X:.*]] = extractvalue {{.*}} %pair, 0
; V10-NEXT:   store ptr addrspace(10) %[[X]], ptr %2
; V14-NEXT:   %gc_slot_addr0 = call
; NEW-NEXT:   store ptr addrspace(10) %x, ptr %gc_slot_addr0
; V14-NEXT:   %gc_slot_addr1 = call
; CHECK-NEXT: store ptr addrspace(10) %owner, ptr
; CHECK-NEXT: store { ptr addrspace(10), ptr addrspace(13) } %pair, ptr %slot
define void @mirrored(ptr addrspace(10) %x) {
  %slot = alloca { ptr addrspace(10), ptr addrspace(13), i64 }
  %stack = call ptr @julia.get_pgcstack()
  %owner = call ptr addrspace(10) @make()
  %data = load ptr addrspace(13), ptr addrspace(10) %owner
  %half = insertvalue { ptr addrspace(10), ptr addrspace(13) } poison, ptr addrspace(10) %x, 0
  %pair = insertvalue { ptr addrspace(10), ptr addrspace(13) } %half, ptr addrspace(13) %data, 1
  store { ptr addrspace(10), ptr addrspace(13) } %pair, ptr %slot
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @returned(
; SRET-NEXT: new_gc_frame(i32 5)
; SRET:      %result = alloca
; V14-NEXT:  new_gc_frame(i32 3)
; V14-NEXT:  %counted = call
define void @returned(ptr sret([2 x ptr addrspace(10)]) %own, i1 %c) {
  %a = alloca [2 x i64]
  %b = alloca [2 x i64]
  %result = alloca { ptr addrspace(10), i64, ptr addrspace(13) }
  %references = alloca [1 x ptr addrspace(10)]
  %counted = alloca [3 x i64]
  %stack = call ptr @julia.get_pgcstack()
  %either = select i1 %c, ptr %a, ptr %b
  call void @pure(ptr sret([2 x ptr addrspace(10)]) %either)
  call void @pure(ptr sret([2 x ptr addrspace(10)]) %own)
  call void @mixed(ptr sret({ ptr addrspace(10), i64, ptr addrspace(13) }) %result, ptr %references)
  call void @roots(ptr "julia.return_roots"="3" %counted)
  call void @roots(ptr "julia.return_roots"="2" %counted)
  ret void
}

; CHECK-LABEL: @nulls(
; CHECK:      push_gc_frame
; V10-NEXT:   store ptr addrspace(10) null, ptr %a
; CHECK-NEXT: store i64 1, ptr %other
; V10-NEXT:   @llvm.memset
; CHECK-NEXT: @fill(ptr %b)
; CHECK-NEXT: store ptr addrspace(10) null, ptr %b
; CHECK-NEXT: store ptr addrspace(10) %x, ptr %b
; CHECK-NEXT: store ptr addrspace(10) null, ptr %a
define void @nulls(ptr addrspace(10) %x, ptr %other) {
  %a = alloca ptr addrspace(10)
  %b = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  store ptr addrspace(10) null, ptr %a
  store i64 1, ptr %other
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 8, i1 false)
  call void (...) @fill(ptr %b)
  store ptr addrspace(10) null, ptr %b
  store ptr addrspace(10) %x, ptr %b
  store ptr addrspace(10) null, ptr %a
  br label %next
next:
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @volatile_null(
; CHECK:      store volatile ptr addrspace(10) null, ptr %a
; CHECK-NEXT: store ptr addrspace(10) null, ptr %a
define void @volatile_null() {
  %a = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  store volatile ptr addrspace(10) null, ptr %a
  store ptr addrspace(10) null, ptr %a
  br label %next
next:
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @unknown_target(
; CHECK: store ptr addrspace(10) null, ptr %a
define void @unknown_target(ptr %p) {
  %a = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  %q = getelementptr i8, ptr %p, i64 8
  store i8 0, ptr %q
  store ptr addrspace(10) null, ptr %a
  br label %next
next:
  call void @safepoint()
  ret void
}

; CHECK-LABEL: @per_block(
; CHECK:      new_gc_frame(i32 1)
; SRET-NEXT:  %slot = call
; CHECK-NEXT: %stack = call
; CHECK:      left:
; V14-NEXT:   %slot1 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0)
; CHECK-NEXT: br label %join
; V14:        %p = phi ptr [ %slot1, %left ], [ null, %entry ]
define void @per_block(i1 %c) {
entry:
  %slot = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %p = phi ptr [ %slot, %left ], [ null, %entry ]
  call void @roots(ptr %p)
  ret void
}

; The call fills the second half, so the frame must hold both.
; CHECK-LABEL: @returned_inside(
; CHECK-NEXT: new_gc_frame(i32 4)
define void @returned_inside() {
  %buffer = alloca [4 x ptr addrspace(10)]
  %stack = call ptr @julia.get_pgcstack()
  %half = getelementptr inbounds ptr addrspace(10), ptr %buffer, i64 2
  call void @pure(ptr sret([2 x ptr addrspace(10)]) "julia.return_roots"="2" %half)
  ret void
}
