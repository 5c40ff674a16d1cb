; RUN: opt -S %nvptx -passes='jl-device-throws<julia=1.12>' %s | FileCheck %s

@"+Core.DomainError#1" = internal global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}
@jl_diverror_exception = external constant ptr

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @ijl_apply_generic(ptr addrspace(10), ptr, i32)
declare ptr addrspace(10) @ijl_box_int64(i64)
declare void @ijl_throw(ptr addrspace(12))
declare void @ijl_bounds_error_int(ptr addrspace(12), i64)
declare void @ijl_type_error(ptr, ptr addrspace(10), ptr addrspace(12))
declare void @j_throw_inexacterror_7() noreturn
declare void @llvm.trap()

; CHECK-LABEL: @julia_thrower_1(
; CHECK: call void (...) @julia.device.throw() #[[DOMAIN:[0-9]+]]
; CHECK-NEXT: unreachable
define void @julia_thrower_1() noinline noreturn {
  %type = load ptr, ptr @"+Core.DomainError#1"
  %tag = addrspacecast ptr %type to ptr addrspace(10)
  %error = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %tag)
  %rooted = addrspacecast ptr addrspace(10) %error to ptr addrspace(12)
  call void @ijl_throw(ptr addrspace(12) %rooted)
  unreachable
}

; A path that ends in neither a throw nor a return keeps its stores. Here the
; callee throws for this argument only.
; CHECK-LABEL: @ends_in_call(
; CHECK: @ijl_box_int64
; CHECK: store i64 1, ptr addrspace(1) %out
; CHECK-NEXT: @julia_picky_2(
define void @ends_in_call(i1 %c, ptr addrspace(1) %out) {
  %box = call ptr addrspace(10) @ijl_box_int64(i64 1)
  br i1 %c, label %fail, label %ok
fail:
  call void @julia_thrower_1()
  unreachable
ok:
  store i64 1, ptr addrspace(1) %out
  call void @julia_picky_2(i1 true)
  call void @llvm.trap()
  unreachable
}

define void @julia_picky_2(i1 %c) noinline {
  br i1 %c, label %fail, label %ok
fail:
  call void @julia_thrower_1()
  unreachable
ok:
  ret void
}

; CHECK-LABEL: @endless(
; CHECK: @ijl_box_int64
; CHECK: store volatile i64 1, ptr addrspace(1) %out
define void @endless(i1 %c, ptr addrspace(1) %out) {
  %box = call ptr addrspace(10) @ijl_box_int64(i64 1)
  br i1 %c, label %fail, label %loop
fail:
  call void @julia_thrower_1()
  unreachable
loop:
  store volatile i64 1, ptr addrspace(1) %out
  br label %loop
}

; The store before the first use of the runtime stays, and the loop after it goes.
; CHECK-LABEL: @builds_message(
; CHECK: fail:
; CHECK-NEXT: store i64 1, ptr addrspace(1) %out
; CHECK-NEXT: call void (...) @julia.device.throw() #[[DOMAIN]]
; CHECK-NEXT: unreachable
; CHECK-NOT: loop:
; CHECK: ok:
; CHECK-NEXT: @ijl_box_int64
define void @builds_message(i1 %c, ptr addrspace(1) %out) {
  br i1 %c, label %fail, label %ok
fail:
  store i64 1, ptr addrspace(1) %out
  %box = call ptr addrspace(10) @ijl_box_int64(i64 1)
  br label %loop
loop:
  %text = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, ptr addrspace(10) %box)
  %again = icmp eq ptr addrspace(10) %text, null
  br i1 %again, label %loop, label %throw
throw:
  call void @julia_thrower_1()
  call void @llvm.trap()
  unreachable
ok:
  %kept = call ptr addrspace(10) @ijl_box_int64(i64 2)
  ret void
}

; A loop that only a throw ends still does its work.
; CHECK-LABEL: @runs_until_out_of_bounds(
; CHECK: @ijl_box_int64
; CHECK-NEXT: store i64 1, ptr addrspace(1) %out
; CHECK: call void (...) @julia.device.throw() #[[BOUNDS:[0-9]+]]
define void @runs_until_out_of_bounds(i1 %again, ptr addrspace(1) %out) {
  br label %loop
loop:
  %box = call ptr addrspace(10) @ijl_box_int64(i64 1)
  store i64 1, ptr addrspace(1) %out
  br i1 %again, label %loop, label %throw
throw:
  call void @ijl_bounds_error_int(ptr addrspace(12) null, i64 1)
  unreachable
}

; CHECK-LABEL: @either(
; CHECK-NEXT: call void (...) @julia.device.throw() #[[EITHER:[0-9]+]]
define void @either(i1 %c) {
  %length = load i64, ptr inttoptr (i64 140000000000016 to ptr)
  br i1 %c, label %divide, label %convert
divide:
  %error = load ptr, ptr @jl_diverror_exception
  %rooted = addrspacecast ptr %error to ptr addrspace(12)
  call void @ijl_throw(ptr addrspace(12) %rooted)
  unreachable
convert:
  call void @j_throw_inexacterror_7()
  unreachable
}

; A trap guards the access behind it, and is no throw.
; CHECK-LABEL: @traps(
; CHECK-NEXT: @ijl_box_int64
; CHECK-NEXT: @llvm.trap
define void @traps() {
  %box = call ptr addrspace(10) @ijl_box_int64(i64 1)
  call void @llvm.trap()
  unreachable
}

; CHECK-DAG: #[[DOMAIN]] = {{.*}}nomerge{{.*}}"DomainError"
; CHECK-DAG: #[[BOUNDS]] = {{.*}}"BoundsError"
; CHECK-DAG: #[[EITHER]] = {{.*}}"DivideError or exception in throw_inexacterror"
