; RUN: opt -passes='loop(jl-licm<julia=1.13>)' -S %s | FileCheck %s
; RUN: opt -passes='loop-mssa(jl-licm<julia=1.13;gc-barrier=snapshot>)' -S %s \
; RUN:   -verify-memoryssa -pass-remarks=julia-licm -pass-remarks-missed=julia-licm \
; RUN:   -pass-remarks-analysis=julia-licm 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

; REMARK: hoisting preserve begin call
; REMARK: sinking preserve end call
; REMARK: cloning and sinking preserve endcall

; CHECK-LABEL: define {{.*}} @two_tokens(
; CHECK: top:
; CHECK-NEXT: %a = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
; CHECK-NEXT: %b = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) null)
; CHECK: exit:
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %b)
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %a)
; CHECK-NEXT: call void @work()
define void @two_tokens(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %a = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  %b = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) null)
  call void @llvm.julia.gc_preserve_end(token %a)
  call void @llvm.julia.gc_preserve_end(token %b)
  br i1 %c, label %loop, label %exit
exit:
  call void @work()
  ret void
}

; CHECK-LABEL: define {{.*}} @argument_in_loop(
; CHECK: loop:
; CHECK-NEXT: %d = addrspacecast
; CHECK-NEXT: %t = call token
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token none)
define void @argument_in_loop(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  br label %loop
loop:
  %d = addrspacecast ptr addrspace(10) %x to ptr addrspace(11)
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(11) %d)
  call void @llvm.julia.gc_preserve_end(token %t)
  call void @llvm.julia.gc_preserve_end(token none)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @begin_outside(
; CHECK: loop:
; CHECK-NEXT: br
; CHECK: exit:
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
define void @begin_outside(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) {
top:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  br label %loop
loop:
  call void @llvm.julia.gc_preserve_end(token %t)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @not_optimized(
; CHECK: loop:
; CHECK-NEXT: %t = call token
define void @not_optimized(ptr addrspace(10) %x, ptr %p, i64 %n, i1 %c) noinline optnone {
top:
  br label %loop
loop:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @no_exit(
; CHECK: loop:
; CHECK-NEXT: br label %loop
define void @no_exit(ptr addrspace(10) %x) {
  br label %loop
loop:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @llvm.julia.gc_preserve_end(token %t)
  br label %loop
}

; CHECK-LABEL: define {{.*}} @exits(
; CHECK: twice:
; CHECK-NEXT: phi
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
; CHECK: pad:
; CHECK-NEXT: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
define void @exits(ptr addrspace(10) %x, i32 %c) personality ptr @work {
  br label %loop
loop:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @llvm.julia.gc_preserve_end(token %t)
  switch i32 %c, label %latch [ i32 0, label %twice
                                i32 1, label %twice ]
latch:
  invoke void @work() to label %loop unwind label %pad
twice:
  %v = phi i32 [ 0, %loop ], [ 0, %loop ]
  br label %join
pad:
  landingpad i32 cleanup
  br label %join
join:
  call void @work()
  ret void
}

; The token cannot leave the outer loop.
; CHECK-LABEL: define {{.*}} @nest(
; CHECK: outer:
; CHECK-NEXT: load
; CHECK-NEXT: %t = call token
; CHECK: latch:
; CHECK-NEXT: call void @llvm.julia.gc_preserve_end(token %t)
; CHECK: exit
; CHECK-NOT: gc_preserve_end
; CHECK: ret void
define void @nest(ptr %p, i1 %c) {
  br label %outer
outer:
  %x = load ptr addrspace(10), ptr %p
  br label %inner
inner:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @llvm.julia.gc_preserve_end(token %t)
  br i1 %c, label %exit, label %more
more:
  br i1 %c, label %inner, label %latch
latch:
  br label %outer
exit:
  ret void
}

; CHECK-LABEL: define {{.*}} @catchswitch_exit(
; CHECK-NEXT: %t = call token
; CHECK-NOT: call void @llvm.julia.gc_preserve_end
; CHECK: ret void
define void @catchswitch_exit(ptr addrspace(10) %x) personality ptr @work {
  br label %loop
loop:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @llvm.julia.gc_preserve_end(token %t)
  invoke void @work() to label %loop unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  catchret from %pad to label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}} @no_preheader(
; CHECK: loop:
; CHECK-NEXT: %t = call token
define void @no_preheader(ptr addrspace(10) %x, ptr %p) {
  indirectbr ptr %p, [label %loop, label %loop, label %exit]
loop:
  %t = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  br label %loop
exit:
  ret void
}

declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @work()
