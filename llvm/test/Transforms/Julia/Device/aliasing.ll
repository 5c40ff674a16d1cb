; Julia's address spaces are views of one memory, in any pipeline.
; RUN: opt -S %nvptx -passes=gvn %s | FileCheck %s
; RUN: opt -S %nvptx -passes='thinlto<O2>' %s | FileCheck %s

; CHECK: %[[VALUE:.*]] = load i64
; CHECK: ret i64 %[[VALUE]]
define i64 @reads_back(ptr addrspace(10) %object, ptr addrspace(11) %field) {
  store i64 5, ptr addrspace(10) %object
  store i64 6, ptr addrspace(11) %field
  %value = load i64, ptr addrspace(10) %object
  ret i64 %value
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
