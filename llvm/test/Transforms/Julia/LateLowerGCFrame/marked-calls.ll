; A call marked julia.safepoint may claim to touch no memory. The stores that
; only the collector reads must survive DSE all the same, for every version.
; DEFINE: %{lower} = opt -S %s -passes='function(jl-late-lower-gc-frame,jl-final-lower-gc,dse)'
; RUN: %{lower} -julia-version=1.11 | FileCheck %s
; RUN: %{lower} -julia-version=1.14 | FileCheck %s

; CHECK-LABEL: @f(
; CHECK:      store ptr %gcframe, ptr %stack
; CHECK:      store ptr addrspace(10) %a, ptr %gc_slot_addr_0
; CHECK-NEXT: call void @marked(ptr "gcstack" %stack, ptr addrspace(10) %a)
; CHECK:      store ptr addrspace(10) %b, ptr %gc_slot_addr_0
; CHECK-NEXT: call void @unmarked(ptr addrspace(10) %b)
; CHECK-NOT:  store ptr addrspace(10) %c
; CHECK:      call void @pure(ptr addrspace(10) %c)
define void @f(ptr addrspace(11) %field) {
  %stack = call ptr @julia.get_pgcstack()
  %a = load ptr addrspace(10), ptr addrspace(11) %field
  call void @marked(ptr readnone "gcstack" %stack, ptr addrspace(10) %a)
  %b = load ptr addrspace(10), ptr addrspace(11) %field
  call void @unmarked(ptr addrspace(10) %b) "julia.safepoint" memory(none)
  %c = load ptr addrspace(10), ptr addrspace(11) %field
  call void @pure(ptr addrspace(10) %c)
  ret void
}

declare ptr @julia.get_pgcstack()
declare void @marked(ptr readnone, ptr addrspace(10)) nounwind memory(none) "julia.safepoint"
declare void @unmarked(ptr addrspace(10)) nounwind memory(none)
declare void @pure(ptr addrspace(10)) nounwind memory(none)
