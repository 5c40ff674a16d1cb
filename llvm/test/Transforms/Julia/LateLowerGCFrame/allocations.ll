; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.10;task-ptls=128>' -S %s | FileCheck %s --check-prefixes=CHECK,V10
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14;task-ptls=208>' -S %s | FileCheck %s --check-prefixes=CHECK,V14
; RUN: not opt -passes='jl-late-lower-gc-frame<julia=1.14>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=MISSING

; MISSING: in function object
; MISSING: task-ptls

target datalayout = "e-i64:64-ni:10:11:12:13"

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @julia.blackbox(ptr addrspace(10))

@aligned = external addrspace(10) global i8, align 16
@types = external constant ptr

; CHECK-LABEL: @tags(
; V10-NEXT:   %1 = getelementptr inbounds i64, ptr addrspace(10) %x, i64 -1
; V10-NEXT:   %2 = load atomic i64, ptr addrspace(10) %1 unordered, align 8, !tbaa
; V14-NEXT:   %x.tag_addr = getelementptr inbounds i64, ptr addrspace(10) %x, i64 -1
; V14-NEXT:   %x.tag = load atomic volatile i64, ptr addrspace(10) %x.tag_addr unordered, align 8, !tbaa !{{[0-9]+}}, !range
; CHECK-NEXT: and i64 %{{.*}}, -16
; CHECK-NEXT: inttoptr
; CHECK-NEXT: %type = addrspacecast ptr %{{.*}} to ptr addrspace(10)
; CHECK-NEXT: %[[RAW:.*]] = addrspacecast ptr addrspace(10) %type to ptr
; CHECK-NEXT: %[[ASM:.*]] = call ptr asm "", "=r,0"(ptr %[[RAW]])
; CHECK-NEXT: %hidden = addrspacecast ptr %[[ASM]] to ptr addrspace(10)
define ptr addrspace(10) @tags(ptr addrspace(10) %x) {
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %x)
  %hidden = call ptr addrspace(10) @julia.blackbox(ptr addrspace(10) %type)
  ret ptr addrspace(10) %hidden
}

; CHECK-LABEL: @object(
; V10-NEXT:   %ptls_field = getelementptr inbounds ptr, ptr %task, i64 16
; V14-NEXT:   call void @llvm.assume(i1 true) [ "align"(ptr addrspace(10) %type, i64 16) ]
; V14-NEXT:   %ptls_field = getelementptr inbounds i8, ptr %task, i32 208
; CHECK-NEXT: %ptls_load = load ptr, ptr %ptls_field, align 8, !tbaa
; V10-NEXT:   %v = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %ptls_load, i64 32) [ "other"() ]{{$}}
; V10-NEXT:   call void @llvm.assume(i1 true) [ "align"(ptr addrspace(10) %type, i64 16) ]
; V14-NEXT:   %1 = ptrtoint ptr addrspace(10) %type to i64
; V14-NEXT:   %v = call noalias nonnull dereferenceable(32) ptr addrspace(10) @julia.gc_alloc_bytes(ptr %ptls_load, i64 32, i64 %1) #{{[0-9]+}} [ "other"() ], !julia.reset_region
; V10-NEXT:   %1 = getelementptr inbounds ptr addrspace(10), ptr addrspace(10) %v, i64 -1
; V14-NEXT:   %v.tag_addr = getelementptr inbounds ptr addrspace(10), ptr addrspace(10) %v, i64 -1
; CHECK-NEXT: store atomic ptr addrspace(10) %type, ptr addrspace(10) %{{.*}} unordered, align 8, !tbaa
; CHECK-NEXT: %2 = addrspacecast ptr addrspace(10) %v to ptr addrspace(11)
; CHECK-NEXT: %3 = getelementptr inbounds i8, ptr addrspace(11) %2, i64 8
; CHECK-NEXT: store ptr addrspace(10) null, ptr addrspace(11) %3, align 8
; CHECK-NEXT: %4 = addrspacecast ptr addrspace(10) %v to ptr addrspace(11)
; CHECK-NEXT: %5 = getelementptr inbounds i8, ptr addrspace(11) %4, i64 16
; CHECK-NEXT: call void @llvm.memset.p11.i64(ptr addrspace(11) align 8 %5, i8 0, i64 %n, i1 false)
; CHECK-NEXT: ret
define ptr addrspace(10) @object(ptr %task, ptr addrspace(10) %type, i64 %n) {
  %v = call align 16 dereferenceable(32) ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 32, ptr addrspace(10) %type) [ "other"(), "julia.gc_alloc_ptr_offsets"(i64 8, i64 %n), "julia.gc_alloc_zeroinit"(i64 16, i64 %n) ], !julia.reset_region !{}
  ret ptr addrspace(10) %v
}

; CHECK-LABEL: @aligned_types(
; CHECK-NEXT: %loaded = load ptr, ptr @types, align 8, !align
; CHECK-NOT:  assume
; CHECK:      store atomic ptr %loaded,
; CHECK-NOT:  assume
; CHECK:      store atomic ptr addrspace(10) @aligned,
; CHECK-NOT:  assume
; CHECK:      store atomic i64 256,
define void @aligned_types(ptr %task) {
  %loaded = load ptr, ptr @types
  %type = addrspacecast ptr %loaded to ptr addrspace(10)
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %type)
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) @aligned)
  %c = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) addrspacecast (ptr inttoptr (i64 256 to ptr) to ptr addrspace(10)))
  ret void
}

; CHECK-LABEL: @memory(
; V10-COUNT-4: @julia.gc_alloc_memory
; V14:      %empty = call noalias nonnull dereferenceable(16) {{.*}}, i64 16,
; V14-NOT:  memset
; V14:      %inline = call noalias nonnull dereferenceable(2024) {{.*}}, i64 2024,
; V14:      %[[FIELDS:.*]] = addrspacecast ptr addrspace(10) %inline to ptr addrspace(11)
; V14-NEXT: %[[RAW:.*]] = addrspacecast ptr addrspace(11) %[[FIELDS]] to ptr
; V14-NEXT: %[[DATA:.*]] = getelementptr inbounds i8, ptr %[[RAW]], i64 16
; V14-NEXT: %[[POINTER:.*]] = getelementptr inbounds i8, ptr addrspace(11) %[[FIELDS]], i64 8
; V14-NEXT: store ptr %[[DATA]], ptr addrspace(11) %[[POINTER]], align 8
; V14-NEXT: @llvm.memset.p0.i64(ptr align 8 %[[DATA]], i8 0, i64 2008, i1 false)
; V14-NEXT: %[[LENGTH:.*]] = getelementptr inbounds i8, ptr addrspace(11) %[[FIELDS]], i64 0
; V14-NEXT: store i64 251, ptr addrspace(11) %[[LENGTH]], align 8
; V14:      %big = call noalias nonnull align 16 dereferenceable(16) ptr addrspace(10) @jl_alloc_genericmemory_unchecked(ptr %{{.*}}, i64 2009, ptr
; V14-NOT:  memset
; V14:      %dynamic = call {{.*}} @jl_alloc_genericmemory_unchecked(
; V14:      %[[DATA:.*]] = load ptr, ptr addrspace(11)
; V14-NEXT: %[[SIZE:.*]] = select i1 %zero, i64 %n, i64 0
; V14-NEXT: @llvm.memset.p0.i64(ptr align 8 %[[DATA]], i8 0, i64 %[[SIZE]], i1 false)
define void @memory(ptr %task, i64 %n, i1 %zero) {
  %empty = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 0, ptr addrspace(10) @aligned, i64 0, i1 true)
  %inline = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 2008, ptr addrspace(10) @aligned, i64 251, i1 true)
  %big = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 2009, ptr addrspace(10) @aligned, i64 2009, i1 false)
  %dynamic = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 %n, ptr addrspace(10) @aligned, i64 %n, i1 %zero)
  ret void
}
