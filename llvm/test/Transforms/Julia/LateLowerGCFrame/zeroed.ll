; The collector clears nothing, so the lowering keeps this promise.
; RUN: opt -S %s -passes='jl-late-lower-gc-frame<julia=1.12;task-ptls=168>' | FileCheck %s

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))

; CHECK:      %zeroed = call {{.*}}@julia.gc_alloc_bytes(
; CHECK:      [[FIELDS:%.*]] = addrspacecast ptr addrspace(10) %zeroed to ptr addrspace(11)
; CHECK-NEXT: @llvm.memset.p11.i64(ptr addrspace(11) align 8 [[FIELDS]], i8 0, i64 24,
; CHECK:      %plain = call
; CHECK-NOT:  call {{.*}}@llvm.memset
define void @f(ptr %task, ptr addrspace(10) %type) {
  %zeroed = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 24, ptr addrspace(10) %type) allockind("alloc,zeroed")
  %plain = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 24, ptr addrspace(10) %type) allockind("alloc")
  ret void
}
