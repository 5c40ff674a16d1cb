; Each Julia moves only its own intrinsics, and a snapshot collector keeps its
; barriers in place only from 1.14 on.
; RUN: opt -S %s -passes='jl-licm<julia=1.10>' | FileCheck %s --check-prefixes=CHECK,OLD,V10
; RUN: opt -S %s -passes='jl-licm<julia=1.11>' | FileCheck %s --check-prefixes=CHECK,OLD,LOADED
; RUN: opt -S %s -passes='jl-licm<julia=1.13;gc-barrier=snapshot>' | FileCheck %s --check-prefixes=CHECK,OLD,LOADED
; RUN: opt -S %s -passes='jl-licm<julia=1.14>' | FileCheck %s --check-prefixes=CHECK,NEW,LOADED
; RUN: opt -S %s -passes='jl-licm<julia=1.14;gc-barrier=snapshot>' | FileCheck %s --check-prefixes=CHECK,SNAPSHOT,LOADED

; CHECK-LABEL: @barriers(
; OLD-NEXT:      @julia.write_barrier(
; NEW-NEXT:      @julia.object_write_barrier(
; CHECK-NEXT:    br label %loop
; CHECK:         loop:
; OLD-NEXT:      @julia.object_write_barrier(
; NEW-NEXT:      @julia.write_barrier(
; SNAPSHOT-NEXT: @julia.write_barrier(
; SNAPSHOT-NEXT: @julia.object_write_barrier(
; CHECK-NEXT:    br label %loop
define void @barriers(ptr addrspace(10) %x, ptr addrspace(10) %y) {
  br label %loop
loop:
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %y)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x, ptr addrspace(10) %y)
  br label %loop
}

; The object escapes through julia.gc_loaded in 1.10. A Memory never moves.
; CHECK-LABEL: @allocations(
; LOADED-NEXT: %o = call
; CHECK:       loop:
; V10-NEXT:    %o = call
; CHECK-NEXT:  @julia.gc_loaded(
; CHECK-NEXT:  %m = call
define void @allocations(ptr addrspace(10) %type, ptr %data) {
  br label %loop
loop:
  %o = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %type)
  call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %o, ptr %data)
  %m = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 8, ptr addrspace(10) %type, i64 1, i1 true)
  br label %loop
}

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
; Where one is an ordinary function, it is no safepoint.
declare void @julia.write_barrier(ptr addrspace(10), ...) memory(argmem: readwrite)
declare void @julia.object_write_barrier(ptr addrspace(10), ...) memory(argmem: readwrite)
