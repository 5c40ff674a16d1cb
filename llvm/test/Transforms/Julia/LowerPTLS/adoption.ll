; DEFINE: %{facts} = task-gcstack=112;task-ptls=128;tls-safepoint=16;tls-gc-state=25;tls-offset=-8;tls-elf-support=yes
; RUN: opt -S %s -passes='jl-lower-ptls<julia=1.12;%{facts}>' | FileCheck %s
; RUN: opt -S %s -passes='jl-lower-ptls<julia=1.10;%{facts}>' | FileCheck %s --check-prefixes=OLD,V10
; RUN: opt -S %s -passes='jl-lower-ptls<julia=1.11;%{facts}>' | FileCheck %s --check-prefixes=OLD,V11
; RUN: opt -S %s -passes='jl-lower-ptls<julia=1.13;%{facts}>' | FileCheck %s --check-prefix=V13
; RUN: opt -S %s -passes='jl-lower-ptls<julia=1.14;imaging;%{facts}>' | FileCheck %s --check-prefix=V14

target triple = "x86_64-unknown-linux-gnu"

declare nonnull ptr @julia.get_pgcstack_or_new()
declare void @use(ptr)

; CHECK-LABEL: @two_returns(
; CHECK:      [[HAS:%[0-9]+]] = icmp ne ptr %tls_pgcstack, null, !dbg ![[NEXT:[0-9]+]]
; CHECK-NEXT: br i1 [[HAS]], label %[[KNOWN:[0-9]+]], label %[[FOREIGN:[0-9]+]], !dbg ![[NEXT]], !prof
; CHECK:      {{^}}[[KNOWN]]:
; CHECK-NEXT: %current_task = getelementptr inbounds i8, ptr %tls_pgcstack, i32 -112, !dbg ![[NEXT]]
; CHECK-NEXT: %ptls_field = getelementptr inbounds i8, ptr %current_task, i32 128
; CHECK-NEXT: %ptls_load = load ptr, ptr %ptls_field, align 8, !dbg ![[NEXT]], !tbaa ![[FRAME:[0-9]+]]
; CHECK-NEXT: %gc_state = getelementptr inbounds i8, ptr %ptls_load, i32 25
; CHECK-NEXT: %old_state = load atomic i8, ptr %gc_state monotonic, align 1
; CHECK-NEXT: store atomic i8 0, ptr %gc_state release, align 1
; CHECK-NEXT: %is_new_state = icmp ne i8 %old_state, 0
; CHECK-NEXT: br i1 %is_new_state, label %safepoint, label %after_safepoint
; CHECK:      {{^}}[[FOREIGN]]:
; CHECK-NEXT: [[NEW:%[0-9]+]] = call ptr @ijl_autoinit_and_adopt_thread(), !dbg
; CHECK:      [[LAST:%[0-9]+]] = phi i8 [ 2, %[[FOREIGN]] ], [ %old_state, %after_safepoint ]{{$}}
; CHECK-NEXT: %pgcstack = phi ptr [ [[NEW]], %[[FOREIGN]] ], [ %tls_pgcstack, %after_safepoint ], !dbg ![[NEXT]]
; CHECK-NEXT: #dbg_value(ptr %pgcstack,
; CHECK-NEXT: call void @use(ptr %pgcstack), !dbg ![[NEXT]]
; CHECK:      {{^}}one:
; CHECK-NEXT: getelementptr inbounds i8, ptr %pgcstack, i32 -112
; CHECK:      store atomic i8 [[LAST]], ptr %gc_state{{[0-9]+}} release, align 1
; CHECK:      load ptr, ptr %{{[0-9]+}}, align 8, !tbaa ![[FRAME]]{{$}}
; CHECK:      ret void
; CHECK:      store atomic i8 [[LAST]],
; CHECK:      ret void
; CHECK:      {{^}}safepoint:
; CHECK-NEXT: [[FIELD:%[0-9]+]] = getelementptr inbounds i8, ptr %ptls_load, i32 16
; CHECK-NEXT: %safepoint1 = load ptr, ptr [[FIELD]], align 8, {{.*}}!invariant.load
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: load volatile i64, ptr %safepoint1, align 8
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: br label %after_safepoint

; OLD-LABEL: @two_returns(
; OLD:      %current_task = getelementptr inbounds ptr, ptr %tls_pgcstack, i64 -14
; OLD-NEXT: %ptls_field = getelementptr inbounds ptr, ptr %current_task, i64 16
; OLD:      [[STATE:%[0-9]+]] = load atomic i8
; V10:      [[TEST:%[0-9]+]] = icmp ne i8 [[STATE]], 0
; V10-NEXT: and i1 [[TEST]], true
; V11:      [[TEST:%[0-9]+]] = icmp eq i8 [[STATE]], 0
; V11-NEXT: or i1 [[TEST]], true
; OLD:      call ptr @ijl_adopt_thread()
; OLD:      {{^}}one:
; OLD:      store atomic i8
; OLD-NEXT: ret void

; V13: %safepoint1 = load atomic ptr, ptr %{{[0-9]+}} monotonic

; V14-LABEL: @two_returns(
; V14:      [[GOT:%pgcstack[0-9]+]] = phi ptr [ %tls_pgcstack, %{{[0-9]+}} ], [ %s, %{{[0-9]+}} ]
; V14-NEXT: icmp ne ptr [[GOT]], null
; V14:      call ptr @ijl_autoinit_and_adopt_thread(), !dbg
; V14:      %safepoint1 = load atomic ptr, ptr %safepoint_addr monotonic
define void @two_returns(i1 %c) !dbg !3 {
  %s = call ptr @julia.get_pgcstack_or_new(), !dbg !4
    #dbg_value(ptr %s, !5, !DIExpression(), !4)
  call void @use(ptr %s), !dbg !DILocation(line: 2, scope: !3)
  br i1 %c, label %one, label %two
one:
  ret void
two:
  ret void
}

; CHECK-LABEL: @no_return(
; CHECK:      call void @use(ptr %pgcstack)
; CHECK-NEXT: unreachable
define void @no_return() {
  %s = call ptr @julia.get_pgcstack_or_new()
  call void @use(ptr %s)
  unreachable
}

; CHECK-LABEL: @returns_reference(
; CHECK-NOT:  phi i8
; CHECK:      {{^}}done:
; CHECK-NEXT: ret { i8, [1 x ptr addrspace(10)] }
define { i8, [1 x ptr addrspace(10)] } @returns_reference(i1 %c) {
  br i1 %c, label %get, label %done
get:
  %s = call ptr @julia.get_pgcstack_or_new()
  call void @use(ptr %s)
  br label %done
done:
  ret { i8, [1 x ptr addrspace(10)] } zeroinitializer
}

; CHECK-LABEL: @returns_no_reference(
; CHECK: phi i8
define [0 x ptr addrspace(10)] @returns_no_reference() {
  %s = call ptr @julia.get_pgcstack_or_new()
  call void @use(ptr %s)
  ret [0 x ptr addrspace(10)] zeroinitializer
}

; CHECK: declare nonnull ptr @ijl_autoinit_and_adopt_thread()

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "s", scope: !3)
