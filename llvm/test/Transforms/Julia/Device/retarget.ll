; RUN: opt -S %amdgpu -disable-verify -passes='jl-device-layout,jl-device-retarget,verify' %s \
; RUN:   | FileCheck %s --implicit-check-not='call{{.*}}@julia.safepoint' --implicit-check-not=swift

; CHECK: @table = private addrspace(1) constant i64 1
@table = private constant i64 1

declare ptr @julia.get_pgcstack()
declare void @julia.safepoint(ptr)
declare i32 @julia.cancellation_point()
declare void @llvm.lifetime.start.p0(i64, ptr)
; CHECK: declare i64 @j_g_2(ptr nonnull)
declare swiftcc i64 @j_g_2(ptr nonnull swiftself, ptr nonnull)

; CHECK: define i64 @julia_f_1(i64 signext %x) #[[ATTRS:[0-9]+]] {
; CHECK-NEXT: %slot = alloca i64, align 8, addrspace(5)
; CHECK-NEXT: [[GENERIC:%.*]] = addrspacecast ptr addrspace(5) %slot to ptr
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: call void @llvm.lifetime.start.p5({{.*}}%slot)
; CHECK-NEXT: load i64, ptr addrspacecast (ptr addrspace(1) @table to ptr)
; CHECK-NEXT: %r = call i64 @j_g_2(ptr nonnull [[GENERIC]])
define swiftcc i64 @julia_f_1(ptr nonnull swiftself "gcstack" %stack, i64 signext %x) #0 {
  %slot = alloca i64, align 8
  %pgcstack = call ptr @julia.get_pgcstack()
  %field = getelementptr i8, ptr %pgcstack, i64 16
  %state = load ptr, ptr %field
  %page = load ptr, ptr %state
  fence syncscope("singlethread") seq_cst
  call void @julia.safepoint(ptr %page)
  fence syncscope("singlethread") seq_cst
  %reset = call i32 @julia.cancellation_point()
  fence seq_cst
  call void @llvm.lifetime.start.p0(i64 8, ptr %slot)
  %one = load i64, ptr @table
  %r = call swiftcc i64 @j_g_2(ptr nonnull swiftself %stack, ptr nonnull %slot)
  ret i64 %r
}

; Julia leaves out this cast when a callee returns a Union.
; CHECK-LABEL: @mismatch(
; CHECK-NEXT: [[CAST:%.*]] = addrspacecast ptr addrspace(5) %buffer to ptr
; CHECK-NEXT: call void @fill(ptr [[CAST]])
declare void @fill(ptr)
define void @mismatch(ptr addrspace(5) %buffer) {
  call void @fill(ptr addrspace(5) %buffer)
  ret void
}

; CHECK: attributes #[[ATTRS]] = { noinline "target-cpu"="gfx90a" }
attributes #0 = { noinline sspstrong uwtable "frame-pointer"="all" "probe-stack"="inline-asm" "target-cpu"="znver3" "target-features"="+avx2" }
