; What Julia 1.14 and 1.15 emit.
; RUN: opt -S %nvptx -passes='julia-device<julia=1.14>' %s | FileCheck %s --implicit-check-not=@julia.
; RUN: opt -S %amdgpu -passes='julia-device<level=3;julia=1.15;gc-barrier=snapshot>' %s | FileCheck %s --implicit-check-not=@julia.
; RUN: opt -S %nvptx -passes='julia-device<level=0>' %s | FileCheck %s --check-prefix=DETECTED --implicit-check-not=@julia.
; RUN: not opt -S %nvptx -passes='julia-device<julia=1.12>' %s 2>&1 | FileCheck %s --check-prefix=OLD

; DETECTED: define void @update(ptr addrspace(1) %counter, i64 %step)
; OLD-DAG: Julia 1.12 has no julia.atomicmodify.i64.p1
; OLD-DAG: Julia 1.12 has no julia.cancellation_point
; OLD-DAG: Julia 1.12 has no julia.gc_alloc_memory
; OLD-DAG: Julia 1.12 has no julia.field_write_barrier.p11

declare { i64, i64 } @julia.atomicmodify.i64.p1(ptr addrspace(1), ptr, i8, i8, ...)
declare i32 @julia.cancellation_point() returns_twice
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr) memory(none) nounwind willreturn
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)

define internal i64 @add(i64 %old, i64 %step) {
  %new = add i64 %old, %step
  ret i64 %new
}

; CHECK-LABEL: @update(
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %counter, i64 %step monotonic
; CHECK-NEXT: ret void
define swiftcc void @update(ptr swiftself "gcstack" %stack, ptr addrspace(1) %counter, i64 %step) {
  %resumed = call i32 @julia.cancellation_point()
  call { i64, i64 } (ptr addrspace(1), ptr, i8, i8, ...) @julia.atomicmodify.i64.p1(ptr addrspace(1) align 8 %counter, ptr @add, i8 2, i8 1, i64 %step)
  ret void
}

; CHECK-LABEL: @scratch(
; CHECK-NEXT: ret i64 %x
define i64 @scratch(ptr "gcstack" %stack, ptr addrspace(10) %type, i64 %x) {
  %task = getelementptr inbounds i8, ptr %stack, i32 -192
  %memory = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 16, ptr addrspace(10) %type, i64 2, i1 false)
  %fields = addrspacecast ptr addrspace(10) %memory to ptr addrspace(11)
  %field = getelementptr inbounds i8, ptr addrspace(11) %fields, i64 8
  %raw = load ptr, ptr addrspace(11) %field
  %data = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %raw)
  store i64 %x, ptr addrspace(13) %data
  %y = load i64, ptr addrspace(13) %data
  ret i64 %y
}

; CHECK-LABEL: @set(
; CHECK-NEXT: store ptr %child, ptr %parent
; CHECK-NEXT: ret void
define void @set(ptr addrspace(10) %parent, ptr addrspace(10) %child) {
  %slot = addrspacecast ptr addrspace(10) %parent to ptr addrspace(11)
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %parent, ptr addrspace(11) %slot, ptr addrspace(10) %child)
  store atomic ptr addrspace(10) %child, ptr addrspace(11) %slot release, align 8
  ret void
}
