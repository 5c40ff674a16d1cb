; RUN: opt -julia-version=1.12 -passes='jl-late-lower-gc-frame,jl-verify-roots' -S %s | FileCheck %s

declare ptr @julia.get_pgcstack()
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare ptr addrspace(10) @make()
declare void @safepoint()

; No end dominates the join, so %x is in the frame there. It must not have died
; on the way.
; CHECK-LABEL: define void @rejoined(
; CHECK:       store ptr addrspace(10) %x
; CHECK-NOT:   store
; CHECK:       ret void
define void @rejoined(i1 %c) {
  %stack = call ptr @julia.get_pgcstack()
  %x = call ptr addrspace(10) @make()
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @safepoint()
  br i1 %c, label %ended, label %join
ended:
  call void @llvm.julia.gc_preserve_end(token %token)
  call void @safepoint()
  br label %join
join:
  call void @safepoint()
  ret void
}

; The next turn preserves another object.
; CHECK-LABEL: define void @begun_again(
; CHECK:       store ptr addrspace(10) %x
; CHECK:       ended:
; CHECK:       store ptr addrspace(10) null
; CHECK-NEXT:  call void @safepoint()
define void @begun_again() {
  %stack = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %x = call ptr addrspace(10) @make()
  %token = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %x)
  call void @safepoint()
  br label %ended
ended:
  call void @llvm.julia.gc_preserve_end(token %token)
  call void @safepoint()
  br label %loop
}
