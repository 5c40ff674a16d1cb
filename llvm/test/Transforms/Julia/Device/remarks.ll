; RUN: llc %nvptx -pass-remarks-missed=jl-device-objects %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark:
; RUN: llc %amdgpu -pass-remarks-missed=jl-device-objects %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark:
; RUN: opt %nvptx -O2 -pass-remarks-missed=jl-device-objects %s -disable-output 2>&1 | FileCheck %s --implicit-check-not=remark:
; RUN: llc %nvptx -pass-remarks-output=%t.llc.yaml -pass-remarks-filter=jl-device %s -o /dev/null 2>&1 | count 0
; RUN: FileCheck %s --check-prefix=YAML < %t.llc.yaml
; RUN: opt %nvptx -passes=julia-device -pass-remarks-output=%t.opt.yaml -pass-remarks-filter=jl-device %s -disable-output
; RUN: FileCheck %s --check-prefix=YAML < %t.opt.yaml

; CHECK: remark: user.jl:12:0: the kernel fill! allocates an object of type Nö\0Ade (16 bytes) on the device heap, in new"#\0A at base.jl:3, from make at user.jl:5, from fill! at user.jl:12
; CHECK: remark: user.jl:13:0: the kernel fill! allocates an object of type UInt32 (4 bytes) on the device heap, in fill! at user.jl:13

; YAML:      --- !Missed
; YAML-NEXT: Pass: jl-device-objects
; YAML-NEXT: Name: Allocation
; YAML-NEXT: DebugLoc: { File: user.jl, Line: 12, Column: 0 }
; YAML:      - Kernel: 'fill!'
; YAML:      - Type: {{.}}Nö\{{\\?}}0Ade
; YAML:      - Bytes: '16'
; YAML:      - Frame: 'make at user.jl:5'

@"+Main.N\C3\B6\0Ade#7" = internal global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}

declare noalias nonnull ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare ptr addrspace(10) @ijl_box_uint32(i32)

define ptr addrspace(10) @julia_make_2() noinline !dbg !5 {
  %type = load ptr, ptr @"+Main.N\C3\B6\0Ade#7"
  %tag = addrspacecast ptr %type to ptr addrspace(10)
  %object = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) %tag), !dbg !DILocation(line: 3, scope: !6, inlinedAt: !DILocation(line: 5, scope: !5))
  ret ptr addrspace(10) %object
}

define void @"julia_fill!_1"(ptr addrspace(1) %out, i32 %x) !dbg !4 {
  %object = call ptr addrspace(10) @julia_make_2(), !dbg !DILocation(line: 12, scope: !4)
  store volatile ptr addrspace(10) %object, ptr addrspace(1) %out
  %box = call ptr addrspace(10) @ijl_box_uint32(i32 %x), !dbg !DILocation(line: 13, scope: !4)
  store volatile ptr addrspace(10) %box, ptr addrspace(1) %out
  %optimized_away = call ptr addrspace(10) @ijl_box_uint32(i32 %x), !dbg !DILocation(line: 14, scope: !4)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "user.jl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"julia.version", !"1.12"}
!4 = distinct !DISubprogram(name: "fill!", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "make", file: !1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "new\22#\0A;", file: !DIFile(filename: "base.jl", directory: "."), type: !7, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DISubroutineType(types: !{})
