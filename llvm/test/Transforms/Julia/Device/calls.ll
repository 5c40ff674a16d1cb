; RUN: opt -S %nvptx -passes='jl-device-calls<julia=1.12>' %s | FileCheck %s
; RUN: opt -S %nvptx -passes='julia-device<julia=1.12>' %s | FileCheck %s --check-prefix=OPTIMIZED

; CHECK-LABEL: @read(
; CHECK-NEXT: %x = load i64, ptr addrspace(11) %struct, align 8, !noalias ![[OWN:[0-9]+]]{{$}}
; CHECK-NEXT: %y = load i64, ptr addrspace(1) %table, align 8, !tbaa !{{[0-9]+}}, !invariant.load
define internal i64 @read(ptr addrspace(11) %struct, ptr addrspace(1) %table) noinline {
  %x = load i64, ptr addrspace(11) %struct, !tbaa !0, !invariant.load !{}, !alias.scope !{!3}, !noalias !{!4, !5}
  %y = load i64, ptr addrspace(1) %table, !tbaa !6, !invariant.load !{}
  %sum = add i64 %x, %y
  ret i64 %sum
}

; OPTIMIZED-LABEL: @caller(
; OPTIMIZED: store i64 11,
; OPTIMIZED: call i64 @read(
define i64 @caller(ptr addrspace(1) %table) {
  %struct = alloca i64
  store i64 11, ptr %struct, !alias.scope !{!4}, !noalias !{!3}
  %derived = addrspacecast ptr %struct to ptr addrspace(11)
  %r = call i64 @read(ptr addrspace(11) %derived, ptr addrspace(1) %table)
  ret i64 %r
}

; NVPTX's own alias analysis takes the spaces 10 and 11 for disjoint.
; OPTIMIZED-LABEL: @same_object(
; OPTIMIZED: %x = load i64
; OPTIMIZED: ret i64 %x
define i64 @same_object(ptr addrspace(10) %object, ptr addrspace(11) %field) {
  store i64 1, ptr addrspace(10) %object
  store i64 2, ptr addrspace(11) %field
  %x = load i64, ptr addrspace(10) %object
  ret i64 %x
}

; OPTIMIZED-LABEL: @shared_and_global(
; OPTIMIZED: ret i64 1
define i64 @shared_and_global(ptr addrspace(3) %shared, ptr addrspace(1) %global) {
  store i64 1, ptr addrspace(3) %shared
  store i64 2, ptr addrspace(1) %global
  %x = load i64, ptr addrspace(3) %shared
  ret i64 %x
}

declare void @llvm.nvvm.barrier0()

; CHECK: Function Attrs: convergent nounwind{{$}}
; CHECK-NEXT: @barrier()
define void @barrier() {
  call void @llvm.nvvm.barrier0()
  ret void
}

; CHECK: Function Attrs: convergent nounwind{{$}}
; CHECK-NEXT: @reaches_barrier()
define void @reaches_barrier() {
  call void @barrier()
  ret void
}

; CHECK: Function Attrs: convergent nounwind{{$}}
; CHECK-NEXT: @assembly()
define void @assembly() {
  call void asm sideeffect "bar.sync 0;", ""()
  ret void
}

; CHECK: Function Attrs: nounwind
; CHECK-NEXT: @plain()
define void @plain() { ret void }

; CHECK: ![[OWN]] = !{![[SCOPE:[0-9]+]]}
; CHECK: ![[SCOPE]] = !{!"own",
!0 = !{!1, !1, i64 0, i64 1}
!1 = !{!"jtbaa_const", !{!"jtbaa"}, i64 0}
!2 = !{!"jnoalias"}
!3 = !{!"jnoalias_const", !2}
!4 = !{!"jnoalias_stack", !2}
!5 = !{!"own", !{!"aliasscope"}}
!6 = !{!7, !7, i64 0}
!7 = !{!"global", !{!"custom"}, i64 0}
