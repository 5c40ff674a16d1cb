; RUN: opt %s -S -passes=jl-irce-with-cleanup | FileCheck %s

; The main loop has lost its check, and what follows it has been cleaned up.
; CHECK-LABEL: @checked(
; CHECK-NOT:   %same
; CHECK-NOT:   br i1 true
; CHECK:       .postloop:
define i32 @checked(ptr %array, ptr %header, i32 %n) {
entry:
  %length = load i32, ptr %header, !range !0
  %same = add i32 %n, 0
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %inside ]
  %next = add i32 %i, 1
  %fits = icmp slt i32 %i, %length
  br i1 %fits, label %inside, label %exit, !prof !1
inside:
  %element = getelementptr i32, ptr %array, i32 %i
  store i32 0, ptr %element
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %same
}

; IRCE changes nothing, so neither does the cleanup.
; CHECK-LABEL: @unchanged(
; CHECK-NEXT:  %same = add i32 %n, 0
; CHECK-NEXT:  br label %exit
define i32 @unchanged(i32 %n) {
  %same = add i32 %n, 0
  br label %exit
exit:
  ret i32 %same
}

!0 = !{i32 0, i32 2147483647}
!1 = !{!"branch_weights", i32 1000, i32 1}
