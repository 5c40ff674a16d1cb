; Julia 1.11 names all of a write barrier only from debug level 2 on. The other
; versions ignore the level.
; DEFINE: %{lower} = opt -S -passes=jl-late-lower-gc-frame
; RUN: %{lower} -julia-version=1.11 %s | FileCheck %s --check-prefix=ALL
; RUN: %{lower} -julia-version=1.10 %s | FileCheck %s --check-prefix=NONE --implicit-check-not='{{parent_|child_|trigger_wb|\.tag}}'
; RUN: sed 's/i32 2}$/i32 1}/' %s > %t
; RUN: %{lower} -julia-version=1.11 %t | FileCheck %s --check-prefix=SOME --implicit-check-not='{{parent_|child_bit|trigger_wb}}'
; RUN: %{lower} -julia-version=1.12 %t | FileCheck %s --check-prefix=ALL

; ALL:      %parent_bits = and i64 %p.tag, 3
; ALL-NEXT: %parent_old_marked = icmp eq i64 %parent_bits, 3
; ALL-NEXT: br i1 %parent_old_marked, label %may_trigger_wb,
; ALL:      %child_bit = and i64 %c.tag, 1
; ALL-NEXT: %child_not_marked = icmp eq i64 %child_bit, 0
; ALL-NEXT: br i1 %child_not_marked, label %trigger_wb,
; SOME:     and i64 %p.tag, 3
; SOME:     br i1 %child_not_marked,
; NONE:     call void @julia.queue_gc_root(
define void @f(ptr addrspace(10) %p, ptr addrspace(10) %c) {
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %c)
  ret void
}

declare void @julia.write_barrier(ptr addrspace(10), ...)

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"julia.debug_level", i32 2}
