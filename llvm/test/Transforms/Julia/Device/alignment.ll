; Julia overstates alignments, which a GPU punishes.
; RUN: opt -S %nvptx -passes='jl-device-layout<julia=1.10>' %s | FileCheck %s

; CHECK-LABEL: @field(
; CHECK-NEXT: load i32, ptr addrspace(11) %struct, align 4
; CHECK-NEXT: load i32, ptr addrspace(1) %users, align 16
; CHECK-NEXT: load i64, ptr addrspace(11) %struct, align 1
define void @field(ptr addrspace(11) %struct, ptr addrspace(1) %users) {
  load i32, ptr addrspace(11) %struct, align 8
  load i32, ptr addrspace(1) %users, align 16
  load i64, ptr addrspace(11) %struct, align 1
  ret void
}

; Julia 1.10 says of the source what is true of the destination.
; CHECK-LABEL: @wide_field(
; CHECK: load i128, ptr addrspace(11) %from, align 8
define i128 @wide_field(ptr addrspace(11) align 8 %from) {
  %field = load i128, ptr addrspace(11) %from, align 16
  ret i128 %field
}

; CHECK: @claims(ptr sret({ float, i32 }) align 8)
; CHECK: @inside(ptr sret({ float, i32 }) align 4)
; CHECK: @wide(ptr sret([2 x i128]) align 8)
declare void @claims(ptr sret({ float, i32 }) align 8)
declare void @inside(ptr sret({ float, i32 }) align 8)
declare void @wide(ptr sret([2 x i128]))

; CHECK-LABEL: @caller(
; CHECK-NEXT: %small = alloca [2 x i32], align 8
; CHECK: %pair = alloca [2 x i128], align 16
define void @caller() {
  %small = alloca [2 x i32], align 4
  %outer = alloca [3 x i32], align 4
  %pair = alloca [2 x i128], align 8
  call void @claims(ptr sret({ float, i32 }) %small)
  %part = getelementptr i8, ptr %outer, i64 4
  call void @inside(ptr sret({ float, i32 }) %part)
  call void @wide(ptr sret([2 x i128]) %pair)
  ret void
}

; CHECK-LABEL: @copies_to_a_slot(
; CHECK-NEXT: alloca [6 x i8], align 2
; CHECK: @llvm.memcpy{{.*}}(ptr align 2 %slot, ptr align 2 %field
; CHECK: @llvm.memcpy{{.*}}(ptr align 2 %field, ptr align 1 %odd
define void @copies_to_a_slot(ptr %field) {
  %slot = alloca [6 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %slot, ptr align 2 %field, i64 2, i1 false)
  %odd = getelementptr i8, ptr %slot, i64 3
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %field, ptr align 2 %odd, i64 2, i1 false)
  ret void
}
