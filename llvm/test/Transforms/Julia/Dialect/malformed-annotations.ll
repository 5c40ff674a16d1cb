; Every malformed annotation is reported at once, also in dead code.
; RUN: split-file %s %t
; DEFINE: %{verify} = not opt -disable-output -passes='jl-verify-dialect<julia=1.14>'
; DEFINE: %{cpu} = not opt -disable-output -passes='julia<julia=1.14>'
; DEFINE: %{gpu} = not opt -disable-output -mtriple=nvptx64 -passes='julia-device<julia=1.14>'
; RUN: %{cpu} %t/code.ll 2>&1 | FileCheck %s --check-prefixes=MODULE,CODE
; RUN: %if nvptx-registered-target %{ %{gpu} %t/code.ll 2>&1 | FileCheck %s --check-prefixes=MODULE,CODE %}
; RUN: %{verify} %t/code.ll 2>&1 | FileCheck %s --check-prefixes=MODULE,CODE
; RUN: not opt -disable-output -passes='jl-gc-invariant-verifier<julia=1.14>' %t/code.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=CONSTANT --implicit-check-not=needs

; MODULE: the module is not valid Julia IR
; MODULE: in julia.debug_level: the module flag must be an integer
; MODULE: in julia.safepoint: the name of an intrinsic must be a function's
; MODULE: in julia.gcroot_flush: julia.gcroot_flush cannot have a body
; MODULE: in stack: the attribute "gcstack" needs a pointer
; MODULE: in roots: the attribute "julia.return_roots" must be a number
; CODE:      the attribute "julia.return_roots" must be a number
; CODE:        call void @use(ptr "julia.return_roots"="-1" %p)
; CODE-NEXT: the attribute "julia.return_roots" needs a pointer
; CODE:      the bundle julia.gc_alloc_ptr_offsets needs constant integers
; CODE:      the bundle julia.gc_alloc_ptr_offsets needs a call of julia.gc_alloc_obj
; CODE:      the bundle julia.gc_alloc_zeroinit needs an offset and a size
; CODE:      the bundle julia.gc_alloc_zeroinit needs an offset and a size
; CODE:      the bundle julia.gc_alloc_zeroinit_indirect needs a call that yields an object
; CODE:      a loop ID with julia.simdloop must begin with itself
; CODE:      julia.typeof cannot be called with musttail
; CONSTANT:  the bundle julia.gc_alloc_ptr_offsets needs constant integers

;; A fact is checked even if no pass needs it.
; RUN: sed 's/VALUE/!{}/' %t/fact.ll | %{cpu} 2>&1 | FileCheck %s --check-prefix=FACT
; RUN: sed 's/VALUE/!{}/' %t/fact.ll | %{verify} 2>&1 | FileCheck %s --check-prefix=FACT
; RUN: sed 's/VALUE/i32 -8/' %t/fact.ll | %{cpu} 2>&1 | FileCheck %s --check-prefix=FACT
; RUN: sed 's/VALUE/i32 -8/' %t/fact.ll | %{verify} 2>&1 | FileCheck %s --check-prefix=FACT
; RUN: sed 's/VALUE/!"x"/' %t/fact.ll | %{cpu} 2>&1 | FileCheck %s --check-prefix=FACT
; RUN: sed 's/VALUE/!"x"/' %t/fact.ll | %{verify} 2>&1 | FileCheck %s --check-prefix=FACT
; FACT:      cannot use the module flag julia.runtime.task-ptls
; FACT-NEXT: task-ptls must be

;--- code.ll
@julia.safepoint = global i8 0

define void @julia.gcroot_flush() {
  ret void
}

declare void @stack(i64 "gcstack")
declare void @roots(ptr "julia.return_roots"="two")
declare void @use(...)
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))

define internal ptr addrspace(10) @dead(ptr addrspace(10) %t) {
  %p = alloca i64
  %n = load i64, ptr %p
  call void @use(ptr "julia.return_roots"="-1" %p)
  call void @use(i64 "julia.return_roots"="1" %n)
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %p, i64 8, ptr addrspace(10) %t) [ "julia.gc_alloc_ptr_offsets"(i64 %n) ]
  call void @use() [ "julia.gc_alloc_ptr_offsets"(i64 0) ]
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %p, i64 8, ptr addrspace(10) %t) [ "julia.gc_alloc_zeroinit"(i64 0) ]
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %p, i64 8, ptr addrspace(10) %t) [ "julia.gc_alloc_zeroinit"(i64 0, ptr %p) ]
  call void @use() [ "julia.gc_alloc_zeroinit_indirect"(i64 0, i64 8) ]
  br label %loop
loop:
  br i1 false, label %loop, label %exit, !llvm.loop !{null, !"julia.simdloop"}
exit:
  %type = musttail call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %t)
  ret ptr addrspace(10) %type
}

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"julia.debug_level", !"high"}

;--- fact.ll
define void @f() {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.runtime.task-ptls", VALUE}
