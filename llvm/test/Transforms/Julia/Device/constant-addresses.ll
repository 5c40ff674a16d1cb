; LLVM 22's infer-address-spaces crashes on these, in the pipeline and in the
; back end.
; RUN: llc %nvptx %s -o - | FileCheck %s
; RUN: llc %amdgpu %s -o /dev/null

@table = private constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]

; CHECK-LABEL: .entry variable(
; CHECK: ld.global.{{[bu]}}16
define ptx_kernel void @variable(ptr addrspace(1) %p, i64 %i, i1 %c) {
  %generic = addrspacecast ptr addrspace(1) %p to ptr
  %own = getelementptr i8, ptr %generic, i64 16
  %other = getelementptr inbounds i16, ptr @table, i64 %i
  %either = select i1 %c, ptr %other, ptr %own
  %x = load i16, ptr %either
  store i16 %x, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: .entry number(
; CHECK: ld.{{[bu]}}16
define ptx_kernel void @number(ptr addrspace(1) %p, i64 %i, i1 %c) {
  %generic = addrspacecast ptr addrspace(1) %p to ptr
  %own = getelementptr i8, ptr %generic, i64 16
  %other = getelementptr i16, ptr null, i64 %i
  %either = select i1 %c, ptr %other, ptr %own
  %x = load i16, ptr %either
  store i16 %x, ptr addrspace(1) %p
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
