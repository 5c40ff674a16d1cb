; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.11>' -S %s | FileCheck %s --check-prefix=V11
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.12;task-gcstack=152;task-ptls=168;tls-safepoint=16;tls-gc-state=25>' -S %s | FileCheck %s --check-prefixes=CHECK,V12
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14;tls-safepoint=16;tls-gc-state=128>' -S %s | FileCheck %s --check-prefixes=CHECK,V14

declare void @work()

; V11:      @f(
; V11-NEXT: call void @work(){{$}}
; V11-NEXT: call void @work(){{$}}

; CHECK-LABEL: @f(
; V12-NEXT:   %1 = call ptr @julia.get_pgcstack()
; V12-NEXT:   %current_task = getelementptr inbounds i8, ptr %1, i32 -152
; V12-NEXT:   %ptls_field = getelementptr inbounds i8, ptr %current_task, i32 168
; V12-NEXT:   %ptls_load = load ptr, ptr %ptls_field
; V12-NEXT:   %gc_state = getelementptr inbounds i8, ptr %ptls_load, i32 25
; V14-NEXT:   %gc_state = getelementptr inbounds i8, ptr %thread, i32 128
; V12-NEXT:   %[[OLD:.*]] = load atomic i8, ptr %gc_state monotonic, align 1
; V14-NEXT:   %[[OLD:.*]] = load atomic i8, ptr %gc_state monotonic, align 8
; CHECK-NEXT: store atomic i8 2, ptr %gc_state release
; V12:        %safepoint = load ptr, {{.*}}, !tbaa ![[FIRST:[0-9]+]], !invariant.load
; V14:        %safepoint = load atomic ptr, ptr %safepoint_addr monotonic, align 8, !tbaa ![[FIRST:[0-9]+]], !invariant.load
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: call void @julia.safepoint(ptr %safepoint)
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: call void @work(){{$}}
; CHECK-NEXT: store atomic i8 %[[OLD]], ptr %gc_state release
; CHECK:      load {{.*}}, !tbaa ![[SECOND:[0-9]+]], !invariant.load
; V12:        getelementptr inbounds i8, ptr %1, i32 -152
; CHECK:      ![[FIRST]] = !{![[TYPE:[0-9]+]], ![[TYPE]], i64 0, i64 1}
; CHECK:      ![[SECOND]] = !{![[TYPE]], ![[TYPE]], i64 0}
define void @f(ptr %thread) {
  call void @work() [ "gc-transition"(ptr %thread) ]
  call void @work() [ "gc-transition"(ptr %thread) ]
  ret void
}
