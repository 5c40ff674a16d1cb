; A refusal is one of clang's errors, and leaves no output.
; DEFINE: %{nvptx} = -x ir --target=nvptx64-nvidia-cuda -march=sm_90 -Wno-override-module -S
; RUN: rm -f %t.ptx
; RUN: not %clang %{nvptx} -O2 %s -o %t.ptx 2>&1 | FileCheck %s
; RUN: not %clang %{nvptx} -O2 -Xclang -disable-llvm-passes %s -o %t.ptx 2>&1 | FileCheck %s
; RUN: not ls %t.ptx

; CHECK: error: {{.*}}NVPTX cannot run this Julia code
; CHECK-NEXT: in k: the body of missing (j_missing_2) is missing

; Before linking, the body may yet come.
; RUN: %clang %{nvptx} -O2 -flto %s -o - | FileCheck %s --check-prefix=LTO
; LTO: declare void @j_missing_2()

define void @julia_k_1() {
  call void @j_missing_2()
  ret void
}

declare void @j_missing_2()

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
