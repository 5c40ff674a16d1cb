; RUN: not opt %nvptx -passes='jl-device-check<julia=1.12>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='{{^}}in ' --implicit-check-not=error:

; The back end survives what is left.
; RUN: grep -v pointer_from_objref %s > %t.ll
; RUN: not llc %nvptx -julia-version=1.12 -julia-kernel= %t.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=LLC
; RUN: not llc %amdgpu -O0 -julia-version=1.12 -julia-kernel= %t.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=LLC
; LLC: cannot run this Julia code
; LLC-NOT: {{error|ERROR}}

@jl_small_typeof = external addrspace(1) constant i8
@table = addrspace(1) global ptr @ijl_gc_collect

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @jl_f_getfield(ptr addrspace(10), ptr, i32)
declare void @ijl_gc_collect()
declare { i32, ptr } @julia.except_enter(ptr)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare ptr @julia.pointer_from_objref(i64)
declare ptr @julia.new_gc_frame(i32)
declare void @julia.unheard_of()
declare i64 @j_helper_12()
declare i32 @vprintf(ptr, ptr)
declare void @llvm.x86.sse2.pause()

; CHECK: error: {{.*}}check.ll: NVPTX cannot run this Julia code
define void @runtime() {
; CHECK: {{^}}in runtime: dynamic dispatch, through jl_f_getfield
; CHECK: hint: look for a non-constant global or an unstable type
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @jl_f_getfield, ptr addrspace(10) null)
; CHECK: {{^}}in runtime: a call into the Julia runtime: ijl_gc_collect
  call void @ijl_gc_collect()
; CHECK: {{^}}in runtime: a call into the Julia runtime or a host library
  call void inttoptr (i64 140000000000000 to ptr)()
; CHECK: {{^}}in runtime: an exception handler: `try` is not supported
  call { i32, ptr } @julia.except_enter(ptr null)
; CHECK: {{^}}in runtime: the body of helper (j_helper_12) is missing
  call i64 @j_helper_12()
; CHECK: {{^}}in runtime: the kernel reads jl_small_typeof, the host's table of types
  load volatile ptr, ptr addrspace(1) @jl_small_typeof
; CHECK: {{^}}in runtime: the current task does not exist on the device
  %stack = call ptr @julia.get_pgcstack()
  %field = getelementptr i8, ptr %stack, i64 8
  store i64 0, ptr %field
  call i32 @vprintf(ptr null, ptr null)
  ret void
}

; CHECK: {{^}}in through_table: a call into the Julia runtime: ijl_gc_collect
define ptr @through_table() {
  %f = load ptr, ptr addrspace(1) @table
  ret ptr %f
}

define void @dialect() {
; CHECK: {{^}}in dialect: Julia 1.12 has no julia.object_write_barrier
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) null)
; CHECK: {{^}}in dialect: argument 0 of julia.pointer_from_objref must be a pointer
  call ptr @julia.pointer_from_objref(i64 0)
; CHECK: {{^}}in dialect: julia.new_gc_frame is from IR that Julia has already lowered for a CPU
  call ptr @julia.new_gc_frame(i32 1)
; CHECK: {{^}}in dialect: unknown intrinsic julia.unheard_of
  call void @julia.unheard_of()
; CHECK: {{^}}in dialect: llvm.x86.sse2.pause is an intrinsic of another target than NVPTX
  call void @llvm.x86.sse2.pause()
  ret void
}

; CHECK: {{^}}in callee: the kernel uses an object in host memory
define internal i64 @callee(ptr addrspace(10) dereferenceable(8) %object) noinline {
  %x = load i64, ptr addrspace(10) %object
  ret i64 %x
}

define void @host(i1 %c, i64 %offset, ptr addrspace(10) %device) {
entry:
  %host = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)
  call i64 @callee(ptr addrspace(10) %host)
  call i64 @callee(ptr addrspace(10) %device)
; CHECK: {{^}}in host: the kernel uses an object in host memory
; CHECK-NEXT: store i8 1, ptr addrspace(10) %either
  %either = select i1 %c, ptr addrspace(10) %host, ptr addrspace(10) %device
  store i8 1, ptr addrspace(10) %either
; CHECK: {{^}}in host: the kernel uses an object in host memory
; CHECK-NEXT: store i8 2, ptr %raw
  %scaled = shl i64 %offset, 3
  %sum = add i64 %scaled, 140000000000000
  %raw = inttoptr i64 %sum to ptr
  store i8 2, ptr %raw
; CHECK: {{^}}in host: the kernel reads a type, which is in host memory
; CHECK-NEXT: store i8 3, ptr addrspace(10) %type
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %device)
  store i8 3, ptr addrspace(10) %type
  br label %loop
loop:
; CHECK: {{^}}in host: the kernel uses an object in host memory
; CHECK-NEXT: store i8 4, ptr %p
  %p = phi ptr [ inttoptr (i64 140000000000000 to ptr), %entry ], [ %next, %loop ]
  store i8 4, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

; Identities, a read that a test guards, and the user's own address are fine.
define void @fine(i1 %c, ptr addrspace(10) %node, ptr %out) {
  %nothing = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)
  store ptr addrspace(10) %nothing, ptr %out
  store i8 0, ptr addrspace(1) inttoptr (i64 140000000000000 to ptr addrspace(1))
  %maybe = select i1 %c, ptr addrspace(10) %nothing, ptr addrspace(10) %node
  %absent = icmp eq ptr addrspace(10) %maybe, %nothing
  br i1 %absent, label %done, label %read
read:
  store i8 0, ptr addrspace(10) %maybe
  br label %done
done:
  ret void
}
