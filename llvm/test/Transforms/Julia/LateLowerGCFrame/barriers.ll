; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.10>' -S %s | FileCheck %s --check-prefixes=CHECK,V10
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.11>' -S %s | FileCheck %s --check-prefixes=CHECK,V11
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.13;gc-barrier=snapshot>' -S %s | FileCheck %s --check-prefixes=CHECK,V13

declare ptr @julia.get_pgcstack()
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))

; CHECK-LABEL: @children(
; V10:      %2 = load atomic i64, ptr addrspace(10) %1 unordered
; V10-NEXT: %3 = and i64 %2, 3
; V11:      %1 = and i64 %p.tag, 3
; V11:      %child_not_marked = icmp eq i64 %4, 0
; V13:      %parent_bits = and i64 %p.tag, 3
; V13-NEXT: %parent_old_marked = icmp eq i64 %parent_bits, 3
; V13-NEXT: br i1 %parent_old_marked, label %may_trigger_wb, label %3
; V13:      may_trigger_wb:
; V13-NEXT: %parent_in_image = and i64 %p.tag, 12
; V13-NEXT: %parent_is_image = icmp eq i64 %parent_in_image, 4
; V13:      %child_bit = and i64 %a.tag, 1
; V13-NEXT: %child_not_marked = icmp eq i64 %child_bit, 0
; V13:      %1 = or i1 %child_not_marked, %child_not_marked{{[0-9]+}}
; V13-NEXT: %should_trigger_wb = or i1 %parent_is_image, %1
; V13-NEXT: br i1 %should_trigger_wb, label %trigger_wb, label %2, !prof
; CHECK:    call void @julia.queue_gc_root(ptr addrspace(10) %p)
; CHECK:    call void @julia.queue_gc_root(ptr addrspace(10) %a)
define void @children(ptr addrspace(10) %p, ptr addrspace(10) %a, ptr addrspace(10) %b) {
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %a, ptr addrspace(10) %b)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %b) [ "jl_roots"() ]
  ret void
}

; CHECK-LABEL: @needless(
; CHECK-NOT: {{barrier|queue}}
; CHECK: ret void
define void @needless(ptr addrspace(10) %p) {
  %stack = call ptr @julia.get_pgcstack()
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %p)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %p, ptr addrspace(10) null, ptr addrspace(10) %type)
  ret void
}

; A constant counts only where it is the child itself.
; CHECK-LABEL: @constant_in_disguise(
; CHECK-COUNT-2: call void @julia.queue_gc_root
@object = external addrspace(10) global i8
define void @constant_in_disguise(ptr addrspace(10) %p) {
  %stack = call ptr @julia.get_pgcstack()
  %pair = insertvalue [2 x ptr addrspace(10)] zeroinitializer, ptr addrspace(10) @object, 1
  %field = extractvalue [2 x ptr addrspace(10)] %pair, 1
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %field)
  %frozen = freeze ptr addrspace(10) @object
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %frozen)
  ret void
}

; What the task or the caller keeps alive may still be young.
; CHECK-LABEL: @external(
; CHECK-COUNT-2: call void @julia.queue_gc_root
define void @external(ptr addrspace(10) %p, ptr addrspace(11) %a, ptr addrspace(11) %b, i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %local = load ptr addrspace(10), ptr %stack, !invariant.load !{}
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %local)
  %either = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) %b
  %field = load ptr addrspace(10), ptr addrspace(11) %either, !invariant.load !{}
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %field)
  ret void
}
