; No version is needed where there is no product to contract.
; RUN: opt -S -passes='loop-mssa(jl-lower-simdloop)' -verify-memoryssa %s \
; RUN:   -pass-remarks-analysis=lower_simd_loop 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

declare void @effect()
declare void @pure() memory(none)

define void @simd(ptr %p, i1 %c) {
; CHECK-LABEL: @simd(
; CHECK: fadd reassoc contract float
; CHECK: store float %next, ptr %p, align 4{{$}}
; CHECK: store i8 0, ptr %p, align 1{{$}}
; REMARK: Loop marked for SIMD vectorization with flags { "simd": true, "ivdep": false }
top:
  br label %loop
loop:
  %sum = phi float [ 0.0, %top ], [ %add, %loop ]
  %add = fadd float %sum, 1.0
  %next = load float, ptr %p
  store float %next, ptr %p
  store i8 0, ptr %p
; CHECK: br i1 %c, {{.*}} !llvm.loop [[SIMD:![0-9]+]]
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @ivdep_nested(ptr %p, i1 %c) {
; CHECK-LABEL: @ivdep_nested(
; CHECK: fadd float
; CHECK: load i8, ptr %p, align 1, !llvm.mem.parallel_loop_access [[ACCESS:![0-9]+]]
; CHECK: call void @effect(), !llvm.mem.parallel_loop_access [[ACCESS]]
; CHECK: call void @pure(){{$}}
; CHECK: br i1 %c, {{.*}} !llvm.loop [[UNKNOWN:![0-9]+]]
; CHECK: br i1 %c, {{.*}} !llvm.loop [[IVDEP:![0-9]+]]
; CHECK: call void @effect(){{$}}
; REMARK-NEXT: flags { "simd": false, "ivdep": true }
top:
  br label %outer
outer:
  %sum = phi float [ 0.0, %top ], [ %add, %latch ]
  %add = fadd float %sum, 1.0
  load i8, ptr %p, !llvm.mem.parallel_loop_access !{!2}
  br label %inner
inner:
  call void @effect()
  call void @pure()
  br i1 %c, label %inner, label %latch, !llvm.loop !2
latch:
  br i1 %c, label %outer, label %exit, !llvm.loop !1
exit:
  call void @effect()
  ret void
}

; An indirect branch keeps the two latches from being merged.
define void @two_latches(ptr %p, i1 %c) {
; CHECK-LABEL: @two_latches(
; CHECK: store i8 0, ptr %p, align 1, !llvm.mem.parallel_loop_access
; CHECK: indirectbr {{.*}} !llvm.loop [[BOTH:![0-9]+]]
; CHECK: br i1 %c, {{.*}} !llvm.loop [[BOTH]]
; REMARK-NEXT: flags { "simd": true, "ivdep": true }
; REMARK-NOT: {{.}}
top:
  br label %loop
loop:
  store i8 0, ptr %p
  indirectbr ptr %p, [label %loop, label %loop, label %second], !llvm.loop !3
second:
  br i1 %c, label %loop, label %exit, !llvm.loop !3
exit:
  ret void
}

; This loop shares its ID with the first, and keeps it.
define void @skipped(i1 %c) noinline optnone {
; CHECK-LABEL: @skipped(
; CHECK: br i1 %c, {{.*}} !llvm.loop [[OLD:![0-9]+]]
top:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK: !unrelated = !{[[NULL:![0-9]+]]}
; CHECK-DAG: [[NULL]] = !{null}
; CHECK-DAG: [[SIMD]] = distinct !{[[SIMD]]}
; CHECK-DAG: [[ACCESS]] = !{[[IVDEP]]}
; CHECK-DAG: [[IVDEP]] = distinct !{[[IVDEP]], !"other", [[NESTED:![0-9]+]]}
; CHECK-DAG: [[NESTED]] = !{!"julia.simdloop"}
; CHECK-DAG: [[UNKNOWN]] = distinct !{[[UNKNOWN]], !"julia.x"}
; CHECK-DAG: [[BOTH]] = distinct !{[[BOTH]]}
; CHECK-DAG: [[OLD]] = distinct !{[[OLD]], !"julia.simdloop"}
!unrelated = !{!4}
!0 = distinct !{!0, !"julia.simdloop"}
!1 = distinct !{!1, !"julia.x", !"other", !"julia.ivdep", !{!"julia.simdloop"}}
!2 = distinct !{!2, !"julia.x"}
!3 = distinct !{!3, !"julia.simdloop", !"julia.ivdep"}
!4 = !{null}
