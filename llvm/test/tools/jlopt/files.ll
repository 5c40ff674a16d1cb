; UNSUPPORTED: system-windows
; RUN: rm -rf %t && split-file %s %t && mkdir %t/out

; Bitcode and text, through files and pipes.
; RUN: jlopt -p dce %t/good.ll -o%t/good.bc
; RUN: jlopt -p dce -S < %t/good.bc | FileCheck %s
; CHECK: ModuleID = '<stdin>'
; CHECK: define i32 @f(i32 %named)

; A failure leaves no new file, and an existing one as it was.
; RUN: echo precious > %t/out/old
; RUN: not jlopt -p dce %t/syntax.ll -o %t/out/new 2> %t/errors
; RUN: not jlopt -p dce %t/broken.ll -o %t/out/old 2>> %t/errors
; RUN: not jlopt -p LowerExcHandlers %S/Inputs/handler.ll -o %t/out/old 2>> %t/errors
; RUN: not jlopt -p 'loop(licm)' %t/good.ll -o %t/out/old 2>> %t/errors
; RUN: not jlopt -p dce %t/good.ll -o %t/out/missing/new 2>> %t/errors
; RUN: not jlopt -p GCInvariantVerifier %t/violation.ll -o %t/out/old 2>> %t/errors
; RUN: FileCheck %s --check-prefix=ERROR --implicit-check-not='Stack dump' < %t/errors
; ERROR: jlopt: error: {{.*}}syntax.ll:1:1: error: expected top-level entity
; ERROR: jlopt: error: {{.*}}broken.ll: the input module is broken
; ERROR: jlopt: error: a runtime fact is missing in function f
; ERROR: jlopt: error: LICM requires MemorySSA
; ERROR: jlopt: error: cannot write '{{.*}}new'
; ERROR: jlopt: error: {{.*}} in function leak
; ERROR: ptrtoint ptr addrspace(10) %object to i64
; RUN: ls %t/out | count 1
; RUN: grep precious %t/out/old

; A link stays a link.
; RUN: ln -s %t/out/old %t/link
; RUN: jlopt -p dce -S -o %t/link - < %t/good.ll
; RUN: FileCheck %s < %t/out/old

;--- good.ll
define i32 @f(i32 %named) {
entry:
  br label %loop
loop:
  br label %loop
}

;--- syntax.ll
function f()

;--- broken.ll
; With this flag, LLVM's reader would abort.
define i32 @f() {
  %a = add i32 %a, 1
  ret i32 %a
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}

;--- violation.ll
define i64 @leak(ptr addrspace(10) %object) {
  %address = ptrtoint ptr addrspace(10) %object to i64
  ret i64 %address
}
