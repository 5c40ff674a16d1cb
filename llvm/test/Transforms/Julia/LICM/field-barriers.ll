; DEFINE: %{opt} = opt -S -verify-memoryssa -julia-version=1.14
; RUN: %{opt} %s -passes='loop-mssa(jl-licm)' | FileCheck %s --check-prefixes=CHECK,MOVED,STOCK
; RUN: %{opt} %s -passes='jl-licm<gc-barrier=field-precise>' | FileCheck %s --check-prefixes=CHECK,MOVED,PRECISE
; RUN: %{opt} %s -passes='jl-licm<gc-barrier=snapshot>' | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: %{opt} %s -passes='jl-licm<gc-barrier=snapshot-field-precise>' | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: %{opt} %s -passes='jl-licm<julia=1.13>' | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: sed 's/^;WRONG //' %s | not %{opt} -passes=jl-licm 2>&1 | FileCheck %s --check-prefix=ERROR

;WRONG declare void @julia.object_write_barrier(ptr)
; ERROR: julia.object_write_barrier is declared with type 'void (ptr)', but must be a function of type 'void (ptr addrspace(10), ...)'

; CHECK-LABEL: define {{.*}} @invariant_slot(
; MOVED: @julia.field_write_barrier.p11
; CHECK: loop:
; KEPT-NEXT: @julia.field_write_barrier.p11
define void @invariant_slot(ptr addrspace(10) %x, ptr addrspace(10) %y, ptr addrspace(11) %slot, ptr %p, i1 %c) {
top:
  br label %loop
loop:
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %slot, ptr addrspace(10) %y)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @varying_slot(
; MOVED: %second = getelementptr
; STOCK-NEXT: call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %y, ptr addrspace(10) %x), !julia.reset_region !0{{$}}
; CHECK: loop:
; KEPT: %second = getelementptr
; KEPT-NEXT: @julia.field_write_barrier.p11
; PRECISE: @julia.field_write_barrier.p11
; STOCK-NOT: barrier
define void @varying_slot(ptr addrspace(10) %x, ptr addrspace(10) %y, ptr addrspace(11) %slot, ptr %p, i1 %c) {
top:
  br label %loop
loop:
  %v = load i64, ptr %p
  %first = getelementptr i8, ptr addrspace(11) %slot, i64 %v
  %second = getelementptr i8, ptr addrspace(11) %slot, i64 8
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %first, ptr addrspace(10) %y, ptr addrspace(11) %second, ptr addrspace(10) %x), !julia.reset_region !{}, !note !{}
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @loaded_slot(
; STOCK: call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %y)
; CHECK: loop:
; PRECISE: @julia.field_write_barrier.p13
define void @loaded_slot(ptr addrspace(10) %x, ptr addrspace(10) %y, ptr addrspace(11) %slot, ptr %p, i1 %c) {
top:
  br label %loop
loop:
  %v = load ptr addrspace(13), ptr %p
  call void (ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...) @julia.field_write_barrier.p13(ptr addrspace(10) %x, ptr addrspace(13) %v, ptr addrspace(10) %y)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; STOCK: declare void @julia.object_write_barrier(ptr addrspace(10) readonly, ...) [[ATTRS:#.*]]
; STOCK: attributes [[ATTRS]] = { norecurse nounwind memory(argmem: read, inaccessiblemem: readwrite) }

declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p13(ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...)
