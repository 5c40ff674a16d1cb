; RUN: split-file %s %t
; RUN: not llvm-downgrade --to=7 %t/all.ll 2>&1 | FileCheck %s --check-prefix=ALL -DREADER='LLVM 7'
; RUN: not llvm-downgrade --to=3.2 %t/all.ll 2>&1 | FileCheck %s --check-prefix=ALL -DREADER='LLVM 3.2'
; RUN: not llvm-downgrade --to=nvvm %t/all.ll 2>&1 | FileCheck %s --check-prefix=ALL -DREADER=libNVVM
; RUN: not llvm-downgrade --to=7 %t/types.ll 2>&1 | FileCheck %s --check-prefix=TYPES
; RUN: llvm-downgrade --to=7 %t/cpu.ll -o %t/cpu.out
; RUN: not llvm-downgrade --to=nvvm %t/cpu.ll 2>&1 | FileCheck %s --check-prefix=GPU
; RUN: not llvm-downgrade --to=3.2 %t/cpu.ll 2>&1 | FileCheck %s --check-prefix=V32
; RUN: not llvm-downgrade --to=nvvm %t/asm.ll 2>&1 | FileCheck %s --check-prefix=ASM
; RUN: not llvm-downgrade --to=7 %t/amdgpu.ll 2>&1 | FileCheck %s --check-prefix=AMD
; RUN: not llvm-downgrade --to=nvvm %t/ptx.ll 2>&1 | FileCheck %s --check-prefix=PTX --implicit-check-not=error:
; RUN: not llvm-downgrade --to=7 %t/ptx.ll 2>&1 | FileCheck %s --check-prefixes=PTX,PTX7 --implicit-check-not=error:
; RUN: not llvm-downgrade --to=3.2 %t/ptx.ll 2>&1 | FileCheck %s --check-prefixes=PTX,PTX7,PTX32 --implicit-check-not=error:

; ALL-DAG: error: {{.*}}all.ll: a.c:3: in function 'f': the intrinsic 'llvm.smul.fix.i32' cannot be expressed for [[READER]]
; ALL-DAG: the intrinsic 'llvm.unheard.of'
; ALL-DAG: the intrinsic 'llvm.nvvm.cp.async.commit.group'
; ALL-DAG: an atomic access of 4 bytes that is aligned to 2
; ALL-DAG: the operand bundle 'deopt'
; ALL-DAG: the instruction 'callbr'
; ALL-DAG: in function 'strict': the attribute 'strictfp'
; ALL-DAG: in function 'strict': the calling convention 'cc 18'
; ALL-DAG: in global 'equivalent': the constant 'dso_local_equivalent'
; ALL-DAG: in global 'equivalent': the metadata '!associated'
; ALL-DAG: the metadata '!llvm.dependent-libraries'

; TYPES: in function 'f': the type '<vscale x 4 x i32>' cannot
; TYPES: in function 'g': the type 'target("spirv.Event")' cannot

; GPU-DAG: in global 'a.b': a symbol whose name is not an identifier of PTX
; GPU-DAG: in global 'local': 'thread_local'
; GPU-DAG: in global 'shared': an initializer of shared memory
; GPU-DAG: in function 'f': the type 'fp128'
; GPU-DAG: in function 'f': 'musttail'
; GPU-DAG: in function 'f': 'swifterror'
; GPU-DAG: in function 'f': the intrinsic 'llvm.x86.sse2.pause'

; V32-DAG: in function 'f': the attribute 'null_pointer_is_valid'
; V32-DAG: in function 'f': 'musttail'
; V32-DAG: in function 'f': 'swifterror'
; V32-DAG: in function 'f': the intrinsic 'llvm.x86.sse2.pause'

; ASM: in function 'f': inline assembly for x86_64 cannot be expressed for libNVVM

; AMD-DAG: the intrinsic 'llvm.amdgcn.implicitarg.ptr'
; AMD-DAG: the intrinsic 'llvm.frexp.bf16.i32'
; AMD-DAG: an 'alloca' in address space 0

; The reader of LLVM 22 turns the annotation into an attribute.
; PTX7:  error: {{.*}} in function 'field': the {{annotation 'maxclusterrank'|attribute '"nvvm.maxclusterrank"="4"'}}
; PTX:   error: {{.*}} in global 'bits': an initializer of the type '<8 x i1>'
; PTX:   error: {{.*}} in function 'inlined': an access of the type '{ <8 x i1> }'
; PTX32: error: {{.*}} in function 'wide': a parameter of the type 'i128'
; PTX7:  error: {{.*}} in function 'field': a parameter of the type '{ i8, i128 }'
; PTX:   error: {{.*}} in function 'odd': a parameter of the type '<2 x i128>'
; PTX:   error: {{.*}} in function 'odd': a result of the type 'i24'

;--- all.ll
@equivalent = global ptr dso_local_equivalent @strict, !associated !5
declare tailcc void @strict() strictfp
declare void @llvm.unheard.of()

define void @f(i32 %x, ptr %p) !dbg !3 {
  call i32 @llvm.smul.fix.i32(i32 %x, i32 %x, i32 2), !dbg !4
  call void @llvm.unheard.of()
  call void @llvm.nvvm.cp.async.commit.group()
  atomicrmw add ptr %p, i32 1 monotonic, align 2
  call void %p() ["deopt"()]
  callbr void asm "", ""() to label %done []
done:
  ret void
}

!llvm.dependent-libraries = !{!6}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, scope: !3)
!5 = !{ptr @f}
!6 = !{!"m"}

;--- types.ll
define void @f(ptr %p) {
  %v = load <vscale x 4 x i32>, ptr %p
  ret void
}
declare void @g(target("spirv.Event"))

;--- cpu.ll
@a.b = global i8 0
@local = thread_local global i8 0
@shared = addrspace(3) global i8 0

define fp128 @f(fp128 %x) null_pointer_is_valid {
  %error = alloca swifterror ptr
  call void @llvm.x86.sse2.pause()
  %r = musttail call fp128 @f(fp128 %x)
  ret fp128 %r
}

;--- asm.ll
target triple = "x86_64-unknown-linux-gnu"
define void @f() {
  call void asm "pause", ""()
  ret void
}

;--- amdgpu.ll
target datalayout = "e-p:64:64-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
define void @f(bfloat %x) {
  %slot = alloca i32, addrspace(0)
  call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  call { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat %x)
  ret void
}

;--- ptx.ll
target triple = "nvptx64-nvidia-cuda"
@bits = global <8 x i1> splat (i1 true)
@zeros = global <8 x i1> zeroinitializer

define ptx_kernel void @wide(i128 %x) {
  ret void
}
define ptx_kernel void @field({ i8, i128 } %x) {
  ret void
}
define i24 @odd(<2 x i128> %x) {
  ret i24 0
}
define internal i24 @inlined(ptr %p) {
  load { <8 x i1> }, ptr %p
  ret i24 0
}

!nvvm.annotations = !{!0}
!0 = !{ptr @field, !"maxclusterrank", i32 4}
