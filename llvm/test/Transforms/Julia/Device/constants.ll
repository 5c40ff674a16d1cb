; RUN: opt -S %nvptx -passes='jl-device-constants<julia=1.14>' %s | FileCheck %s --implicit-check-not='@"' --implicit-check-not=@jl_

; CHECK-DAG: @julia_object_nothing = internal addrspace(1) constant { i64, i64, i64 } { i64 0, i64 208, i64 0 }, align 16
; CHECK-DAG: @julia_object_true = internal addrspace(1) constant { i64, i64, i64 } { i64 0, i64 192, i64 1 }, align 16
; CHECK-DAG: @julia_object_uint8 = internal addrspace(1) constant { i64, i64, [512 x i64] } { i64 0, i64 352, [512 x i64] [i64 0, i64 352, i64 1, i64 352,
@"+Core.Nothing#1" = internal global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !0
@"jl_sym#odd#2" = private constant ptr @"jl_sym#odd#2.jit", !julia.constgv !0
@"+Main.InImage#3" = external global ptr, !julia.constgv !0
@jl_nothing = external constant ptr
@jl_true = external constant ptr
@jl_boxed_uint8_cache = external constant [256 x ptr]
@"jl_sym#odd#2.jit" = private alias ptr, inttoptr (i64 140000000000016 to ptr)

declare void @use(...)
declare i1 @julia.cpu.have_fma.f64()
declare i1 @julia.cpu.supports.avx2()

; CHECK-LABEL: define void @f(
; CHECK-NEXT: %byte = getelementptr ptr, ptr addrspacecast (ptr addrspace(1) @julia_constant to ptr), i64 %i
; CHECK-NEXT: call void (...) @use(
; CHECK-SAME: ptr inttoptr (i64 140000000000000 to ptr), ptr inttoptr (i64 140000000000016 to ptr), ptr inttoptr (i64 {{[0-9]+}} to ptr),
; CHECK-SAME: @julia_object_nothing{{.*}}@julia_object_true{{.*}}, ptr %byte, i1 true, i1 false)
define void @f(i64 %i) {
  %type = load ptr, ptr @"+Core.Nothing#1"
  %symbol = load ptr, ptr @"jl_sym#odd#2"
  %image = load ptr, ptr @"+Main.InImage#3"
  %nothing = load ptr, ptr @jl_nothing
  %true = load ptr, ptr @jl_true
  %byte = getelementptr ptr, ptr @jl_boxed_uint8_cache, i64 %i
  %fma = call i1 @julia.cpu.have_fma.f64()
  %avx = call i1 @julia.cpu.supports.avx2()
  call void (...) @use(ptr %type, ptr %symbol, ptr %image, ptr %nothing, ptr %true, ptr %byte, i1 %fma, i1 %avx)
  ret void
}

!0 = !{}
