; The edges of an indirectbr cannot be split, and a phi needs one value for a
; block that is listed twice. Every pass must leave valid IR around them, and
; the same in each run, whatever addresses its hash tables see.
; RUN: split-file %s %t
; RUN: cat %t/common.ll %t/handlers.ll %t/facts.ll | sed s/VERSION/1.12/ > %t/old.ll
; RUN: cat %t/common.ll %t/atomics.ll %t/facts.ll | sed s/VERSION/1.14/ > %t/new.ll

; DEFINE: %{arguments} =
; DEFINE: %{prefixes} = CHECK
; DEFINE: %{check} = opt -S -verify-each %{arguments} -o %t/first.ll && \
; DEFINE:   opt -S %{arguments} | diff - %t/first.ll && \
; DEFINE:   FileCheck %s --check-prefixes=%{prefixes} < %t/first.ll

; These leave the branches as they are.
; REDEFINE: %{prefixes} = CHECK,TWICE,SPLIT,HOIST,HALF
; REDEFINE: %{arguments} = %t/new.ll -passes='function(jl-gc-invariant-verifier,jl-propagate-addrspaces,jl-alloc-opt,loop(jl-lower-simdloop),loop-mssa(jl-licm),jl-combine-muladd,jl-demote-float16<fp16=demote>),jl-cpu-features,jl-pin-constants'
; RUN: %{check}
; REDEFINE: %{prefixes} = CHECK,TWICE,ROOTS,HANDLER,GONE
; REDEFINE: %{arguments} = %t/old.ll -passes='function(jl-lower-exc-handlers),jl-remove-ni,function(jl-late-lower-gc-frame,jl-verify-roots,jl-final-lower-gc),jl-lower-ptls,jl-remove-addrspaces'
; RUN: %{check}
; REDEFINE: %{prefixes} = CHECK,TWICE,ROOTS,ATOMIC,GONE
; REDEFINE: %{arguments} = %t/new.ll -passes='function(jl-cancellation-lowering,jl-late-lower-gc-frame,jl-final-lower-gc,jl-expand-atomic-modify),jl-lower-ptls,jl-remove-all-addrspaces'
; RUN: %{check}
; REDEFINE: %{prefixes} = CHECK,TWICE
; REDEFINE: %{arguments} = %t/old.ll -passes='function(jl-irce-with-cleanup)'
; RUN: %{check}

; REDEFINE: %{prefixes} = CHECK,ROOTS,GONE
; REDEFINE: %{arguments} = %t/old.ll -passes='julia<level=0>'
; RUN: %{check}
; REDEFINE: %{arguments} = %t/old.ll -passes='julia<level=2>'
; RUN: %{check}
; REDEFINE: %{arguments} = %t/new.ll -passes='julia<level=3>'
; RUN: %{check}

; This runs jl-late-gc-cleanup and each of jl-device-*.
; REDEFINE: %{prefixes} = CHECK,GONE
; REDEFINE: %{arguments} = %t/new.ll -mtriple=nvptx64 -mcpu=sm_90 -passes='julia-device<level=0>'
; RUN: %if nvptx-registered-target %{ %{check} && llc -mcpu=sm_90 %t/first.ll -o /dev/null %}
; REDEFINE: %{arguments} = %t/new.ll -mtriple=nvptx64 -mcpu=sm_90 -passes='julia-device<level=2>'
; RUN: %if nvptx-registered-target %{ %{check} && llc -mcpu=sm_90 %t/first.ll -o /dev/null %}

;--- common.ll
target datalayout = "e-i64:64-n8:16:32:64-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

; GONE-NOT: addrspace(11)
@targets = global [5 x ptr] [ptr blockaddress(@merges, %loop), ptr blockaddress(@merges, %done),
  ptr blockaddress(@objects, %loop), ptr blockaddress(@objects, %done), ptr blockaddress(@sums, %loop)]
@exit = global ptr blockaddress(@sums, %done)

declare ptr @julia.get_pgcstack()
declare noalias ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare i1 @julia.cpu.have_fma.f32()
declare ptr addrspace(10) @make()
declare ptr @next()

; Only the bases of the two derived pointers keep the objects alive.
; CHECK-LABEL: @merges(
; ROOTS: alloca
; TWICE: indirectbr ptr %first, [label %loop, label %done, label %loop, label %done]
; TWICE: indirectbr ptr %again, [label %done, label %loop, label %loop, label %done]
; CHECK: ret i64
; GONE-NOT: addrspace(11)
define i64 @merges(ptr %plain) {
top:
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  %a.derived = addrspacecast ptr addrspace(10) %a to ptr addrspace(11)
  %plain.derived = addrspacecast ptr %plain to ptr addrspace(11)
  %first = call ptr @next()
  indirectbr ptr %first, [label %loop, label %done, label %loop, label %done]
loop:
  %field = phi ptr addrspace(11) [%a.derived, %top], [%a.derived, %top], [%b.field, %loop], [%b.field, %loop]
  %raw = phi ptr addrspace(11) [%plain.derived, %top], [%plain.derived, %top], [%raw.next, %loop], [%raw.next, %loop]
  %pair = phi <2 x ptr addrspace(10)> [zeroinitializer, %top], [zeroinitializer, %top], [%pair.next, %loop], [%pair.next, %loop]
  %b = call ptr addrspace(10) @make()
  %x = load i64, ptr addrspace(11) %field
  store i64 %x, ptr addrspace(11) %raw
  %raw.next = getelementptr i64, ptr addrspace(11) %raw, i64 1
  %b.derived = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)
  %b.field = getelementptr i64, ptr addrspace(11) %b.derived, i64 1
  %pair.next = insertelement <2 x ptr addrspace(10)> %pair, ptr addrspace(10) %b, i64 0
  %old = extractelement <2 x ptr addrspace(10)> %pair, i64 0
  %old.derived = addrspacecast ptr addrspace(10) %old to ptr addrspace(11)
  %again = call ptr @next()
  indirectbr ptr %again, [label %done, label %loop, label %loop, label %done]
done:
  %last = phi ptr addrspace(11) [%plain.derived, %top], [%old.derived, %loop], [%plain.derived, %top], [%old.derived, %loop]
  call ptr @next()
  %y = load i64, ptr addrspace(11) %last
  ret i64 %y
}

; The loop has no preheader, and its exit is not its own.
; CHECK-LABEL: @objects(
; SPLIT-NOT: @julia.gc_alloc_obj
; CHECK: indirectbr
; SPLIT-NOT: @julia.gc_alloc_obj
; CHECK: ret ptr
define ptr addrspace(10) @objects(ptr addrspace(10) %type, ptr addrspace(10) %kept) {
top:
  %stack = call ptr @julia.get_pgcstack()
  %cell = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %stack, i64 8, ptr addrspace(10) %type)
  %slot = addrspacecast ptr addrspace(10) %cell to ptr addrspace(11)
  store ptr addrspace(10) %kept, ptr addrspace(11) %slot
  %first = call ptr @next()
  indirectbr ptr %first, [label %done, label %loop, label %loop]
loop:
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %kept, ptr addrspace(10) %cell)
  %new = call ptr addrspace(10) @make()
  store ptr addrspace(10) %new, ptr addrspace(11) %slot
  %again = call ptr @next()
  call void @llvm.julia.gc_preserve_end(token %token)
  indirectbr ptr %again, [label %loop, label %done, label %done, label %loop]
done:
  %result = load ptr addrspace(10), ptr addrspace(11) %slot
  ret ptr addrspace(10) %result
}

; This loop has a preheader, so the loop passes take it.
; CHECK-LABEL: @sums(
; HOIST: @llvm.julia.gc_preserve_begin
; HOIST: {{^}}loop:
; HALF: fmul float
; CHECK: indirectbr
; CHECK: ret double
define double @sums(ptr %p, half %h, ptr addrspace(10) %kept) {
top:
  %stack = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %sum = phi double [0.0, %top], [%sum.next, %loop], [%sum.next, %loop]
  %power = phi half [%h, %top], [%power.next, %loop], [%power.next, %loop]
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %kept)
  %x = load double, ptr %p
  %sum.next = fadd double %sum, %x
  %power.next = fmul half %power, %h
  store half %power.next, ptr %p
  %again = call ptr @next()
  call void @llvm.julia.gc_preserve_end(token %token)
  indirectbr ptr %again, [label %loop, label %done, label %loop, label %done], !llvm.loop !100
done:
  %total = phi double [%sum.next, %loop], [%sum.next, %loop]
  %fma = call i1 @julia.cpu.have_fma.f32()
  %result = select i1 %fma, double %total, double %x
  ret double %result
}

!100 = distinct !{!100, !"julia.simdloop"}

;--- handlers.ll
declare { i32, ptr } @julia.except_enter(ptr) returns_twice
declare void @ijl_pop_handler(ptr, i32)

; HANDLER-LABEL: @handlers(
; HANDLER: @ijl_enter_handler
; HANDLER: indirectbr ptr %to, [label %try, label %leave, label %try, label %leave]
define void @handlers(ptr %task) {
top:
  br label %try
try:
  %entered = call { i32, ptr } @julia.except_enter(ptr %task)
  %to = call ptr @next()
  call void @ijl_pop_handler(ptr %task, i32 1)
  indirectbr ptr %to, [label %try, label %leave, label %try, label %leave]
leave:
  ret void
}

;--- atomics.ll
declare { i32, i32 } @julia.atomicmodify.i32.p0(ptr, ptr, i8, i8, ...)
declare i32 @julia.cancellation_point()

define internal i32 @times(i32 %a, i32 %b) {
  %c = mul i32 %a, %b
  ret i32 %c
}

; Both lowerings split the block, whose successors' phis must follow.
; ATOMIC-LABEL: @atomics(
; ATOMIC-DAG: @sigsetjmp
; ATOMIC-DAG: cmpxchg
; ATOMIC-DAG: indirectbr ptr %to, [label %loop, label %done, label %loop, label %done]
define i32 @atomics(ptr %p) {
top:
  %stack = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %v = phi i32 [3, %top], [%new, %loop], [%new, %loop]
  call i32 @julia.cancellation_point()
  %both = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i32.p0(ptr align 4 %p, ptr @times, i8 7, i8 1, i32 %v)
  %new = extractvalue { i32, i32 } %both, 1
  %to = call ptr @next()
  indirectbr ptr %to, [label %loop, label %done, label %loop, label %done]
done:
  %result = phi i32 [%new, %loop], [%new, %loop]
  ret i32 %result
}

@more_targets = global [2 x ptr] [ptr blockaddress(@atomics, %loop), ptr blockaddress(@atomics, %done)]

;--- facts.ll
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17}
!0 = !{i32 1, !"julia.version", !"VERSION"}
!1 = !{i32 1, !"julia.runtime.task-gcstack", i64 192}
!2 = !{i32 1, !"julia.runtime.task-ptls", i64 208}
!3 = !{i32 1, !"julia.runtime.task-eh", i64 224}
!4 = !{i32 1, !"julia.runtime.task-reset-ctx", i64 264}
!5 = !{i32 1, !"julia.runtime.tls-safepoint", i64 16}
!6 = !{i32 1, !"julia.runtime.tls-gc-state", i64 25}
!7 = !{i32 1, !"julia.runtime.tls-gc-pools", i64 1400}
!8 = !{i32 1, !"julia.runtime.tls-offset", i64 -8}
!9 = !{i32 1, !"julia.runtime.reset-ctx-size", i64 224}
!10 = !{i32 1, !"julia.runtime.reset-ctx-align", i64 8}
!11 = !{i32 1, !"julia.runtime.reset-ctx-gcstack", i64 8}
!12 = !{i32 1, !"julia.runtime.reset-ctx-eh", i64 16}
!13 = !{i32 1, !"julia.runtime.reset-ctx-mctx", i64 24}
!14 = !{i32 1, !"julia.runtime.handler-size", i64 264}
!15 = !{i32 1, !"julia.runtime.handler-align", i64 16}
!16 = !{i32 1, !"julia.runtime.setjmp", !"sigsetjmp"}
!17 = !{i32 1, !"julia.runtime.tls-elf-support", !"yes"}
