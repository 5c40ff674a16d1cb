; RUN: opt -S -passes='jl-final-lower-gc<julia=1.14>' %s | FileCheck %s --implicit-check-not='call {{.*}}@julia.'
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.13>' %s | FileCheck %s --check-prefix=V13

; V13-COUNT-5: call {{.*}}_write_barrier
; V13-NOT: ijl_gc_queue_root

declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p13(ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...)

; CHECK-LABEL: @null_children(
; CHECK-NEXT: ret void
define void @null_children(ptr "gcstack" %s, ptr addrspace(10) %p, ptr addrspace(11) %slot) {
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %p, ptr addrspace(10) addrspacecast (ptr null to ptr addrspace(10)))
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %p, ptr addrspace(11) %slot, ptr addrspace(10) null)
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK:      %parent_old_marked = icmp eq i64 %parent_bits, 3
; CHECK:      may_trigger_wb:
; CHECK:      %parent_is_image = icmp eq i64 %parent_in_image, 4
; CHECK-NEXT: %a.tag_addr =
; CHECK:      %child_not_marked = icmp eq i64 %child_bit, 0
; CHECK-NEXT: %b.tag_addr =
; CHECK:      %should_trigger_wb = or i1 %parent_is_image,
; CHECK:      {{^}}trigger_wb:
; CHECK-NEXT: call void @ijl_gc_queue_root(ptr addrspace(10) %p)
define void @mixed(ptr "gcstack" %s, ptr addrspace(10) %p, ptr addrspace(10) %a, ptr addrspace(10) %b) {
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %a, ptr addrspace(10) null, ptr addrspace(10) %b)
  ret void
}

; CHECK-LABEL: @fields(
; CHECK-NOT: %slot.tag
; CHECK:     %a.tag = load
; CHECK:     call void @ijl_gc_queue_root_reset_safe(ptr addrspace(10) %p), !julia.reset_region
; CHECK-NOT: %data.tag
; CHECK:     %b.tag = load
; CHECK:     call void @ijl_gc_queue_root(ptr addrspace(10) %p)
define void @fields(ptr "gcstack" %s, ptr addrspace(10) %p, ptr addrspace(11) %slot, ptr addrspace(13) %data, ptr addrspace(10) %a, ptr addrspace(10) %b) {
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %p, ptr addrspace(11) %slot, ptr addrspace(10) %a), !julia.reset_region !{}
  call void (ptr addrspace(10), ptr addrspace(13), ptr addrspace(10), ...) @julia.field_write_barrier.p13(ptr addrspace(10) %p, ptr addrspace(13) %data, ptr addrspace(10) %b)
  ret void
}
