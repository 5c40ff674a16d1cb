; RUN: opt -S -passes='jl-final-lower-gc<julia=1.10>' %s | FileCheck %s --check-prefixes=CHECK,V10
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.11>' %s -o %t
; RUN: FileCheck %s --check-prefixes=CHECK,V11 < %t
; RUN: opt -S -passes='function(jl-final-lower-gc<julia=1.11>)' %s | diff %t -
; RUN: opt -S -passes='jl-final-lower-gc<julia=1.12>' -data-layout=A5-p:32:32 %s | FileCheck %s --check-prefix=A5

declare ptr @julia.get_pgcstack()
declare ptr @julia.new_gc_frame(i32)
declare void @julia.push_gc_frame(ptr, i32)
declare void @julia.pop_gc_frame(ptr)
declare ptr @julia.get_gc_frame_slot(ptr, i32)
declare void @julia.safepoint(ptr)
declare void @julia.queue_gc_root(ptr addrspace(10))

; CHECK-LABEL: @frame(
; V10-NEXT:   %f = alloca ptr addrspace(10), i32 5, align 16, !dbg ![[L2:[0-9]+]]
; V11-NEXT:   %f = alloca ptr addrspace(10), i32 5, align 16, !dbg ![[L1:[0-9]+]]
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr align 16 %f, i8 0, i64 40, i1 false), !dbg !{{[0-9]+}}, !tbaa ![[FRAME:[0-9]+]]
; CHECK-NEXT: %s = call ptr @julia.get_pgcstack()
; V10-NEXT:   [[COUNT:%[0-9]+]] = getelementptr inbounds ptr addrspace(10), ptr %f, i32 0, !dbg ![[L4:[0-9]+]]
; V11-NEXT:   [[COUNT:%frame.nroots]] = getelementptr inbounds ptr addrspace(10), ptr %f, i32 0, !dbg ![[L3:[0-9]+]]
; CHECK-NEXT: store i64 12, ptr [[COUNT]], align 8, !dbg !{{[0-9]+}}, !tbaa ![[FRAME]]
; V10-NEXT:   [[LINK:%[0-9]+]] = getelementptr inbounds ptr addrspace(10), ptr %f, i32 1
; V11-NEXT:   [[LINK:%frame.prev]] = getelementptr inbounds ptr addrspace(10), ptr %f, i32 1
; V10-NEXT:   [[HEAD:%[0-9]+]] = load ptr, ptr %s, align 8, !dbg !{{[0-9]+$}}
; V11-NEXT:   [[HEAD:%task.gcstack]] = load ptr, ptr %s, align 8, !dbg !{{[0-9]+$}}
; CHECK-NEXT: store ptr [[HEAD]], ptr [[LINK]], align 8, !dbg !{{[0-9]+}}, !tbaa ![[FRAME]]
; CHECK-NEXT: store ptr %f, ptr %s, align 8, !dbg !{{[0-9]+$}}
; CHECK-NEXT: %fixed = getelementptr inbounds ptr addrspace(10), ptr %f, i32 3
; CHECK-NEXT: [[INDEX:%[0-9]+]] = add i32 %i, 2
; CHECK-NEXT: %variable = getelementptr inbounds ptr addrspace(10), ptr %f, i32 [[INDEX]]
; CHECK-NEXT: %{{[0-9]+}} = load volatile i64, ptr %page, align {{[48]$}}
; CHECK-NEXT: tail call void @ijl_gc_queue_root(ptr addrspace(10) nonnull %x), !julia.reset_region
; CHECK-NEXT: [[BACK:%[0-9]+]] = getelementptr inbounds ptr addrspace(10), ptr %f, i32 1
; V10-NEXT:   [[PREV:%[0-9]+]] = load ptr addrspace(10), ptr [[BACK]], align 8, !tbaa ![[FRAME]]
; V11-NEXT:   [[PREV:%frame.prev[0-9]+]] = load ptr addrspace(10), ptr [[BACK]], align 8, !tbaa ![[FRAME]]
; CHECK-NEXT: store ptr addrspace(10) [[PREV]], ptr %s, align 8, !tbaa ![[FRAME]]
; CHECK-NEXT: ret void

; A5-LABEL: @frame(
; A5-NEXT: [[MEMORY:%[0-9]+]] = alloca ptr addrspace(10), i32 5, align 16, addrspace(5)
; A5-NEXT: %f = addrspacecast ptr addrspace(5) [[MEMORY]] to ptr
; A5-NEXT: call void @llvm.memset.p0.i64(ptr align 16 %f, i8 0, i64 20, i1 false)
; A5:      store i32 12, ptr %frame.nroots, align 4
; A5:      load volatile i32, ptr %page, align 4
define void @frame(i32 %i, ptr %page, ptr addrspace(10) %x) noinline optnone !dbg !3 {
  %f = call ptr @julia.new_gc_frame(i32 3), !dbg !DILocation(line: 1, scope: !3)
  %s = call ptr @julia.get_pgcstack(), !dbg !DILocation(line: 2, scope: !3)
  call void @julia.push_gc_frame(ptr %f, i32 3), !dbg !DILocation(line: 3, scope: !3)
  %fixed = call ptr @julia.get_gc_frame_slot(ptr %f, i32 1), !dbg !DILocation(line: 4, scope: !3)
  %variable = call ptr @julia.get_gc_frame_slot(ptr %f, i32 %i)
  call void @julia.safepoint(ptr %page)
  tail call void @julia.queue_gc_root(ptr addrspace(10) nonnull %x), !julia.reset_region !{}
  call void @julia.pop_gc_frame(ptr %f)
  ret void
}

; CHECK-LABEL: @empty_and_aligned(
; CHECK:      %f = alloca ptr addrspace(10), i32 2, align 64
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr align 16 %f, i8 0, i64 16, i1 false)
; CHECK:      store i64 0,
define void @empty_and_aligned() {
  %s = call ptr @julia.get_pgcstack()
  %f = call align 64 ptr @julia.new_gc_frame(i32 0)
  call void @julia.push_gc_frame(ptr %f, i32 0)
  ret void
}

; CHECK-LABEL: @getter_outside_entry(
; CHECK: call void @julia.safepoint(ptr %s)
define void @getter_outside_entry() {
  br label %next
next:
  %s = call ptr @julia.get_pgcstack()
  call void @julia.safepoint(ptr %s)
  ret void
}

; V10-DAG:   ![[L2]] = !DILocation(line: 2,
; V10-DAG:   ![[L4]] = !DILocation(line: 4,
; V11-DAG:   ![[L1]] = !DILocation(line: 1,
; V11-DAG:   ![[L3]] = !DILocation(line: 3,
; CHECK-DAG: ![[FRAME]] = !{![[TYPE:[0-9]+]], ![[TYPE]], i64 0}
; CHECK-DAG: ![[TYPE]] = !{!"jtbaa_gcframe",

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2)
!2 = !DIFile(filename: "a.jl", directory: ".")
!3 = distinct !DISubprogram(name: "frame", unit: !1, spFlags: DISPFlagDefinition)
