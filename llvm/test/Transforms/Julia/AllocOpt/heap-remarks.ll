; RUN: opt -passes='jl-alloc-opt<julia=1.12>' -pass-remarks-missed=julia-escape -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=remark:
; RUN: opt -passes='jl-alloc-opt<julia=1.12>' -pass-remarks-output=%t.yaml -pass-remarks-filter=julia-escape -disable-output %s
; RUN: FileCheck %s --check-prefix=YAML < %t.yaml

;; A pipeline runs the pass four times. Only the last run has the last word.
; RUN: opt -passes='julia<julia=1.12;no_lower_intrinsics>' -pass-remarks-missed=julia-escape -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PIPELINE
; PIPELINE:     it is passed to sünk!
; PIPELINE-NOT: it is passed to sünk!
; PIPELINE-NOT: it is passed to dead_end

declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr @julia.pointer_from_objref(ptr addrspace(11))
declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @ijl_apply_generic(ptr addrspace(10), ptr, i32)
declare void @ijl_throw(ptr addrspace(12))
declare void @j_sink_1(ptr addrspace(10)) "julia.fsig"="s\C3\BCnk!(var\22#a\0Ab\FF\22)"
declare void @dead_end(ptr addrspace(10))
declare void @use(...)

; CHECK: remark: f.jl:2:0: the object allocated at f.jl:2 (in Box at boot.jl:20) stays on the heap: it is passed to sünk!(var"#a\0Ab{{.+}}") at f.jl:3{{$}}
; YAML:      --- !Missed
; YAML-NEXT: Pass: julia-escape
; YAML-NEXT: Name: Passed
; YAML-NEXT: DebugLoc: { File: f.jl, Line: 2, Column: 0 }
; YAML-NEXT: Function: "julia_f\"#\n!_1"
; YAML:        - Reason: "it is passed to sünk!(var\"#a\\0Ab{{.+}}\")"
; YAML-NEXT:   - Use: ' at f.jl:3'
; YAML-NEXT:     DebugLoc: { File: f.jl, Line: 3, Column: 0 }
define void @"julia_f\22#\0A!_1"(ptr %task, ptr addrspace(10) %t, ptr %p, i1 %c) !dbg !2 {
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t), !dbg !5
  call void @j_sink_1(ptr addrspace(10) %a), !dbg !6
; CHECK: remark: f.jl:2:0: {{.*}}: it is stored in another object or a variable at f.jl:7 (in set\0Aindex! at boot.jl:30){{$}}
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t), !dbg !5
  store ptr addrspace(10) %b, ptr %p, !dbg !7
; CHECK: remark: f.jl:2:0: {{.*}}: it is one of several objects that a variable may hold at f.jl:3{{$}}
  %m = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t), !dbg !5
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %either = phi ptr addrspace(10) [ %m, %0 ], [ %t, %other ]
  call void @use(ptr addrspace(10) %either), !dbg !6
  ret void
}

define ptr addrspace(10) @without_lines(ptr %task, ptr addrspace(10) %t, i64 %n, i1 %c) {
; CHECK: remark: <unknown>:0:0: the object allocated stays on the heap: its size is not a constant{{$}}
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 %n, ptr addrspace(10) %t)
; CHECK: remark: {{.*}}: it is too large for the stack
  call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 1048576, ptr addrspace(10) %t)
; CHECK: remark: {{.*}}: it is passed to a dynamic dispatch
  %d = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, ptr addrspace(10) %t, ptr addrspace(10) %d)
; CHECK: remark: {{.*}}: its address is compared
  %e = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  icmp eq ptr addrspace(10) %e, %t
; CHECK: remark: {{.*}}: it becomes part of a tuple or an immutable struct
  %f = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  insertvalue [1 x ptr addrspace(10)] poison, ptr addrspace(10) %f, 0
; CHECK: remark: {{.*}}: it has a volatile access
  %g = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  load volatile i64, ptr addrspace(10) %g
; CHECK: remark: {{.*}}: one of its references is accessed together with other data, or as bits
  %h = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  store ptr addrspace(10) %t, ptr addrspace(10) %h
  load i64, ptr addrspace(10) %h
; CHECK: remark: {{.*}}: it holds references, and its address is taken
  %i = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  store ptr addrspace(10) %t, ptr addrspace(10) %i
  %i.derived = addrspacecast ptr addrspace(10) %i to ptr addrspace(11)
  call ptr @julia.pointer_from_objref(ptr addrspace(11) %i.derived)
; CHECK: remark: {{.*}}: it holds both references and bits, and is indexed at run time
  %j = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 32, ptr addrspace(10) %t)
  store ptr addrspace(10) %t, ptr addrspace(10) %j
  %j.field = getelementptr i64, ptr addrspace(10) %j, i64 %n
  load i64, ptr addrspace(10) %j.field
; CHECK: remark: {{.*}}: it is thrown
  %k = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
; CHECK: remark: {{.*}}: it is returned
  %l = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
;; This one goes away.
  %m = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  br i1 %c, label %throw, label %return
throw:
  %k.rooted = addrspacecast ptr addrspace(10) %k to ptr addrspace(12)
  call void @ijl_throw(ptr addrspace(12) %k.rooted)
  unreachable
return:
  ret ptr addrspace(10) %l
}

; CHECK: remark: {{.*}}: it is passed to dead_end
define void @escapes_only_at_first(ptr %task, ptr addrspace(10) %t) {
  %flag = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) %t)
  store i8 0, ptr addrspace(10) %flag
  call void @use()
  %byte = load i8, ptr addrspace(10) %flag
  %never = icmp ne i8 %byte, 0
  br i1 %never, label %escape, label %done
escape:
  call void @dead_end(ptr addrspace(10) %a)
  br label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "f.jl", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DISubprogram(name: "Box;", file: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "set\0Aindex!;", file: !8, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 20, scope: !3, inlinedAt: !DILocation(line: 2, scope: !2))
!6 = !DILocation(line: 3, scope: !2)
!7 = !DILocation(line: 30, scope: !4, inlinedAt: !DILocation(line: 7, scope: !2))
!8 = !DIFile(filename: "boot.jl", directory: "")
!9 = !{i32 2, !"Debug Info Version", i32 3}
