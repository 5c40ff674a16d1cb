; REQUIRES: x86-registered-target
; A single pass of Julia's sees Julia's offsets too, whatever the reader of
; bitcode makes of the data layout. LLVM's own passes are left to it.
; RUN: opt %s | jlopt -julia-version=1.10 -passes='function(AllocOpt)' -S | FileCheck %s
; RUN: opt %s | jlopt -julia-version=1.10 -passes='function(dce)' -S | FileCheck %s --check-prefix=KEPT

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

; CHECK: getelementptr i8, ptr %record, i64 8
; KEPT:  getelementptr { i64, i128 }
define ptr @field(ptr %record) {
  %at = getelementptr { i64, i128 }, ptr %record, i32 0, i32 1
  ret ptr %at
}
