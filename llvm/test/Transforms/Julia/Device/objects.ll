; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S %nvptx -passes='julia-device<level=0;julia=1.14>'

; RUN: %{lower} -julia-heap=4096 %t/objects.ll | FileCheck %s --check-prefixes=CHECK,ARENA --implicit-check-not=@julia.
; ARENA-DAG: @julia_heap = internal addrspace(1) global [256 x [2 x i64]] zeroinitializer, align 16
; ARENA-DAG: @julia_heap_used = addrspace(1) externally_initialized global i64 0, align 8
; ARENA-DAG: c"OutOfMemoryError\00"
; RUN: cat %t/objects.ll %t/malloc.ll | %{lower} | FileCheck %s --check-prefixes=CHECK,MALLOC --implicit-check-not=julia_heap_used

;--- objects.ll
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @julia.blackbox(ptr addrspace(10))
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare ptr addrspace(10) @ijl_box_uint16(i16)
declare void @foreign()

; CHECK-LABEL: @new(
; CHECK: [[OBJECT:%.*]] = call ptr @julia_heap_allocate(ptr %objects, i64 24)
; CHECK-NEXT: icmp eq ptr [[OBJECT]], null
; CHECK: @julia_fail
; CHECK: [[TAG:%.*]] = getelementptr inbounds i8, ptr {{.*}}, i64 -8
; CHECK-NEXT: store ptr %type, ptr {{.*}}[[TAG]], align 8
; CHECK: store ptr null, ptr
; CHECK: call void @llvm.memset{{.*}}, i8 0, i64 16
; CHECK: store ptr %type, ptr %{{.*}}, align 8
define ptr addrspace(10) @new(ptr addrspace(10) %type) {
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 24, ptr addrspace(10) %type) [ "julia.gc_alloc_ptr_offsets"(i64 0), "julia.gc_alloc_zeroinit"(i64 8, i64 16) ]
  store atomic ptr addrspace(10) %type, ptr addrspace(10) %object release, align 8
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %object, ptr addrspace(10) %type)
  ret ptr addrspace(10) %object
}

; CHECK-LABEL: @box(
; CHECK: store ptr inttoptr (i64 304 to ptr), ptr
; CHECK: store i16 %x, ptr
define ptr addrspace(10) @box(i16 %x) {
  %box = call ptr addrspace(10) @ijl_box_uint16(i16 %x)
  ret ptr addrspace(10) %box
}

; CHECK-LABEL: @memory(
; CHECK: store i64 %length, ptr
; CHECK: call void @llvm.memset
define ptr addrspace(10) @memory(ptr addrspace(10) %type, i64 %bytes, i64 %length) {
  %memory = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 %bytes, ptr addrspace(10) %type, i64 %length, i1 true)
  ret ptr addrspace(10) %memory
}

; CHECK-LABEL: @type(
; CHECK-NEXT: call void @foreign() #{{[0-9]+}}{{$}}
; CHECK-NEXT: [[TAG:%.*]] = getelementptr inbounds i8, ptr %object, i64 -8
; CHECK-NEXT: %type = load ptr, ptr [[TAG]], align 8
define ptr addrspace(10) @type(ptr addrspace(10) %object) {
  call void @foreign() [ "gc-transition"(ptr null), "jl_roots"(ptr addrspace(10) %object) ]
  %hidden = call ptr addrspace(10) @julia.blackbox(ptr addrspace(10) %object)
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %hidden)
  ret ptr addrspace(10) %type
}

;--- malloc.ll
; MALLOC: define internal ptr @julia_heap_allocate(
; MALLOC: call ptr @gpu_malloc(
declare ptr @malloc(i64)
define ptr @gpu_malloc(i64 %size) {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}

;--- float.ll
; Float32 has no small tag. Julia 1.10 compares with a bare address.
; RUN: sed 's/TAG/256/' %t/float.ll | %{lower} | FileCheck %s --check-prefix=FLOAT
; FLOAT: store float %x, ptr
; RUN: sed 's/TAG/140000000000000/' %t/float.ll | not %{lower} 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: the type tag for ijl_box_float32 is not known, and a type test could see it
declare ptr addrspace(10) @ijl_box_float32(float)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(11))
define ptr addrspace(10) @box(float %x) {
  %box = call ptr addrspace(10) @ijl_box_float32(float %x)
  ret ptr addrspace(10) %box
}
define i1 @test(ptr addrspace(10) %object) {
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %object)
  %derived = addrspacecast ptr addrspace(10) %type to ptr addrspace(11)
  %raw = call ptr @julia.pointer_from_objref(ptr addrspace(11) %derived)
  %tag = ptrtoint ptr %raw to i64
  %is = icmp eq i64 %tag, TAG
  ret i1 %is
}

;--- acquire.ll
; Where something acquires a reference, a release store may be the user's.
; RUN: opt -S %nvptx -passes='jl-device-boxes<julia=1.12>' %t/acquire.ll | FileCheck %s --check-prefix=ACQUIRE
; ACQUIRE: store atomic {{.*}} release
; ACQUIRE-NEXT: %user = load atomic {{.*}} acquire
; ACQUIRE-NEXT: %collector = load ptr
define void @publish(ptr addrspace(11) %field, ptr addrspace(10) %object) {
  store atomic ptr addrspace(10) %object, ptr addrspace(11) %field release, align 8
  %user = load atomic ptr addrspace(10), ptr addrspace(11) %field acquire, align 8
  %collector = load atomic ptr addrspace(10), ptr addrspace(11) %field unordered, align 8
  ret void
}

;--- unknown.ll
; The tags of boxes depend on the version.
; RUN: not llc %nvptx %t/unknown.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=VERSION
; VERSION: a small type tag for Nothing
declare ptr addrspace(10) @ijl_box_int64(i64)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
define ptr addrspace(10) @type(i64 %x) {
  %box = call ptr addrspace(10) @ijl_box_int64(i64 %x)
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %box)
  ret ptr addrspace(10) %type
}
