; Sizes and the address space of allocas come from the data layout.
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14;task-ptls=0>' -S %s | FileCheck %s
; RUN: sed 's/p:32:32/p:5:32/' %s | not opt -passes='jl-late-lower-gc-frame<julia=1.14;task-ptls=0>' -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ODD
; ODD: error: the data layout gives a pointer 5 bits, and not 16, 32 or 64

target datalayout = "e-p:32:32-A5-ni:10:11:12:13"

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i32, ptr addrspace(10), i32, i1)
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)

; CHECK-LABEL: @f(
; CHECK-NEXT: %jlcallframe = alloca ptr addrspace(10), align 4, addrspace(5)
; CHECK-NEXT: %gcframe = call ptr @julia.new_gc_frame(i32 4)
; CHECK-NEXT: %1 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 2)
; CHECK-NEXT: %slot = addrspacecast ptr %1 to ptr addrspace(5)
; CHECK:      %m = call {{.*}} @julia.gc_alloc_bytes(ptr %ptls_load, i32 2028, i32
; CHECK-NEXT: %m.tag_addr = getelementptr inbounds ptr addrspace(10), ptr addrspace(10) %m, i32 -1
; CHECK:      store ptr addrspace(10) %m, ptr %gc_slot_addr_3, align 4
define void @f(ptr %task, ptr addrspace(10) %type) {
  %slot = alloca ptr addrspace(10), align 16, addrspace(5)
  %stack = call ptr @julia.get_pgcstack()
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i32 2012, ptr addrspace(10) %type, i32 1, i1 false)
  store ptr addrspace(10) %m, ptr addrspace(5) %slot
  %r = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %task, ptr addrspace(10) %type, ptr addrspace(10) %m)
  ret void
}
