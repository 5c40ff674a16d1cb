; RUN: opt -S %nvptx -passes='jl-device-peephole<julia=1.12>' %s | FileCheck %s
; RUN: opt -S %nvptx -passes='julia-device<julia=1.12>' %s | FileCheck %s --check-prefix=PIPELINE

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

; CHECK-LABEL: @position(
; CHECK:      [[WIDE:%.*]] = zext i32 %tid to i64
; CHECK:      [[K:%.*]] = add nuw i64 %start, [[WIDE]]
; CHECK-NEXT: [[OUT:%.*]] = icmp sge i64 [[K]], %n
; CHECK-NEXT: select i1 [[OUT]], i64 -1, i64 [[K]]
; PIPELINE-LABEL: @position(
; PIPELINE-NOT: add {{.*}}, {{-?}}1{{$}}
; PIPELINE:     ret
define i64 @position(i32 %block, i64 %n) {
  %tid = call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = zext i32 %block to i64
  %t = add nuw i32 %tid, 1
  %wide = zext i32 %t to i64
  %i = add nuw i64 %start, %wide
  %out = icmp sgt i64 %i, %n
  %k = add i64 %i, -1
  %r = select i1 %out, i64 -1, i64 %k
  ret i64 %r
}

; CHECK-LABEL: @matrix(
; CHECK:      [[ROW:%.*]] = zext i32 %tid to i64
; CHECK-NEXT: icmp ult i64 [[ROW]], 1
; CHECK:      [[K:%.*]] = add i64 %start, [[ROW]]
; CHECK-NEXT: [[A:%.*]] = getelementptr float, ptr %p, i64 [[K]]
; CHECK-NEXT: [[B:%.*]] = getelementptr float, ptr [[A]], i64 1
; CHECK-NEXT: [[C:%.*]] = getelementptr i8, ptr [[B]], i64 -4
; CHECK-NEXT: ptr null, ptr [[C]]
define ptr @matrix(ptr %p, i64 %rows, i64 %column) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %t = add nuw i32 %tid, 1
  %i = zext i32 %t to i64
  %first = icmp ult i64 %i, 2
  %start = mul i64 %rows, %column
  %row = getelementptr float, ptr %p, i64 %i
  %back = getelementptr i8, ptr %row, i64 -4
  %element = getelementptr float, ptr %back, i64 %start
  %r = select i1 %first, ptr null, ptr %element
  ret ptr %r
}

; CHECK-LABEL: @may_wrap(
; CHECK:      %t = add i32 %tid, 1
; CHECK-NEXT: %wide = zext i32 %t to i64
define i64 @may_wrap() {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %t = add i32 %tid, 1
  %wide = zext i32 %t to i64
  ret i64 %wide
}

; The sum may be the least Int64, and one less the greatest.
; CHECK-LABEL: @may_be_negative(
; CHECK:      [[I:%.*]] = add i64 {{%.*}}, 1
; CHECK-NEXT: icmp sgt i64 [[I]], %n
define i1 @may_be_negative(i64 %start, i64 %n) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %t = add nuw i32 %tid, 1
  %wide = zext i32 %t to i64
  %i = add i64 %start, %wide
  %out = icmp sgt i64 %i, %n
  ret i1 %out
}

; CHECK-LABEL: @squares(
; CHECK:      [[BITS:%.*]] = bitcast double %sum to i64
; CHECK-NEXT: icmp ugt i64 [[BITS]], 4616189618054758400
; CHECK:      fcmp ogt double %sum, 4.0
; CHECK:      fcmp ole double %sum, -4.0
; CHECK:      fcmp ole double %mixed, 4.0
define void @squares(ptr %p, double %x, double %y) {
  %xx = fmul double %x, %x
  %yy = fmul double %y, %y
  %sum = fadd double %xx, %yy
  %same = fcmp ugt double %sum, 4.0
  store volatile i1 %same, ptr %p
  %false_for_nan = fcmp ogt double %sum, 4.0
  store volatile i1 %false_for_nan, ptr %p
  %negative_limit = fcmp ole double %sum, -4.0
  store volatile i1 %negative_limit, ptr %p
  %mixed = fadd double %xx, %y
  %any_sign = fcmp ole double %mixed, 4.0
  store volatile i1 %any_sign, ptr %p
  ret void
}
