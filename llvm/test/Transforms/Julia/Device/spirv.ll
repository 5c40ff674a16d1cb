; REQUIRES: spirv-registered-target, llvm-22
; DEFINE: %{spirv} = -mtriple=spirv64-unknown-unknown
; RUN: split-file %s %t
; RUN: cat %t/good.ll %t/signal.ll %t/marker.ll > %t/a.ll
; RUN: opt %{spirv} -S -passes='julia-device<level=0>' %t/a.ll -o %t/lowered.ll
; RUN: FileCheck %s < %t/lowered.ll --implicit-check-not=i128
; RUN: llc %{spirv} %t/a.ll -o - | FileCheck %s --check-prefix=ASM
; The back end takes the lowered module without help, also after optimization.
; RUN: llc %{spirv} %t/lowered.ll -o %t/twice.spt
; RUN: llc %{spirv} -julia-lower=off %t/lowered.ll -o - | diff - %t/twice.spt
; RUN: opt %{spirv} -O2 %t/a.ll | llc %{spirv} | FileCheck %s --check-prefix=ASM

; ASM-DAG: OpEntryPoint Kernel %{{[0-9]+}} "parameters"
; ASM-DAG: FuncParamAttr ByVal
; ASM-DAG: OpExtInst {{.*}} printf
; ASM-DAG: OpAtomicLoad
; ASM-DAG: OpControlBarrier

; RUN: cat %t/bad.ll %t/marker.ll | not llc %{spirv} 2>&1 -o /dev/null | FileCheck %s --check-prefix=BAD
; RUN: cat %t/good.ll %t/marker.ll | not llc %{spirv} 2>&1 -o /dev/null | FileCheck %s --check-prefix=SILENT
; SILENT: in throws: a throw (exception in 100%) cannot make the launch fail
; SILENT: hint: define gpu_signal_exception to tell the host
; RUN: cat %t/whole.ll %t/marker.ll | not llc %{spirv} -O0 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHOLE
; RUN: cat %t/foreign.ll %t/marker.ll | not llc %{spirv} 2>&1 -o /dev/null | FileCheck %s --check-prefix=FOREIGN
; RUN: cat %t/status.ll %t/marker.ll | llc %{spirv} | FileCheck %s --check-prefix=STATUS
; RUN: not llc -mtriple=spirv32-unknown-unknown %t/a.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=NARROW
; NARROW: error: the Julia device passes need one of the architectures {{.*}}nvptx64

;--- good.ll
; CHECK: @odd = addrspace(1) constant [3 x i8] c"\01\02\03"
; CHECK: @words = addrspace(1) constant [32 x i8] zeroinitializer, align 16
@odd = addrspace(1) constant <{i1, i16}> <{i1 true, i16 770}>
@words = addrspace(1) constant [4 x i64] zeroinitializer
@address = addrspace(1) constant ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 16)

; An address is a variable, one offset and one cast, and a table is a struct.
; CHECK: @table = addrspace(1) constant { ptr addrspace(4), [8 x i8] } {
; CHECK-SAME: ptr addrspace(4) addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 24) to ptr addrspace(4)),
; CHECK-SAME: [8 x i8] c"\10\00\00\00\00\00\00\00" }
@table = addrspace(1) constant [2 x ptr] [
  ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 16) to ptr), i64 8),
  ptr inttoptr (i64 16 to ptr)]

; CHECK: @julia_message = {{.*}} addrspace(2) constant {{.*}} c"ERROR: exception in 100%%

; CHECK-LABEL: define spir_kernel void @parameters(
; CHECK-SAME: ptr byval({ [3 x i32] }) align 4 %s, ptr addrspace(1) %p, ptr byval({ [2 x i64] }) align 16 %w, ptr addrspace(3) %l)
; CHECK: addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
define spir_kernel void @parameters(ptr addrspace(11) align 4 dereferenceable(12) %s, ptr %p, i128 %w, ptr addrspace(3) %l) {
  %x = load i32, ptr addrspace(11) %s
  store i32 %x, ptr addrspace(3) %l
  store i128 %w, ptr %p
  ret void
}

; A Ptr is generic, and so is a pointer to the stack, but for a built-in that
; is declared otherwise.
; CHECK-LABEL: define spir_kernel void @spaces(
; CHECK: %slot = alloca [8 x i8]
; CHECK: [[GENERIC:%.*]] = addrspacecast ptr %slot to ptr addrspace(4)
; CHECK: call spir_func float @_Z5fractfPf(float %x, ptr %
; CHECK: call void @library(ptr addrspace(4) [[GENERIC]])
define spir_kernel void @spaces(float %x) {
  %slot = alloca float, i32 2
  %r = call float @_Z5fractfPf(float %x, ptr %slot)
  call void @library(ptr %slot)
  ret void
}

; CHECK-LABEL: define spir_kernel void @throws(
; CHECK: %ended = alloca i8
; CHECK: store i8 0, ptr addrspace(4) [[FLAG:%.*]],
; CHECK: call i64 @julia_deep_1_throwing(i64 %n, ptr addrspace(4) [[FLAG]])
; CHECK-NEXT: load i8, ptr addrspace(4) [[FLAG]]
; CHECK: ret void
; CHECK: store i64
define spir_kernel void @throws(i64 %n, ptr addrspace(1) %out) {
  %r = call i64 @julia_deep_1(i64 %n)
  store i64 %r, ptr addrspace(1) %out
  ret void
}

define i64 @julia_deep_1(i64 %n) {
  %m = sub i64 %n, 2
  %r = call i64 @julia_deeper_3(i64 %m)
  %s = mul i64 %r, %n
  ret i64 %s
}

define i64 @julia_deeper_3(i64 %n) {
  %bad = icmp eq i64 %n, 0
  br i1 %bad, label %fail, label %done
done:
  ret i64 1
fail:
  call void @"j_100%_2"()
  unreachable
}

; CHECK-LABEL: define spir_kernel void @atomics(
; CHECK: call i64 @_Z18__spirv_AtomicLoadPU3AS1lii(ptr addrspace(1) %p, i32 0, i32 770)
; CHECK: call i64 @_Z18__spirv_AtomicUMaxPU3AS1liil(ptr addrspace(1) %p, i32 2, i32 0, i64
; CHECK: call void @_Z21__spirv_MemoryBarrierii(i32 1, i32 784)
; CHECK: fadd float
; CHECK: call i32 @_Z29__spirv_AtomicCompareExchange
; CHECK: call void @_Z7barrierj(i32 1)
; CHECK: call i32 @julia_print(i32
; CHECK: ret void
define spir_kernel void @atomics(ptr addrspace(1) %p) {
  %a = load atomic i64, ptr addrspace(1) %p acquire, align 8
  %b = atomicrmw umax ptr addrspace(1) %p, i64 %a syncscope("workgroup") monotonic
  fence syncscope("device") seq_cst
  %c = atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic
  call void @_Z7barrierj(i32 1)
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: define void @bits(
; CHECK: load i8,
; CHECK: store i8
define void @bits(ptr %p, ptr %q) {
  %v = load <4 x i1>, ptr %p
  store <4 x i1> %v, ptr %q
  ret void
}

; CHECK-LABEL: define void @pair(ptr %0, ptr %1, i1 %c)
; CHECK-NOT: insertvalue
; CHECK: select i1 %c, ptr addrspace(4)
define {ptr, i8} @pair({ptr, i8} %p, i1 %c) {
  %q = insertvalue {ptr, i8} %p, i8 1, 1
  %r = select i1 %c, {ptr, i8} %q, {ptr, i8} zeroinitializer
  ret {ptr, i8} %r
}

; CHECK-LABEL: define internal i64 @julia_deeper_3_throwing(i64 %0, ptr addrspace(4) %1)
; CHECK: call void @gpu_signal_exception()
; CHECK-NEXT: store i8 1, ptr addrspace(4) %1
; CHECK-NEXT: ret i64 0

; CHECK-LABEL: define internal i64 @julia_deep_1_throwing(i64 %0, ptr addrspace(4) %1)
; CHECK: call i64 @julia_deeper_3_throwing(i64 %m, ptr addrspace(4) %1)
; CHECK: ret i64 0

; CHECK-LABEL: define internal i32 @julia_print(i32 %0)
; CHECK-COUNT-2: @_Z6printfPU3AS2Kcz(ptr addrspace(2) @julia_message
; CHECK-NOT: define

declare spir_func float @_Z5fractfPf(float, ptr)
declare void @library(ptr)
declare void @_Z7barrierj(i32)
declare void @"j_100%_2"() noreturn

;--- signal.ll
@failed = addrspace(1) global i32 0
define void @gpu_signal_exception() {
  store i32 1, ptr addrspace(1) @failed
  ret void
}

;--- status.ll
; The hook of the manual gives the kernel a parameter.
; STATUS: OpEntryPoint Kernel %[[KERNEL:[0-9]+]] "k"
; STATUS: %[[KERNEL]] = OpFunction
; STATUS-NEXT: OpFunctionParameter
; STATUS-NEXT: OpLabel
; STATUS: OpStore
define void @gpu_signal_exception({ptr addrspace(1)} %state) {
  %status = extractvalue {ptr addrspace(1)} %state, 0
  store i32 1, ptr addrspace(1) %status
  ret void
}
define spir_kernel void @k() {
  call void @llvm.trap()
  unreachable
}

;--- whole.ll
; WHOLE: in split: a barrier is in two arms of a branch
; WHOLE: in again: OpenCL has no recursion
; WHOLE: in callback: its initial value has a pointer to a function
; WHOLE: in node: it holds addresses, and an initial value points into its middle
; WHOLE: in ring: its initial value leads to a cycle of addresses
@callback = addrspace(1) global ptr @again
@ring = addrspace(1) global ptr addrspace(1) @ring
@node = addrspace(1) global {i64, ptr addrspace(1)}
    {i64 0, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @node, i64 8)}
define void @again() {
  call void @again()
  ret void
}
define void @split(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @_Z7barrierj(i32 1)
  ret void
right:
  call void @_Z7barrierj(i32 1)
  ret void
}
declare void @_Z7barrierj(i32)

;--- bad.ll
; BAD: SPIR-V cannot run this Julia code
; BAD: SPIR-V has no type bfloat
; BAD: SPIR-V has no type <5 x i32>
; BAD: SPIR-V has no inline assembly
; BAD: SPIR-V has no indirect calls
; BAD: SPIR-V has no pointers to functions
; BAD: SPIR-V has no generic pointers to constant memory
; BAD: SPIR-V has no code for llvm.readcyclecounter
; BAD: SPIR-V has no C varargs of this width
; BAD: llvm.nvvm.membar.sys is an intrinsic of another target than SPIR-V
define spir_kernel void @k(ptr %p, ptr addrspace(2) %c, i128 %w) optnone noinline {
  store volatile bfloat 1.0, ptr %p
  store volatile <5 x i32> zeroinitializer, ptr %p
  call void asm sideeffect "", ""()
  call void %p()
  store volatile ptr @varargs, ptr %p
  %g = addrspacecast ptr addrspace(2) %c to ptr
  store volatile ptr %g, ptr %p
  %t = call i64 @llvm.readcyclecounter()
  call void (...) @varargs(i128 %w)
  call void @llvm.nvvm.membar.sys()
  ret void
}
declare void @varargs(...)

;--- foreign.ll
; FOREIGN-DAG: SPIR-V has no type fp128
; FOREIGN-DAG: SPIR-V has no pointers to functions
; FOREIGN-DAG: SPIR-V has no address space 77
; FOREIGN-DAG: a write to constant memory
; FOREIGN-DAG: C varargs are not supported
; FOREIGN-DAG: shared memory cannot have an initial value
@shared = addrspace(3) global i32 7
define spir_kernel void @k(ptr %p, ptr addrspace(2) %c, i64 %n) optnone noinline {
  %quad = load volatile fp128, ptr %p
  store volatile i64 ptrtoint (ptr @callee to i64), ptr %p
  %far = inttoptr i64 %n to ptr addrspace(77)
  store volatile i32 1, ptr addrspace(77) %far
  store volatile i32 1, ptr addrspace(2) %c
  %next = va_arg ptr %p, i32
  store volatile i32 %next, ptr addrspace(3) @shared
  ret void
}
declare void @callee()

;--- marker.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
