; try and catch become branches.
; RUN: opt -S %nvptx -passes='jl-device-throws<julia=1.12>,jl-device-handlers<julia=1.12>' %s \
; RUN:   | FileCheck %s --implicit-check-not='call {{.*}}@ijl_' --implicit-check-not=volatile
; RUN: llc %amdgpu -verify-machineinstrs %s -o /dev/null
; RUN: llc %nvptx %s -o - | FileCheck %s --check-prefix=PTX
; PTX: .entry catches(
; PTX-NOT: julia_fail
; PTX: .entry plain(
; PTX: julia_fail

@jl_diverror_exception = external constant ptr
declare ptr @julia.get_pgcstack()
declare { i32, ptr } @julia.except_enter(ptr) returns_twice
declare i64 @ijl_excstack_state(ptr)
declare void @ijl_restore_excstack(ptr, i64)
declare void @ijl_pop_handler(ptr, i32)
declare void @ijl_pop_handler_noexcept(ptr, i32)
declare void @ijl_throw(ptr addrspace(12))

; CHECK-LABEL: define internal i64 @divide(
; CHECK: @julia.device.throw
define internal i64 @divide(i64 %x) {
  %zero = icmp eq i64 %x, 0
  br i1 %zero, label %fail, label %pass
fail:
  %error = load ptr, ptr @jl_diverror_exception
  %rooted = addrspacecast ptr %error to ptr addrspace(12)
  call void @ijl_throw(ptr addrspace(12) %rooted)
  unreachable
pass:
  %quotient = udiv i64 100, %x
  ret i64 %quotient
}

; CHECK-LABEL: @catches(
; CHECK: store i64 1, ptr %progress
; CHECK-NEXT: call i64 @[[COPY:divide.*]](ptr %record, i64 %x)
; CHECK: br i1 %{{.*}}, label %caught,
define ptx_kernel void @catches(ptr addrspace(1) %out, i64 %x) {
  %progress = alloca i64
  %task = call ptr @julia.get_pgcstack()
  %state = call i64 @ijl_excstack_state(ptr %task)
  %entered = call { i32, ptr } @julia.except_enter(ptr %task)
  %jumped = extractvalue { i32, ptr } %entered, 0
  %buffer = extractvalue { i32, ptr } %entered, 1
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %try, label %catch
try:
  store ptr %buffer, ptr %task
  store volatile i64 1, ptr %progress
  %quotient = call i64 @divide(i64 %x)
  call void @ijl_pop_handler_noexcept(ptr %task, i32 1)
  store i64 %quotient, ptr addrspace(1) %out
  ret void
catch:
  call void @ijl_pop_handler(ptr %task, i32 1)
  %reached = load volatile i64, ptr %progress
  store i64 %reached, ptr addrspace(1) %out
  call void @ijl_restore_excstack(ptr %task, i64 %state)
  ret void
}

; Code without a handler stays as it is.
; CHECK-LABEL: @plain(
; CHECK-NEXT: call i64 @divide(i64 %x)
define ptx_kernel void @plain(ptr addrspace(1) %out, i64 %x) {
  %quotient = call i64 @divide(i64 %x)
  store i64 %quotient, ptr addrspace(1) %out
  ret void
}

; CHECK: define internal i64 @[[COPY]](ptr %record, i64 %x)
; CHECK-NOT: @julia.device.throw
; CHECK: unwind:
; CHECK: store i8 1
; CHECK-NEXT: ret i64 0

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
