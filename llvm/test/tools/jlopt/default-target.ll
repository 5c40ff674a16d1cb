; Functions of a module without a triple get no target attributes, but -mcpu and
; -mattr still answer their questions about the host's architecture.
; REQUIRES: x86_64-host

; DEFINE: %{jlopt} = jlopt %s -S -julia-version=1.14
; RUN: %{jlopt} -p CPUFeatures | FileCheck %s -DANSWER=false
; RUN: %{jlopt} -p CPUFeatures -mcpu=haswell | FileCheck %s -DANSWER=true
; RUN: %{jlopt} -p 'module(julia<level=0>)' -mattr=+fma | FileCheck %s -DANSWER=true

; Up to 1.13 the CPU is ignored.
; RUN: %{jlopt} -p 'CPUFeatures<julia=1.13>' -mcpu=haswell | FileCheck %s -DANSWER=false
; RUN: %{jlopt} -p 'CPUFeatures<julia=1.14>' -mcpu=haswell | FileCheck %s -DANSWER=true

; CHECK:      define i1 @f()
; CHECK-NEXT:   ret i1 [[ANSWER]]
define i1 @f() {
  %fma = call i1 @julia.cpu.have_fma.f64()
  ret i1 %fma
}

declare i1 @julia.cpu.have_fma.f64()
