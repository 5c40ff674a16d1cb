; An unmarked module needs a version only if the answer depends on it.
; REQUIRES: x86-registered-target
; RUN: opt -S -mtriple=x86_64 -mattr=+fma -passes=jl-cpu-features %s | FileCheck %s
; RUN: not opt -S -mtriple=x86_64 -mcpu=haswell -passes=jl-cpu-features %s 2>&1 | FileCheck %s --check-prefix=ASK

; CHECK: ret i1 true
; ASK: error: cannot tell which of Julia 1.10 to 1.15 wrote {{.*}} CPU questions answered by the subtarget
define i1 @f() {
  %answer = call i1 @julia.cpu.have_fma.f64()
  ret i1 %answer
}

declare i1 @julia.cpu.have_fma.f64()
