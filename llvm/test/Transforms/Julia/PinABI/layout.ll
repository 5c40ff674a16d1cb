; Julia 1.10 and 1.11 align i128 to 8 bytes on x86-64. The bitcode reader makes
; that 16, so the result must not depend on the module's layout.
; RUN: opt -S -passes='jl-pin-abi<julia=1.10>' %s | FileCheck %s --check-prefix=PINNED
; RUN: opt %s | opt -S -passes='jl-pin-abi<julia=1.11>' | FileCheck %s --check-prefix=PINNED
; RUN: opt -S -passes='jl-pin-abi<julia=1.10>,jl-pin-abi<julia=1.10>' %s | FileCheck %s --check-prefix=PINNED
; RUN: opt -S -passes='jl-pin-abi<julia=1.12>' %s | FileCheck %s --check-prefix=KEPT

; On AArch64 it has always been 16, and on 32-bit x86 it was 4.
; RUN: sed -e '/^target triple/s/x86_64/aarch64/' -e '/^target datalayout/s/-f80/-i128:128&/' %s \
; RUN:   | opt -S -passes='jl-pin-abi<julia=1.10>' | FileCheck %s --check-prefix=KEPT
; RUN: sed -e '/^target triple/s/x86_64/i686/' -e '/^target datalayout/s/e-m:e/&-p:32:32/;s/-i64:64//' %s \
; RUN:   | opt -S -passes='jl-pin-abi<julia=1.10>' | FileCheck %s --check-prefix=X86

; RUN: not opt -S -passes=jl-pin-abi %s 2>&1 | FileCheck %s --check-prefix=OPEN
; OPEN: differ in 128-bit integers aligned to 16 bytes; give the version

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

; PINNED: @record = constant <{ i8, [7 x i8], i128 }> <{ i8 1, [7 x i8] zeroinitializer, i128 2 }>, align 8
; PINNED: @outside = external global i128, align 8
; KEPT:   @record = constant { i8, i128 }
; KEPT:   @outside = external global i128{{$}}
@record = constant { i8, i128 } { i8 1, i128 2 }
@outside = external global i128

; PINNED: @shared = global [24 x i8] zeroinitializer, comdat, align 8
; PINNED: @field = alias i128, getelementptr (i8, ptr @shared, i64 8)
$shared = comdat any
@shared = global { i8, i128 } zeroinitializer, comdat
@field = alias i128, getelementptr ({ i8, i128 }, ptr @shared, i32 0, i32 1)

; PINNED-LABEL: @element(
; PINNED-NEXT:  [[START:%.*]] = mul i64 %index, 24
; PINNED-NEXT:  [[FIELD:%.*]] = add i64 [[START]], 8
; PINNED-NEXT:  %at = getelementptr i8, ptr %records, i64 [[FIELD]]
; KEPT:         %at = getelementptr { i16, i128 }, ptr %records
; X86:          [[START:%.*]] = mul i32 %{{.*}}, 20
; X86-NEXT:     add i32 [[START]], 4
define ptr @element(ptr %records, i64 %index) {
  %at = getelementptr { i16, i128 }, ptr %records, i64 %index, i32 1
  ret ptr %at
}

; PINNED-LABEL: @whole(
; PINNED:       [[FIELD:%.*]] = getelementptr inbounds i8, ptr %from, i64 8
; PINNED-NEXT:  load i128, ptr [[FIELD]], align 8
define { i64, i128 } @whole(ptr %from) {
  %value = load { i64, i128 }, ptr %from, align 8
  ret { i64, i128 } %value
}

; Root placement counts the references in these types.
; PINNED-LABEL: @references(
; PINNED-NEXT:  alloca <{ i8, [7 x i8], i128, ptr addrspace(10) }>, align 8
; PINNED-NEXT:  alloca [2 x <{ ptr addrspace(10), i128 }>], align 8
; PINNED-NEXT:  call void %callee(ptr sret(<{ i8, [7 x i8], i128, ptr addrspace(10) }>) align 8 %result)
define void @references(ptr %callee) {
  %result = alloca { i8, i128, ptr addrspace(10) }, align 8
  %pairs = alloca [2 x { ptr addrspace(10), i128 }], align 8
  call void %callee(ptr sret({ i8, i128, ptr addrspace(10) }) %result)
  ret void
}

; No field moves here, but the caller's buffer is less aligned than LLVM assumes.
; PINNED: declare void @pair(ptr sret([2 x i128]) align 8)
; KEPT:   declare void @pair(ptr sret([2 x i128]))
declare void @pair(ptr sret([2 x i128]))
