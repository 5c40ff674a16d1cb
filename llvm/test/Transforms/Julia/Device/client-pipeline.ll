; GPUCompiler.jl runs the extension points in a pipeline that lowers the IR itself.
; Older versions of opt have no names for them; a unit test covers those.
; REQUIRES: llvm-22
; RUN: opt -S %nvptx -passes='pipeline-start-callbacks<O2>,pipeline-early-simplification-callbacks<O2>' %s \
; RUN:   | FileCheck %s --implicit-check-not=julia.lowered
; CHECK: call ptr @julia.get_pgcstack()

declare ptr @julia.get_pgcstack()
define void @julia_f_1() {
  %stack = call ptr @julia.get_pgcstack()
  ret void
}
