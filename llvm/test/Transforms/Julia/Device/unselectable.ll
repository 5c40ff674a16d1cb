; What would abort a back end is refused, or rewritten.
; RUN: split-file %s %t
; DEFINE: %{llc} = llc -julia-version=1.12 -o /dev/null
; DEFINE: %{check} = FileCheck --implicit-check-not='{{^}}in ' --implicit-check-not=ERROR

; RUN: cat %t/code.ll %t/marker.ll | not %{llc} %nvptx 2>&1 | %{check} %t/code.ll
; RUN: cat %t/code.ll %t/marker.ll | not %{llc} %amdgpu -O0 2>&1 | %{check} %t/code.ll
; RUN: cat %t/globals.ll %t/marker.ll | not %{llc} %nvptx 2>&1 | %{check} %t/globals.ll --check-prefixes=CHECK,PTX
; RUN: cat %t/globals.ll %t/marker.ll | not %{llc} %amdgpu 2>&1 | %{check} %t/globals.ll
; RUN: cat %t/nvvm.ll %t/marker.ll | not %{llc} -mtriple=nvptx64-nvidia-cuda -mcpu=sm_70 2>&1 | %{check} %t/nvvm.ll
; RUN: cat %t/nvvm.ll %t/marker.ll | %{llc} -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90a
; RUN: cat %t/amdgcn.ll %t/marker.ll | not %{llc} %amdgpu 2>&1 | %{check} %t/amdgcn.ll
; RUN: cat %t/casts.ll %t/marker.ll | %{llc} %nvptx
; RUN: cat %t/casts.ll %t/marker.ll | %{llc} %amdgpu

; RUN: not opt %nvptx -passes='jl-device-check<julia=1.12>' -disable-output %t/constant.ll 2>&1 | %{check} %t/constant.ll

;--- marker.ll
!llvm.module.flags = !{!100}
!100 = !{i32 1, !"julia.version", !"1.12"}

;--- code.ll
declare void @llvm.clear_cache(ptr, ptr)
declare double @llvm.experimental.constrained.sin.f64(double, metadata, metadata)
declare preserve_mostcc void @slow_path()

define void @f(ptr %p, ptr addrspace(20) %q) strictfp {
; CHECK: {{^}}in f: {{.*}} has no code for llvm.clear_cache
  call void @llvm.clear_cache(ptr %p, ptr %p) strictfp
; CHECK: {{^}}in f: {{.*}} has no address space 20
  %x = load volatile double, ptr addrspace(20) %q
; CHECK: {{^}}in f: {{.*}} has no code for llvm.experimental.constrained.sin.f64
  %y = call double @llvm.experimental.constrained.sin.f64(double %x, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  store double %y, ptr %p
; CHECK: {{^}}in f: a call with a convention that is not for a GPU's functions
  call preserve_mostcc void @slow_path() strictfp
; CHECK: {{^}}in f: C varargs are not supported
  %z = va_arg ptr %p, i64
  store volatile i64 %z, ptr %p
  ret void
}

;--- constant.ll
define void @f(ptr addrspace(4) %p) {
; CHECK: {{^}}in f: a write to constant memory
  store i8 0, ptr addrspace(4) %p
  ret void
}

;--- globals.ll
; CHECK-DAG: {{^}}in filled: shared memory cannot have an initial value
@filled = addrspace(3) global i32 5
; CHECK-DAG: {{^}}in private: a variable cannot be in address space 5
@private = addrspace(5) global i32 0
; CHECK-DAG: {{^}}in nowhere: {{.*}} has no address space 20
@nowhere = addrspace(20) global i32 0
; PTX-DAG: {{^}}in quad: PTX has no floating-point constants of over 64 bits
@quad = addrspace(1) global [1 x fp128] [fp128 0xL00000000000000004000000000000000]
; PTX-DAG: {{^}}in ring: its initial value leads to a cycle of pointers
@ring = addrspace(1) global { ptr addrspace(1) } { ptr addrspace(1) @ring }
@tail = addrspace(1) global i32 0
@head = addrspace(1) global ptr addrspace(1) @tail
; PTX-DAG: {{^}}in other_name: PTX has only strong aliases of device functions
@other_name = alias i32, ptr addrspace(1) @tail

;--- nvvm.ll
declare i32 @llvm.nvvm.activemask()
declare void @llvm.nvvm.cp.async.wait.all()
declare void @llvm.nvvm.bar.warp.sync(i32)
declare void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32)

define i32 @f() !dbg !3 {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
; CHECK: {{^}}in f: sm_70 has no llvm.nvvm.cp.async.wait.all
; CHECK-NEXT: [1] f at user.jl:7
; CHECK-NEXT: hint: it needs -mcpu=sm_80 or newer
  call void @llvm.nvvm.cp.async.wait.all(), !dbg !4
; CHECK: {{^}}in f: sm_70 has no llvm.nvvm.setmaxnreg.inc.sync.aligned.u32
; CHECK: hint: it needs a processor such as -mcpu=sm_90a
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 64)
; CHECK: {{^}}in f: PTX 6.0 has no llvm.nvvm.activemask
; CHECK: hint: it needs -mattr=+ptx62 or newer
  %mask = call i32 @llvm.nvvm.activemask()
  ret i32 %mask
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "user.jl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, scope: !3)

;--- amdgcn.ll
declare i32 @llvm.amdgcn.permlane64.i32(i32)
declare i64 @llvm.amdgcn.s.memtime()

; CHECK: {{^}}in too_old: gfx90a has no llvm.amdgcn.permlane64.i32
; CHECK: hint: it needs a processor with the feature gfx11-insts
define i32 @too_old(i32 %x) {
  %y = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
  ret i32 %y
}

define i64 @fits() {
  %time = call i64 @llvm.amdgcn.s.memtime()
  ret i64 %time
}

; CHECK: {{^}}in own_processor: gfx1100 has no llvm.amdgcn.s.memtime
define i64 @own_processor() "target-cpu"="gfx1100" {
  %time = call i64 @llvm.amdgcn.s.memtime()
  ret i64 %time
}

;--- casts.ll
define ptr addrspace(1) @f(ptr addrspace(3) %shared) {
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  %global = addrspacecast ptr %generic to ptr addrspace(1)
  ret ptr addrspace(1) %global
}
