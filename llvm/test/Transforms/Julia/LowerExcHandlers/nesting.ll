; DEFINE: %{facts} = julia=1.12;handler-size=264;setjmp=sigsetjmp
; RUN: opt -S -passes='jl-lower-exc-handlers<%{facts};handler-align=8>' %s | FileCheck %s
; RUN: opt -S -passes='jl-lower-exc-handlers<%{facts};handler-align=32>' -data-layout=A5 %s \
; RUN:   | FileCheck %s --check-prefixes=A5,%if llvm-22 %{A5-ALLOCA%} %else %{A5-CAST%}
; RUN: opt -S -passes='jl-lower-exc-handlers<julia=1.13>' %s | FileCheck %s --check-prefix=V13

; V13-NOT: {{alloca|ijl_enter_handler}}

declare { i32, ptr } @julia.except_enter(ptr) returns_twice
declare void @ijl_pop_handler(ptr, i32)
declare void @ijl_pop_handler_noexcept(ptr, i32)
declare void @use(...)

; CHECK-LABEL: @try_catch(
; CHECK-NEXT: %1 = alloca i8, i32 264, align 16{{$}}
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{(i64 264, )?}}ptr %1){{$}}
; CHECK-NEXT: call void @ijl_enter_handler(ptr %t, ptr %1), !dbg ![[LOC:[0-9]+]]
; CHECK-NEXT: %2 = call i32 @sigsetjmp(ptr %1, i32 0) #[[TWICE:[0-9]+]], !dbg ![[LOC]]
; CHECK-NEXT: call void (...) @use(ptr %1)
; CHECK-NEXT: %ok = icmp eq i32 %2, 0
; CHECK:      call void @ijl_pop_handler_noexcept(ptr %t, i32 1)
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{(i64 264, )?}}ptr %1){{$}}
; CHECK:      call void @ijl_pop_handler(ptr %t, i32 1)
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{(i64 264, )?}}ptr %1){{$}}

; A5-LABEL: @try_catch(
; A5-NEXT:        %1 = alloca i8, i32 264, align 32, addrspace(5)
; A5-NEXT:        %2 = addrspacecast ptr addrspace(5) %1 to ptr
; A5-CAST-NEXT:   call void @llvm.lifetime.start.p0(i64 264, ptr %2)
; A5-ALLOCA-NEXT: call void @llvm.lifetime.start.p5(ptr addrspace(5) %1)
; A5-NEXT:        call void @ijl_enter_handler(ptr %t, ptr %2)
define void @try_catch(ptr %t) noinline optnone !dbg !3 {
  %e = call { i32, ptr } @julia.except_enter(ptr %t), !dbg !4
  %r = extractvalue { i32, ptr } %e, 0
  %b = extractvalue { i32, ptr } %e, 1
  call void (...) @use(ptr %b)
  %ok = icmp eq i32 %r, 0
  br i1 %ok, label %try, label %catch
try:
  call void @ijl_pop_handler_noexcept(ptr %t, i32 1), !dbg !4
  ret void
catch:
  call void @ijl_pop_handler(ptr %t, i32 1), !dbg !4
  ret void
}

; CHECK-LABEL: @sequence_in_loop(
; CHECK-NEXT: %1 = alloca
; CHECK-NEXT: br label %loop
; CHECK-COUNT-2: call void @ijl_enter_handler(ptr %t, ptr %1)
define void @sequence_in_loop(ptr %t) {
  br label %loop
loop:
  %a = call { i32, ptr } @julia.except_enter(ptr %t)
  call void @ijl_pop_handler(ptr %t, i32 1)
  %b = call { i32, ptr } @julia.except_enter(ptr %t)
  call void @ijl_pop_handler(ptr %t, i32 1)
  br label %loop
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: %1 = alloca
; CHECK-NEXT: %2 = alloca
; CHECK:      @ijl_enter_handler(ptr %t, ptr %1)
; CHECK:      @ijl_enter_handler(ptr %t, ptr %2)
; CHECK:      @ijl_pop_handler(ptr %t, i32 0)
; CHECK-NEXT: @ijl_pop_handler(ptr %t, i32 2)
; CHECK-NEXT: @llvm.lifetime.end.p0({{.*}}ptr %1)
; CHECK-NEXT: @llvm.lifetime.end.p0({{.*}}ptr %2)
define void @nested(ptr %t, ptr %target) {
  %a = call { i32, ptr } @julia.except_enter(ptr %t)
  indirectbr ptr %target, [label %inner, label %inner]
inner:
  %b = call { i32, ptr } @julia.except_enter(ptr %t)
  call void @ijl_pop_handler(ptr %t, i32 0)
  call void @ijl_pop_handler(ptr %t, i32 2)
  ret void
}

; CHECK-LABEL: @through_phi(
; CHECK:      %1 = call i32 @sigsetjmp(ptr %0, i32 0)
; CHECK-NEXT: %2 = insertvalue { i32, ptr } undef, i32 %1, 0
; CHECK-NEXT: %3 = insertvalue { i32, ptr } %2, ptr %0, 1
; CHECK:      phi { i32, ptr } [ %3, %entry ]
define { i32, ptr } @through_phi(ptr %t) {
entry:
  %e = call { i32, ptr } @julia.except_enter(ptr %t)
  br label %next
next:
  %p = phi { i32, ptr } [ %e, %entry ]
  ret { i32, ptr } %p
}

; CHECK-LABEL: @unreachable_enter(
; CHECK-NEXT: ret void
; CHECK:      call { i32, ptr } @julia.except_enter
define void @unreachable_enter(ptr %t) {
  ret void
dead:
  %e = call { i32, ptr } @julia.except_enter(ptr %t)
  br label %dead
}

; CHECK: declare void @ijl_enter_handler(ptr, ptr){{$}}
; CHECK: declare i32 @sigsetjmp(ptr, i32) #[[TWICE]]
; CHECK: declare void @llvm.lifetime.start.p0(
; CHECK: declare void @llvm.lifetime.end.p0(
; CHECK: attributes #[[TWICE]] = { returns_twice }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
