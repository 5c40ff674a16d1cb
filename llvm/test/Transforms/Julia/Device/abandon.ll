; A module that cannot be lowered at all loses its code, whatever refers to it.
; RUN: not llc %nvptx -julia-heap=1125899906842624 %s -o /dev/null 2>&1 | FileCheck %s
; CHECK:     a heap of 1125899906842624 bytes is too large
; CHECK-NOT: {{error|Stack dump}}

@plain = global ptr no_cfi @f
@local = global ptr dso_local_equivalent @f
@block = global ptr blockaddress(@f, %next)
@alias = alias void (ptr), ptr @f

define void @f(ptr %p) {
  store ptr no_cfi @f, ptr %p
  br label %next
next:
  ret void
}

!julia.kernel = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
!1 = !{ptr @f}
