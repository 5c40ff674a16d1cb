; No construct of the dialect gets past the pipeline unnoticed.
; RUN: split-file %s %t

; RUN: not opt -disable-output -passes='julia<julia=1.12>' %t/new.ll 2>&1 | FileCheck %s --check-prefix=NEW
; NEW: error: {{.*}}new.ll: the module does not fit its Julia version
; NEW-NEXT: in f: Julia 1.12 has no julia.object_write_barrier
; NEW-NEXT: hint: it is from Julia 1.14 to 1.15; check the module's version
; NEW-NEXT: in f: Julia 1.12 has no attribute "gcstack"
; NEW-NEXT: hint: it is from Julia 1.13 to 1.15
; NEW-NEXT: in f: Julia 1.12 has no attribute "julia.return_roots"
; RUN: opt -disable-output -passes='julia<julia=1.14>' %t/new.ll

; RUN: not opt -disable-output -passes='julia<julia=1.13>' %t/old.ll 2>&1 | FileCheck %s --check-prefix=OLD
; OLD: in f: Julia 1.13 has no julia.except_enter
; OLD-NEXT: hint: it is from Julia 1.10 to 1.12

; jl-expand-atomic-modify skips an optnone function.
; RUN: not opt -disable-output -passes='julia<julia=1.13>' %t/skipped.ll 2>&1 | FileCheck %s --check-prefix=LEFT
; LEFT: some of Julia's intrinsics were not lowered
; LEFT-NEXT: in f: julia.atomicmodify.i8.p0 is still used
; RUN: opt -disable-output -passes='julia<julia=1.13;no_lower_intrinsics>' %t/skipped.ll

;--- new.ll
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
define void @f(ptr "gcstack" %stack, ptr "julia.return_roots"="1" %roots, ptr addrspace(10) %x) {
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %x)
  ret void
}

;--- old.ll
declare i32 @julia.except_enter()
define void @f() {
  call i32 @julia.except_enter()
  ret void
}

;--- skipped.ll
declare { i8, i8 } @julia.atomicmodify.i8.p0(ptr, ptr, i8, i8, ...)
define void @f(ptr %p, ptr %op) noinline optnone {
  call { i8, i8 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i8.p0(ptr align 1 %p, ptr %op, i8 2, i8 1)
  ret void
}
