; Where objects live, and when those on the heap are freed.
; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='jl-device-objects<julia=1.12>'
; RUN: cat %t/common.ll %t/kernels.ll | %{lower} %nvptx | FileCheck %s --implicit-check-not='call ptr @julia.heap.allocate'
; RUN: cat %t/common.ll %t/kernels.ll | llc -julia-version=1.12 %amdgpu -verify-machineinstrs -o /dev/null

; RUN: cat %t/common.ll %t/kernels.ll %t/hooks.ll | %{lower} %nvptx | FileCheck %s --check-prefix=HOOKS
; HOOKS: define internal void @julia.heap.release(
; HOOKS: call void @gpu_free(

; RUN: cat %t/common.ll %t/shared.ll | not llc %nvptx 2>&1 | FileCheck %s --check-prefix=SHARED
; SHARED: an object is freed when its thread ends, but another thread may hold this one

;--- common.ll
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @ijl_error(ptr)
declare void @julia.device.throw(...)

define internal void @use(ptr addrspace(10) %object) noinline {
  %field = addrspacecast ptr addrspace(10) %object to ptr addrspace(11)
  store volatile i8 1, ptr addrspace(11) %field
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}

;--- kernels.ll
; CHECK-LABEL: @one_slot(
; CHECK-NEXT: entry:
; CHECK-NEXT: alloca [32 x i8], align 16
define ptx_kernel void @one_slot(i1 %again) {
entry:
  br label %loop
loop:
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  call void @use(ptr addrspace(10) %new)
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @two_slots(
; CHECK-NEXT: entry:
; CHECK-NEXT: alloca [64 x i8], align 16
; CHECK: @llvm.cttz
define ptx_kernel void @two_slots(i1 %again) {
entry:
  br label %loop
loop:
  %old = phi ptr addrspace(10) [ null, %entry ], [ %new, %loop ]
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  call void @use(ptr addrspace(10) %old)
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The variable still has the object of the turn before.
; CHECK-LABEL: @kept_in_memory(
; CHECK: call ptr @julia.heap.allocate
; CHECK: done:
; CHECK: call void @julia.heap.release
; CHECK-NEXT: ret void
define ptx_kernel void @kept_in_memory(i1 %again) {
entry:
  %variable = alloca ptr addrspace(10)
  br label %loop
loop:
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  %old = load ptr addrspace(10), ptr %variable
  call void @use(ptr addrspace(10) %old)
  store ptr addrspace(10) %new, ptr %variable
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @fills(ptr %objects, ptr %result)
; CHECK: call ptr @julia.heap.allocate(ptr %objects, i64 8)
define internal void @fills(ptr %result) noinline {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  store ptr addrspace(10) %new, ptr %result
  ret void
}

; CHECK-LABEL: @throws(ptr %objects)
; CHECK: call void @julia.heap.release
; CHECK-NEXT: @julia.device.throw
define internal void @throws() noinline {
  call void (...) @julia.device.throw()
  unreachable
}

define ptx_kernel void @outlives_its_frame() {
  %result = alloca ptr addrspace(10)
  call void @fills(ptr %result)
  call void @throws()
  ret void
}

; CHECK-LABEL: @published(
; CHECK: call ptr @julia.heap.allocate
define ptx_kernel void @published(ptr addrspace(1) %out) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  store ptr addrspace(10) %new, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @recurses(
; CHECK: call ptr @julia.heap.allocate
define void @recurses() {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  call void @use(ptr addrspace(10) %new)
  call void @recurses()
  ret void
}
; CHECK: define internal void @recurses{{.*}}(ptr %objects)
; CHECK: call ptr @julia.heap.allocate

;--- hooks.ll
define ptr @gpu_malloc(i64 %size) { ret ptr null }
define void @gpu_free(ptr %block) { ret void }

;--- shared.ll
define ptx_kernel void @exchanges(ptr addrspace(3) %mine, ptr addrspace(3) %theirs) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) null)
  store volatile ptr addrspace(10) %new, ptr addrspace(3) %mine
  %other = load volatile ptr addrspace(10), ptr addrspace(3) %theirs
  call void @use(ptr addrspace(10) %other)
  ret void
}
