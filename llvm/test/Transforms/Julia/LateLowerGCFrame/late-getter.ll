; The frame is pushed before the first safepoint that needs it, wherever the
; entry block fetches the GC stack.
; RUN: opt -S %s -passes='jl-late-lower-gc-frame<julia=1.13>' | FileCheck %s
; RUN: sed '/stack = call/s/get_pgcstack/&_or_new/' %s \
; RUN:   | not opt -S -passes='jl-late-lower-gc-frame<julia=1.13>' 2>&1 | FileCheck %s --check-prefix=ADOPT
; ADOPT: roots are needed before the thread is adopted

declare ptr @julia.get_pgcstack()
declare ptr @julia.get_pgcstack_or_new()
declare ptr addrspace(10) @make()
declare void @use(ptr addrspace(10))

; CHECK-LABEL: @with_parameter(
; CHECK-NEXT:  @julia.new_gc_frame(
; CHECK-NEXT:  %stack = call
; CHECK-NEXT:  @julia.push_gc_frame(
; CHECK-NEXT:  @make()
define void @with_parameter(ptr "gcstack" %given) {
  %object = call ptr addrspace(10) @make()
  call void @use(ptr addrspace(10) %object)
  %stack = call ptr @julia.get_pgcstack()
  ret void
}

; CHECK-LABEL: @with_buffer(
; CHECK:       @julia.push_gc_frame(
; CHECK:       @make()
define void @with_buffer() {
  %buffer = alloca ptr addrspace(10)
  %object = call ptr addrspace(10) @make()
  store ptr addrspace(10) %object, ptr %buffer
  call ptr addrspace(10) @make()
  %stack = call ptr @julia.get_pgcstack()
  ret void
}

; CHECK-LABEL: @early_enough(
; CHECK-NEXT:  @julia.new_gc_frame(
; CHECK-NEXT:  @make()
; CHECK-NEXT:  %stack = call
define void @early_enough() {
  %object = call ptr addrspace(10) @make()
  %stack = call ptr @julia.get_pgcstack()
  call void @use(ptr addrspace(10) %object)
  ret void
}
