; A constant may take the place of the slot that it is copied to, and is then not on the stack.
; RUN: opt -S %nvptx -passes='jl-device-addrspaces<julia=1.12>,function(infer-address-spaces,instsimplify,instcombine)' %s \
; RUN:   | FileCheck %s --implicit-check-not='addrspace(5)'

@table = private constant [4 x float] [float 1.0, float 2.0, float 3.0, float 5.0], align 16

; CHECK-LABEL: @lookup(
; CHECK-NEXT: getelementptr {{.*}}ptr @table
define float @lookup(i64 %i) {
  %slot = alloca [4 x float], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %slot, ptr align 16 @table, i64 16, i1 false)
  %element = getelementptr inbounds float, ptr %slot, i64 %i
  %x = load float, ptr %element
  ret float %x
}
