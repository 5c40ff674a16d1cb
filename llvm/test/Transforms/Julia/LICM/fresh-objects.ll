; Objects that each iteration needs anew.
; RUN: opt -S %s -passes='loop-mssa(jl-licm<julia=1.14>)' -verify-memoryssa \
; RUN:   -pass-remarks-missed=julia-licm 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare i32 @setjmp(ptr) returns_twice
declare void @throw(ptr addrspace(10)) noreturn
declare void @keep_and_maybe_throw(ptr addrspace(10))
declare i1 @poll(i64)

; The throw seems to leave the loop, but the handler goes on with it.
; REMARK: not hoisting gc allocation call because it may escape
; CHECK-LABEL: @caught(
; CHECK:       loop:
; CHECK-NEXT:  %object = call
define void @caught(ptr addrspace(10) %type, ptr %buffer) {
  br label %loop
loop:
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  %thrown = call i32 @setjmp(ptr %buffer)
  %again = icmp ne i32 %thrown, 0
  br i1 %again, label %loop, label %raise
raise:
  call void @throw(ptr addrspace(10) %object)
  unreachable
}

; So does any other call on the way out.
; REMARK: not hoisting gc allocation call because it may escape
; CHECK-LABEL: @kept_on_the_way_out(
; CHECK:       loop:
; CHECK-NEXT:  %object = call
define void @kept_on_the_way_out(ptr addrspace(10) %type, ptr %buffer) {
  br label %loop
loop:
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  %thrown = call i32 @setjmp(ptr %buffer)
  %again = icmp ne i32 %thrown, 0
  br i1 %again, label %loop, label %leave
leave:
  call void @keep_and_maybe_throw(ptr addrspace(10) %object)
  ret void
}

; A handler around the loop can only start it afresh.
; CHECK-LABEL: @caught_outside(
; CHECK-NEXT:  @setjmp(
; CHECK-NEXT:  %object = call
define void @caught_outside(ptr addrspace(10) %type, ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  br label %loop
loop:
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  %again = call i1 @poll(i64 0)
  br i1 %again, label %loop, label %raise
raise:
  call void @throw(ptr addrspace(10) %object)
  unreachable
}

; CHECK-LABEL: @not_thrown(
; CHECK-NEXT:  %object = call
define void @not_thrown(ptr addrspace(10) %type, ptr %buffer) {
  br label %loop
loop:
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  %thrown = call i32 @setjmp(ptr %buffer)
  store i32 %thrown, ptr addrspace(10) %object
  br label %loop
}

; REMARK-COUNT-2: because it must start out zero in each iteration
; CHECK-LABEL: @zeroed(
; CHECK-NEXT:  %unwritten = call
; CHECK:       loop:
; CHECK-NEXT:  %whole = call
; CHECK:       %part = call
define void @zeroed(ptr addrspace(10) %type) {
  br label %loop
loop:
  %whole = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type) allockind("alloc,zeroed")
  %a = load i64, ptr addrspace(10) %whole
  store i64 7, ptr addrspace(10) %whole
  %part = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) %type) [ "julia.gc_alloc_zeroinit"(i64 0, i64 8) ]
  %b = atomicrmw add ptr addrspace(10) %part, i64 1 monotonic
  %unwritten = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type) allockind("alloc,zeroed")
  %c = load i64, ptr addrspace(10) %unwritten
  br label %loop
}
