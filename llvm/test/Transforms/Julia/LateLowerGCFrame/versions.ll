; What changes from one Julia to the next. GE12 is 1.12 and later, LE11 is 1.11
; and earlier, and so on.
; DEFINE: %{lower} = opt -S %s -passes='jl-late-lower-gc-frame<task-gcstack=152;task-ptls=168;tls-safepoint=16;tls-gc-state=25>'
; RUN: %{lower} -julia-version=1.10 | FileCheck %s --check-prefixes=CHECK,LE10,LE11,LE12,LE13
; RUN: %{lower} -julia-version=1.11 | FileCheck %s --check-prefixes=CHECK,GE11,LE11,LE12,LE13,V11
; RUN: %{lower} -julia-version=1.12 | FileCheck %s --check-prefixes=CHECK,GE11,GE12,LE12,LE13,V12
; RUN: %{lower} -julia-version=1.13 | FileCheck %s --check-prefixes=CHECK,GE11,GE12,GE13,LE13,V13
; RUN: %{lower} -julia-version=1.14 | FileCheck %s --check-prefixes=CHECK,GE11,GE12,GE13,GE14
; RUN: %{lower} -julia-version=1.15 | FileCheck %s --check-prefixes=CHECK,GE11,GE12,GE13,GE14

target datalayout = "e-i64:64-ni:10:11:12:13"

; An immutable field needs no slot beside that of its object.
; CHECK-LABEL: @stable_by_type(
; LE13-NEXT: new_gc_frame(i32 1)
; GE14-NEXT: new_gc_frame(i32 4)
define void @stable_by_type() {
  %stack = call ptr @julia.get_pgcstack()
  %o = call ptr addrspace(10) @make()
  %a = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!10, !10, i64 0}
  %b = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!11, !11, i64 0}
  %c = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!12, !12, i64 0}
  call void (...) @collect(ptr addrspace(10) %o, ptr addrspace(10) %a, ptr addrspace(10) %b, ptr addrspace(10) %c)
  ret void
}

; CHECK-LABEL: @stable_memory_header(
; LE10-NEXT: new_gc_frame(i32 4)
; V11-NEXT:  new_gc_frame(i32 1)
; V12-NEXT:  new_gc_frame(i32 1)
; V13-NEXT:  new_gc_frame(i32 1)
; GE14-NEXT: new_gc_frame(i32 4)
define void @stable_memory_header() {
  %stack = call ptr @julia.get_pgcstack()
  %o = call ptr addrspace(10) @make()
  %a = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!13, !13, i64 0}
  %b = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!14, !14, i64 0}
  %c = load ptr addrspace(10), ptr addrspace(10) %o, !tbaa !{!15, !15, i64 0}
  call void (...) @collect(ptr addrspace(10) %o, ptr addrspace(10) %a, ptr addrspace(10) %b, ptr addrspace(10) %c)
  ret void
}

; CHECK-LABEL: @stable_by_scope(
; LE13-NEXT: new_gc_frame(i32 3)
; GE14-NEXT: new_gc_frame(i32 1)
define void @stable_by_scope() {
  %stack = call ptr @julia.get_pgcstack()
  %o = call ptr addrspace(10) @make()
  %a = load ptr addrspace(10), ptr addrspace(10) %o, !alias.scope !{!21}
  %b = load ptr addrspace(10), ptr addrspace(10) %o, !alias.scope !{!22}
  call void (...) @collect(ptr addrspace(10) %o, ptr addrspace(10) %a, ptr addrspace(10) %b)
  ret void
}

; CHECK-LABEL: @immutability(
; CHECK-NEXT: %data = {{.*}} !tbaa ![[PTR:[0-9]+]]
; CHECK-NEXT: %length = {{.*}} !tbaa ![[LEN:[0-9]+]]
; CHECK-NEXT: %header = {{.*}} !tbaa ![[MEMORY:[0-9]+]]
define void @immutability(ptr addrspace(11) %p) {
  %data = load ptr, ptr addrspace(11) %p, !tbaa !{!16, !16, i64 0, i64 1}
  %length = load i64, ptr addrspace(11) %p, !tbaa !{!17, !17, i64 0, i64 1}
  %header = load i64, ptr addrspace(11) %p, !tbaa !{!18, !18, i64 0, i64 1}
  ret void
}

; CHECK-LABEL: @allocas(
; CHECK-NEXT: new_gc_frame(i32 3)
; LE11-NEXT:  %array = {{.*}}, i32 2)
; LE11-NEXT:  %first = {{.*}}, i32 1)
; LE11-NEXT:  %second = {{.*}}, i32 0)
; GE12-NEXT:  %second = {{.*}}, i32 2)
; GE12-NEXT:  %first = {{.*}}, i32 1)
; GE12-NEXT:  %array = {{.*}}, i32 0)
; CHECK:      push_gc_frame
; LE11-NEXT:  store ptr addrspace(10) null, ptr %first
; CHECK-NEXT: store ptr addrspace(10) %x, ptr %array
; CHECK:      next:
; LE13-NEXT:  @collect(ptr %first)
; GE14-NEXT:  %first1 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 1)
; GE14-NEXT:  @collect(ptr %first1)
define void @allocas(ptr addrspace(10) %x) {
  %array = alloca [1 x ptr addrspace(10)]
  %first = alloca ptr addrspace(10)
  %second = alloca ptr addrspace(10)
  %stack = call ptr @julia.get_pgcstack()
  store ptr addrspace(10) null, ptr %first
  store ptr addrspace(10) %x, ptr %array
  call void (...) @collect(ptr %first, ptr %second)
  br label %next
next:
  call void (...) @collect(ptr %first)
  ret void
}

; CHECK-LABEL: @mirrored(
; CHECK-NEXT: new_gc_frame(i32 1)
; LE10-NEXT:  %[[SLOT:[0-9]+]] = call ptr @julia.get_gc_frame_slot
; V11-NEXT:   %[[SLOT:gc_slot_addr0]] = call
; V12-NEXT:   %[[SLOT:gc_slot_addr0]] = call
; V13-NEXT:   %[[SLOT:gc_slot_addr0]] = call
; CHECK:      %pair = insertvalue
; GE14-NEXT:  %[[SLOT:gc_slot_addr0]] = call
; LE11-NEXT:  %[[X:[0-9]+]] = extractvalue { ptr addrspace(10), i64 } %pair, 0
; LE11-NEXT:  store ptr addrspace(10) %[[X]], ptr %[[SLOT]]
; GE12-NEXT:  store ptr addrspace(10) %x, ptr %[[SLOT]]
define void @mirrored(ptr addrspace(10) %x) {
  %slot = alloca { ptr addrspace(10), i64 }
  %stack = call ptr @julia.get_pgcstack()
  %pair = insertvalue { ptr addrspace(10), i64 } poison, ptr addrspace(10) %x, 0
  store { ptr addrspace(10), i64 } %pair, ptr %slot
  call void (...) @collect()
  ret void
}

; CHECK-LABEL: @returned(
; LE12-NEXT: new_gc_frame(i32 2)
; LE12-NEXT: %result = call ptr @julia.get_gc_frame_slot
; LE12-NEXT: %roots = alloca
; V13-NEXT:  new_gc_frame(i32 5)
; V13-NEXT:  %roots = call ptr @julia.get_gc_frame_slot
; V13-NEXT:  %result = call ptr @julia.get_gc_frame_slot
; GE14-NEXT: new_gc_frame(i32 3)
; GE14-NEXT: %roots = call ptr @julia.get_gc_frame_slot
; GE14-NEXT: %result = alloca
define void @returned(ptr %callee) {
  %result = alloca [2 x i64]
  %roots = alloca [3 x i64]
  %stack = call ptr @julia.get_pgcstack()
  call void %callee(ptr sret([2 x ptr addrspace(10)]) %result, ptr "julia.return_roots"="3" %roots)
  ret void
}

; CHECK-LABEL: @slots(
; LE10:       %[[SLOT:[0-9]+]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0){{$}}
; GE11:       %[[SLOT:gc_slot_addr_0]] = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 0){{$}}
; LE11-NEXT:  %[[ROOT:[0-9]+]] = extractvalue [1 x ptr addrspace(10)] %a, 0{{$}}
; GE12-NEXT:  %[[ROOT:[0-9]+]] = extractvalue [1 x ptr addrspace(10)] %a, 0, !dbg ![[USE:[0-9]+]]
; CHECK-NEXT: store ptr addrspace(10) %[[ROOT]], ptr %[[SLOT]], align 8{{$}}
; LE11-NEXT:  @collect({{.*}} %a)
; GE12-NEXT:  @collect({{.*}} %a), !dbg ![[USE]]
; GE12-NEXT:  get_gc_frame_slot(ptr %gcframe, i32 0)
; V12-NEXT:   store ptr addrspace(10) null, ptr %{{.*}}, align 8{{$}}
; V13-NEXT:   store ptr addrspace(10) null, ptr %{{.*}}, align 8{{$}}
; GE14-NEXT:  store ptr addrspace(10) null, ptr %{{.*}}, align 8, !dbg ![[LAST:[0-9]+]]
; LE13-NEXT:  @collect()
; GE14-NEXT:  @collect(), !dbg ![[LAST]]
define void @slots(ptr %callee) !dbg !3 {
  %stack = call ptr @julia.get_pgcstack()
  %a = call [1 x ptr addrspace(10)] %callee()
  call void (...) @collect([1 x ptr addrspace(10)] %a), !dbg !DILocation(line: 1, scope: !3)
  call void (...) @collect(), !dbg !DILocation(line: 2, scope: !3)
  ret void
}

; Outside its versions, a name is an ordinary function.
; CHECK-LABEL: @intrinsics(
; LE10-NEXT:  %1 = alloca ptr addrspace(10)
; GE11-NEXT:  %jlcallframe = alloca ptr addrspace(10)
; CHECK:      %a = call ptr addrspace(10) %p(ptr addrspace(10) %x,
; LE10-NEXT:  %b = call {{.*}} @julia.call3(
; GE11-NEXT:  %b = call ptr addrspace(10) %p(ptr addrspace(11) %f, ptr null, i32 0)
; LE10-NEXT:  %c = call ptr addrspace(13) @julia.gc_loaded(
; GE11-NEXT:  %c = addrspacecast ptr %p to ptr addrspace(13)
; LE10-NEXT:  %[[TAG:[0-9]+]] = getelementptr inbounds i64, ptr addrspace(10) %x, i64 -1
; LE10-NEXT:  %{{[0-9]+}} = load atomic i64, ptr addrspace(10) %[[TAG]] unordered
; GE11-NEXT:  %x.tag_addr = getelementptr inbounds i64, ptr addrspace(10) %x, i64 -1
; GE11-NEXT:  %x.tag = load atomic volatile i64, ptr addrspace(10) %x.tag_addr unordered
; LE13:       %e = call ptr addrspace(10) @julia.gc_alloc_memory(
; GE14:       %e = call {{.*}} @julia.gc_alloc_bytes(ptr %ptls_load, i64 24, {{.*}}, !julia.reset_region
; GE14:       %g = call {{.*}} @jl_alloc_genericmemory_unchecked({{.*}}) #{{[0-9]+$}}
define void @intrinsics(ptr %p, ptr addrspace(10) %x, ptr addrspace(11) %f) {
  %a = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr %p, ptr addrspace(10) %x, ptr addrspace(10) %x)
  %b = call ptr addrspace(10) (ptr, ptr addrspace(11), ...) @julia.call3(ptr %p, ptr addrspace(11) %f)
  %c = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %p)
  %d = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %x)
  %e = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 8, ptr addrspace(10) %x, i64 1, i1 false), !julia.reset_region !{}
  %g = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %p, i64 4096, ptr addrspace(10) %x, i64 1, i1 false), !julia.reset_region !{}
  ret void
}

; The zeroing bundles are lowered for every version.
; CHECK-LABEL: @allocation(
; GE11-NEXT:  @llvm.assume
; LE11-NEXT:  %ptls_field = getelementptr inbounds ptr, ptr %task, i64 21
; GE12-NEXT:  %ptls_field = getelementptr inbounds i8, ptr %task, i32 168
; CHECK-NEXT: %ptls_load = load
; LE10-NEXT:  %v = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %ptls_load, i64 16){{$}}
; LE10-NEXT:  @llvm.assume
; GE11-NEXT:  %1 = ptrtoint ptr addrspace(10) %type to i64
; GE11-NEXT:  %v = call noalias nonnull ptr addrspace(10) @julia.gc_alloc_bytes(ptr %ptls_load, i64 16, i64 %1) #{{[0-9]+}}
; LE13-NOT:   !julia.reset_region
; GE14-SAME:  !julia.reset_region
; CHECK:      store atomic ptr addrspace(10) %type
; CHECK:      store ptr addrspace(10) null, ptr addrspace(11)
; CHECK:      @llvm.memset.p11.i64({{.*}}, i8 0, i64 8, i1 false)
define void @allocation(ptr %task, ptr addrspace(10) %type) {
  %v = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 16, ptr addrspace(10) %type) [ "julia.gc_alloc_ptr_offsets"(i64 0), "julia.gc_alloc_zeroinit"(i64 8, i64 8) ], !julia.reset_region !{}
  ret void
}

; CHECK-LABEL: @barrier(
; LE10-NOT:  %{{parent_|child_|.*trigger_wb}}
; V11-NOT:   %{{parent_|child_bit|.*trigger_wb}}
; V11:       %child_not_marked = icmp
; V11-NOT:   trigger_wb
; V12:       br i1 %parent_old_marked, label %may_trigger_wb,
; V12-NOT:   and i64 %p.tag, 12
; V12:       br i1 %child_not_marked, label %trigger_wb,
; V13:       %parent_in_image = and i64 %p.tag, 12
; V13:       br i1 %should_trigger_wb, label %trigger_wb,
; LE13:      call void @julia.queue_gc_root(ptr addrspace(10) %p)
; GE14-NEXT: @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %c)
define void @barrier(ptr addrspace(10) %p, ptr addrspace(10) %c) {
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %p, ptr addrspace(10) %c)
  ret void
}

; Only a barrier of the right version is no safepoint, so only the other kind
; needs a root.
; CHECK-LABEL: @barrier_or_safepoint(
; LE13-NOT:   store ptr addrspace(10) %a
; GE14:       store ptr addrspace(10) %a
; LE13:       store ptr addrspace(10) %b
; GE14-NOT:   store ptr addrspace(10) %b
; CHECK:      call {{.*}} @julia.object_write_barrier(ptr addrspace(10) %b, ptr addrspace(10) %x)
define void @barrier_or_safepoint(ptr addrspace(10) %x) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @make()
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %x)
  %b = call ptr addrspace(10) @make()
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %b, ptr addrspace(10) %x)
  ret void
}

; CHECK-LABEL: @fresh_parent(
; LE13:     call {{.*}} @julia.object_write_barrier(
; LE13:     call void @julia.queue_gc_root(ptr addrspace(10) %b)
; GE14-NOT: @julia.object_write_barrier(
; CHECK:    ret void
define void @fresh_parent(ptr %task, ptr addrspace(10) %x) {
  %stack = call ptr @julia.get_pgcstack()
  %a = call ptr addrspace(10) @julia.gc_alloc_memory(ptr %task, i64 8, ptr addrspace(10) %x, i64 1, i1 true)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %x)
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %b, ptr addrspace(10) %x)
  ret void
}

; CHECK-LABEL: @transition(
; LE11-NEXT:  @collect(){{$}}
; V12:        %gc_state = getelementptr inbounds i8, ptr %ptls_load, i32 25
; GE13-NEXT:  %gc_state = getelementptr inbounds i8, ptr %thread, i32 25
; V12:        %safepoint = load ptr, ptr %{{[0-9]+}}, align 8
; V13:        %safepoint = load atomic ptr, ptr %{{[0-9]+}} monotonic, align 8
; GE14:       %safepoint = load atomic ptr, ptr %safepoint_addr monotonic, align 8
; GE12:       @collect(){{$}}
define void @transition(ptr %thread) {
  call void (...) @collect() [ "gc-transition"(ptr %thread) ]
  ret void
}

; LE10-DAG: ![[PTR]] = !{{.*}}, i64 0, i64 1}
; LE10-DAG: ![[LEN]] = !{{.*}}, i64 0, i64 1}
; V11-DAG:  ![[PTR]] = !{{.*}}, i64 0}
; V11-DAG:  ![[LEN]] = !{{.*}}, i64 0}
; V13-DAG:  ![[PTR]] = !{{.*}}, i64 0}
; V13-DAG:  ![[LEN]] = !{{.*}}, i64 0}
; LE13-DAG: ![[MEMORY]] = !{{.*}}, i64 0, i64 1}
; GE14-DAG: ![[PTR]] = !{{.*}}, i64 0, i64 1}
; GE14-DAG: ![[LEN]] = !{{.*}}, i64 0, i64 1}
; GE14-DAG: ![[MEMORY]] = !{{.*}}, i64 0}

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.call3(ptr, ptr addrspace(11), ...)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare ptr addrspace(10) @make()
declare void @collect(...)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "slots", unit: !1, spFlags: DISPFlagDefinition)

!9 = !{!"jtbaa"}
!10 = !{!"jtbaa_immut", !9, i64 0}
!11 = !{!"jtbaa_const", !9, i64 0}
!12 = !{!"jtbaa_datatype", !9, i64 0}
!13 = !{!"jtbaa_memoryptr", !19, i64 0}
!14 = !{!"jtbaa_memorylen", !19, i64 0}
!15 = !{!"jtbaa_memoryown", !19, i64 0}
!16 = !{!"jtbaa_memoryptr", !9, i64 0}
!17 = !{!"jtbaa_memorylen", !9, i64 0}
!18 = !{!"jtbaa_memory", !9, i64 0}
!19 = !{!"jtbaa_array", !9, i64 0}
!20 = !{!"jnoalias"}
!21 = !{!"jnoalias_immutdata", !20}
!22 = distinct !{!22, !20, !"jnoalias_mutconstdata"}
