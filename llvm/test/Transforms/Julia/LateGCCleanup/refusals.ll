; RUN: not opt -passes='jl-late-gc-cleanup<julia=1.13>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V13
; RUN: not opt -passes='jl-late-gc-cleanup<julia=1.14>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,V14

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
declare ptr addrspace(10) @julia.blackbox(ptr addrspace(10))
declare void @julia.safepoint(ptr)
declare void @julia.gcroot_flush()
declare void @callee()
declare i32 @personality(...)

; CHECK:      error: jl-late-gc-cleanup cannot lower what needs Julia's runtime in function f
; CHECK-NEXT: gcstack: the function would need a GC frame
; CHECK-NEXT:   ptr %stack
; CHECK-NEXT: julia.gc_alloc_obj: allocations must be lowered first
; CHECK-NEXT:   %a = call
; CHECK-NEXT:   [1] f at file.jl:7
; CHECK-NEXT: julia.gc_alloc_zeroinit: the initialization of the object would be lost
; CHECK-NEXT:   %a = call
; CHECK-NEXT:   [1] f at file.jl:7
; V14-NEXT:   julia.gc_alloc_memory: allocations must be lowered first
; V14-NEXT:     %b = call
; V13-NEXT:   julia.write_barrier: write barriers must be removed first
; V14-NEXT:   julia.object_write_barrier: write barriers must be removed first
; CHECK-NEXT:   call void
; CHECK-NEXT: julia.typeof: needs Julia's object headers
; CHECK:      julia.blackbox: becomes CPU inline assembly
; CHECK:      julia.safepoint: needs Julia's runtime and the final GC lowering
; CHECK:      gc-transition: needs Julia's runtime
; CHECK:      invoke: only call instructions are lowered
; CHECK-NEXT:   invoke void @julia.gcroot_flush()
; CHECK:      invoke: only call instructions are lowered
; CHECK-NEXT:   invoke void @callee()
; CHECK:      julia.get_pgcstack: the function would need a GC frame
define void @f(ptr "gcstack" %stack, ptr addrspace(10) %x) personality ptr @personality !dbg !2 {
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 8, ptr addrspace(10) %x) [ "julia.gc_alloc_zeroinit"(i64 0, i64 8) ], !dbg !DILocation(line: 7, scope: !2)
  %b = call ptr addrspace(10) @julia.gc_alloc_memory(ptr null, i64 8, ptr addrspace(10) %x, i64 1, i1 true)
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %x)
  %c = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %x)
  %d = call ptr addrspace(10) @julia.blackbox(ptr addrspace(10) %x)
  call void @julia.safepoint(ptr null)
  call void @callee() [ "gc-transition"() ]
  invoke void @julia.gcroot_flush() to label %next unwind label %pad
next:
  invoke void @callee() [ "jl_roots"() ] to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup
  br label %done
done:
  %g = call ptr @julia.get_pgcstack()
  ret void
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1)
!1 = !DIFile(filename: "file.jl", directory: ".")
!2 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
