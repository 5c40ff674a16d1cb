; A prerelease counts as the release that it leads to, and a Julia that is not
; known yet as the newest one. Only that reads the GC stack's offset from a
; variable in JIT code.
; DEFINE: %{lower} = opt -S %s -mtriple=x86_64-unknown-linux-gnu -passes='jl-lower-ptls<tls-offset=-8;tls-elf-support=yes>'
; RUN: %{lower} -julia-version=1.14.99 | FileCheck %s --check-prefix=V14
; RUN: %{lower} -julia-version=1.15.0-DEV.12 | FileCheck %s --check-prefix=V15
; RUN: %{lower} -julia-version=1.16 | FileCheck %s --check-prefix=V15
; RUN: %{lower} -julia-version=1.10.0-rc1 | FileCheck %s --check-prefix=V10
; RUN: not %{lower} -julia-version=1.9.4 2>&1 | FileCheck %s --check-prefix=OLD

; V10: getelementptr i8, ptr %thread_ptr, i64 -8
; V14: getelementptr inbounds i8, ptr %thread_ptr, i64 -8
; V15: load i64, ptr @jl_image_tls_offset
; OLD: Julia 1.9.4 is not supported
define ptr @f() {
  %s = call ptr @julia.get_pgcstack()
  ret ptr %s
}

declare ptr @julia.get_pgcstack()
