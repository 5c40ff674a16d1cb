; Where the version and the facts come from when no Julia is asked.
; REQUIRES: x86-registered-target

; DEFINE: %{lower} = jlopt -S -passes=LowerExcHandlers %S/Inputs/handler.ll
; DEFINE: %{host} = -julia-host-triple=x86_64-unknown-linux-gnu

; RUN: env JULIA_PASSES_VERSION=1.12.5 %{lower} %{host} \
; RUN:   | FileCheck %s --check-prefix=BUILTIN --implicit-check-not='!'
; RUN: env JULIA_PASSES_VERSION=1.10.4 %{lower} %{host} -julia-version=1.12.5 \
; RUN:   | FileCheck %s --check-prefix=BUILTIN
; BUILTIN: alloca i8, i32 264, align 16

; RUN: %{lower} -julia-runtime-facts %S/Inputs/facts.json | FileCheck %s --check-prefix=FILE
; FILE: alloca i8, i32 400, align 32

; The host stands in only for a triple that names no platform of Julia's.
; RUN: not %{lower} %{host} -julia-version=1.12.5 -mtriple=x86_64-apple-macosx 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MISSING
; RUN: not %{lower} -julia-host-triple=aarch64-linux-gnu -julia-version=1.12.5 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MISSING
; MISSING: the runtime fact handler-size {{.*}} is not known

; Code for the JIT needs a tls-offset, wherever the output goes.
; DEFINE: %{julia} = jlopt %s -julia-version=1.12.5 -passes=julia -print-before=AfterOptimization
; RUN: not %{julia} -load libjulia-codegen.so -o /dev/null 2>&1 | FileCheck %s --check-prefix=PROCESS
; PROCESS: the runtime fact tls-offset {{.*}} is not known
; RUN: %{julia} -load libjulia-codegen.so -o /dev/null -p 'julia<tls-offset=-24>' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GIVEN
; GIVEN: getelementptr inbounds i8, ptr %thread_ptr, i64 -24

target triple = "x86_64-unknown-linux-gnu"

declare ptr @julia.get_pgcstack()

define ptr @f() {
  %stack = call ptr @julia.get_pgcstack()
  ret ptr %stack
}
