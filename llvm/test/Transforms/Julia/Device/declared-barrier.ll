; A barrier that is only declared must not be copied into divergent branches.
; RUN: opt %nvptx -S -passes=julia-device %s | FileCheck %s

; CHECK: call void @wait()
; CHECK-NOT: call void @wait()
; CHECK: Function Attrs: convergent
; CHECK-NEXT: declare void @wait()
define ptx_kernel void @k(i1 %c, ptr addrspace(1) %p) {
  br i1 %c, label %before, label %meet
before:
  store volatile i32 1, ptr addrspace(1) %p
  br label %meet
meet:
  call void @wait()
  br i1 %c, label %after, label %end
after:
  store volatile i32 2, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

declare void @wait()

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
