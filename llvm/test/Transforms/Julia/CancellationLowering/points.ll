; DEFINE: %{facts} = task-gcstack=192;task-ptls=208;task-eh=224;task-reset-ctx=264;tls-safepoint=16;reset-ctx-size=224;reset-ctx-align=8;reset-ctx-gcstack=8;reset-ctx-eh=16;reset-ctx-mctx=24;setjmp=sj
; RUN: opt -S %s -passes='require<domtree>,jl-cancellation-lowering<julia=1.15;%{facts}>,verify<domtree>' | FileCheck %s -DCLEAR=monotonic
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.14;%{facts}>' | FileCheck %s -DCLEAR=release
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.15;%{facts}>' -mtriple=i686-w64-windows-gnu -data-layout=p:32:32-A5 | FileCheck %s --check-prefix=OTHER
; RUN: opt -S %s -passes='jl-cancellation-lowering<julia=1.13>' | FileCheck %s --check-prefix=V13

; V13-NOT: reset_ctx

; Not Windows, as it is written.
target triple = "x86_64-w64-mingw32"

@sj = alias void (), ptr @jump
define void @jump() {
  ret void
}
declare i32 @julia.cancellation_point()
declare ptr @julia.get_pgcstack()
declare void @work()

; CHECK-LABEL: @used(
; CHECK-NEXT: entry:
; CHECK-NEXT: %cancel_ucontext = alloca [224 x i8], align 8
; CHECK-NEXT: %s = call ptr @julia.get_pgcstack()
; CHECK-NEXT: %current_task = getelementptr i8, ptr %s, i64 -192
; CHECK-NEXT: %reset_ctx_ptr = getelementptr i8, ptr %current_task, i64 264
; CHECK-NEXT: %ptls_field_ptr = getelementptr i8, ptr %current_task, i64 208
; CHECK-NEXT: %eh_field_ptr = getelementptr i8, ptr %current_task, i64 224
; CHECK-NEXT: call void @work()
; CHECK-NEXT: %reset_ctx_prev = load atomic volatile ptr, ptr %reset_ctx_ptr monotonic, align 8, !julia.reset_safe
; CHECK-NEXT: %region_live = icmp eq ptr %reset_ctx_prev, %cancel_ucontext
; CHECK-NEXT: br i1 %region_live, label %cancel_pt_cont, label %cancel_establish
; CHECK:      {{^}}cancel_establish:
; CHECK-NEXT: store atomic volatile ptr null, ptr %reset_ctx_ptr [[CLEAR]], align 8, !julia.reset_safe
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: %ptls = load ptr, ptr %ptls_field_ptr, align 8{{$}}
; CHECK-NEXT: %safepoint_addr = getelementptr inbounds i8, ptr %ptls, i32 16
; CHECK-NEXT: %safepoint = load atomic ptr, ptr %safepoint_addr monotonic, align 8{{$}}
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: call void @julia.safepoint(ptr %safepoint)
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: %0 = ptrtoint ptr %cancel_ucontext to i64
; CHECK-NEXT: store atomic volatile i64 %0, ptr %cancel_ucontext monotonic, align 8, !julia.reset_safe
; CHECK-NEXT: %saved_gcstack = load ptr, ptr %s, align 8
; CHECK-NEXT: %cancel_gcstack_slot = getelementptr i8, ptr %cancel_ucontext, i64 8
; CHECK-NEXT: store volatile ptr %saved_gcstack, ptr %cancel_gcstack_slot, align 8, !julia.reset_safe
; CHECK-NEXT: %saved_eh = load ptr, ptr %eh_field_ptr, align 8
; CHECK-NEXT: %cancel_eh_slot = getelementptr i8, ptr %cancel_ucontext, i64 16
; CHECK-NEXT: store volatile ptr %saved_eh, ptr %cancel_eh_slot, align 8, !julia.reset_safe
; CHECK-NEXT: %cancel_mctx = getelementptr i8, ptr %cancel_ucontext, i64 24
; CHECK-NEXT: %1 = call i32 @sj(ptr %cancel_mctx, i32 0) #[[TWICE:[0-9]+]]
; CHECK-NEXT: store atomic volatile ptr %cancel_ucontext, ptr %reset_ctx_ptr release, align 8, !julia.reset_safe
; CHECK-NEXT: br label %cancel_pt_cont
; CHECK:      {{^}}cancel_pt_cont:
; CHECK-NEXT: %2 = phi i32 [ 0, %entry ], [ %1, %cancel_establish ]
; CHECK-NEXT: store atomic volatile ptr null, ptr %reset_ctx_ptr [[CLEAR]]
; CHECK-NEXT: ret i32 %2

; OTHER-LABEL: @used(
; OTHER:      %cancel_ucontext = alloca [224 x i8], align 8, addrspace(5)
; OTHER-NEXT: %cancel_ucontext_generic = addrspacecast ptr addrspace(5) %cancel_ucontext to ptr
; OTHER:      getelementptr i8, ptr %s, i64 -192
; OTHER:      ptrtoint ptr %cancel_ucontext_generic to i32
; OTHER:      %saved_gcstack = load ptr, ptr %s, align 4
; OTHER:      call i32 @sj(ptr %cancel_mctx) #
define i32 @used() noinline optnone {
entry:
  %s = call ptr @julia.get_pgcstack()
  call void @work()
  %r = call i32 @julia.cancellation_point()
  ret i32 %r
}

; CHECK-LABEL: @two_points(
; CHECK-NEXT: %cancel_ucontext = alloca
; CHECK-NEXT: %local = alloca
; CHECK-NEXT: #dbg_value
; CHECK-NEXT: %current_task = {{.*}}, !dbg
; CHECK-NOT:  alloca
; CHECK:      {{^}}cancel_pt_cont{{[0-9]+}}:
; CHECK-NEXT: %reset_ctx_prev = load
; CHECK:      {{^}}cancel_pt_cont:
; CHECK-NEXT: store atomic volatile ptr null
define void @two_points(ptr "gcstack" %s) !dbg !3 {
  %local = alloca i8
    #dbg_value(ptr %s, !5, !DIExpression(), !4)
  call i32 @julia.cancellation_point(), !dbg !4
  call i32 @julia.cancellation_point()
  ret void
}

; The back edge exposes what precedes the point; the other arm is never exposed.
; CHECK-LABEL: @loop(
; CHECK:      {{^}}loop:
; CHECK-NEXT: store atomic volatile ptr null
; CHECK-NEXT: fence
; CHECK-NEXT: call void @work()
; CHECK:      {{^}}other:
; CHECK-NEXT: call void @work()
; CHECK-NEXT: ret void
define void @loop(ptr "gcstack" %s, i1 %c) {
  br i1 %c, label %loop, label %other
loop:
  call void @work()
  call i32 @julia.cancellation_point()
  br label %loop
other:
  call void @work()
  ret void
}

; CHECK-LABEL: @sanitized(
; CHECK:      %eh_field_ptr =
; CHECK-NEXT: %ptls = load
; CHECK:      call void @julia.safepoint(
; CHECK-NEXT: fence
; CHECK-NEXT: call void @work()
; CHECK-NEXT: ret i32 0
define i32 @sanitized(ptr "gcstack" %s) sanitize_thread "julia.ipo_reset_safe" {
  %r = call i32 @julia.cancellation_point()
  call void @work()
  ret i32 %r
}

; CHECK: attributes #[[TWICE]] = { returns_twice }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "s", scope: !3)
