; Every level keeps the size that Julia 1.10 gives a record with an Int128, from
; text and from bitcode, whose reader aligns i128 to 16 bytes.
; RUN: opt -S -passes='julia<level=0;julia=1.10>' %s | FileCheck %s
; RUN: opt -S -passes='julia<level=1;julia=1.11>' %s | FileCheck %s
; RUN: opt %s | opt -S -passes='julia<level=2;julia=1.10>' | FileCheck %s
; RUN: opt %s | opt -S -passes='julia<level=3;julia=1.11>' | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @element(
; CHECK-NOT:   i128
; CHECK:       {{mul .*, 24|\[24 x i8\]}}
; CHECK-NOT:   i128
; CHECK:       ret ptr
define ptr @element(ptr %records, i64 %index) {
  %at = getelementptr { i16, i128 }, ptr %records, i64 %index
  ret ptr %at
}
