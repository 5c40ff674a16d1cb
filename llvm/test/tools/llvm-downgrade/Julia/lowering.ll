; REQUIRES: nvptx-registered-target
; RUN: llvm-downgrade --to=nvvm %s | FileCheck %s --implicit-check-not=julia.
; RUN: not llvm-downgrade --to=7 -mcpu=sm_1 %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN

; CHECK: define void @fill(
; CHECK: store i64 7
; CHECK: @fill, !"kernel", i32 1}
; UNKNOWN: unknown processor 'sm_1'

source_filename = "fill"

define void @fill(ptr %out) {
  %stack = call ptr @julia.get_pgcstack()
  store i64 7, ptr %out
  ret void
}

declare ptr @julia.get_pgcstack()

!julia.kernel = !{!0}
!llvm.module.flags = !{!1}
!0 = !{ptr @fill}
!1 = !{i32 1, !"julia.version", !"1.12"}
