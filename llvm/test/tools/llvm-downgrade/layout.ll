; LLVM 7 aligns i128 to 8 bytes on x86, and would move the second field.
; RUN: llvm-downgrade --to=7 < %s | FileCheck %s

; CHECK: target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%wide = type { i8, i128 }

; CHECK: @g = global <{ i8, [15 x i8], i128 }> <{ i8 1, [15 x i8] zeroinitializer, i128 2 }>, align 16
@g = global %wide { i8 1, i128 2 }
; CHECK: @address = global i8* getelementptr (i8, i8* bitcast ({{.*}} @g to i8*), i64 16)
@address = global ptr getelementptr (%wide, ptr @g, i32 0, i32 1)

; CHECK-LABEL: define void @f([32 x i8]* byval align 16 %p, i64 %i)
; CHECK: %slot = alloca [32 x i8], align 16
; CHECK: getelementptr inbounds i8, i8* {{.*}}, i64 16
; CHECK: load i128, i128* {{.*}}, align 16
; CHECK: mul i64 %i, 32
; CHECK: getelementptr { i8, i64 }, { i8, i64 }*
define void @f(ptr byval(%wide) %p, i64 %i) {
  %slot = alloca %wide
  %v = load %wide, ptr %p
  %moves = getelementptr %wide, ptr %slot, i64 %i
  %stays = getelementptr { i8, i64 }, ptr %slot, i64 %i
  ret void
}
