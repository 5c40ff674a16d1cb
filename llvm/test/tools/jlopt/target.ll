; REQUIRES: x86-registered-target

; RUN: jlopt %s -S -p dce -mtriple=x86_64-linux-gnu -mcpu=haswell -mattr=sse4a -mattr=-avx2,+aes \
; RUN:   | FileCheck %s
; CHECK: target datalayout = "e-m:e-
; CHECK: target triple = "x86_64-unknown-linux-gnu"
; CHECK: define i1 @plain() [[PLAIN:#[0-9]+]]
; CHECK: define void @own() [[OWN:#[0-9]+]]
; CHECK: [[PLAIN]] = { "target-cpu"="haswell" "target-features"="+sse4a,-avx2,+aes" }
; CHECK: [[OWN]] = { "target-cpu"="k8" "target-features"="+mmx,+sse4a,-avx2,+aes" }

; RUN: jlopt %s -S -p dce -mtriple=x86_64-linux-gnu -mcpu=native -mattr=-aes \
; RUN:   | FileCheck %s --check-prefix=NATIVE --implicit-check-not='"native"'
; NATIVE: "target-features"="{{[-+].+}},-aes"

; RUN: jlopt %s -S -p dce -mtriple=abacus -mcpu=haswell 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=haswell
; UNKNOWN: jlopt: warning: there is no target machine for 'abacus'
; UNKNOWN: target triple = "abacus"

define i1 @plain() {
  ret i1 true
}

define void @own() "target-cpu"="k8" "target-features"="+mmx" {
  ret void
}
