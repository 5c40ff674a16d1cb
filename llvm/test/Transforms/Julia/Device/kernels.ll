; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='julia-device<level=0;julia=1.12>'

; RUN: %{lower} %nvptx %t/listed.ll | FileCheck %s --check-prefix=LISTED -DCC=ptx_kernel -DPASSED='ptr byval'
; RUN: %{lower} %amdgpu %t/listed.ll | FileCheck %s --check-prefix=LISTED -DCC=amdgpu_kernel -DPASSED='ptr addrspace(4) byref'
; LISTED-NOT: {{julia_unreached|jfptr}}
; LISTED: define [[CC]] void @first([[PASSED]]([12 x i8]) align 4 %s, i8 zeroext %flag, ptr %out)
; LISTED-NOT: alloca
; LISTED: define void @users_own()
; LISTED: define void @julia_kept_3()
; LISTED: define [[CC]] void @second(
; LISTED: call void @[[COPY:first.+]](ptr
; LISTED: define internal void @[[COPY]](
; LISTED-NOT: {{julia_unreached|jfptr|julia.kernel|julia.version}}
; LISTED: !"julia.lowered"

;--- listed.ll
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @julia_kept_3], section "llvm.metadata"
define void @first(ptr addrspace(11) align 4 dereferenceable(12) %s, i8 zeroext %flag, ptr %out) {
  %x = load i32, ptr addrspace(11) %s
  store i32 %x, ptr %out
  ret void
}
define void @users_own() { ret void }
define void @julia_unreached_2() { ret void }
define void @julia_kept_3() { ret void }
define void @jfptr_first_4() {
  call void @julia_unreached_2()
  ret void
}
define void @second(ptr addrspace(11) align 4 dereferenceable(12) %s, ptr %out) {
  call void @first(ptr addrspace(11) %s, i8 1, ptr %out)
  ret void
}
!julia.kernel = !{!0, !1}
!llvm.module.flags = !{!2}
!0 = !{ptr @first}
!1 = !{ptr @second}
!2 = !{i32 1, !"julia.version", !"1.12"}

;--- inferred.ll
; RUN: %{lower} %nvptx %t/inferred.ll | FileCheck %s --check-prefix=INFERRED
; INFERRED: define ptx_kernel void @u2207_step_(
; INFERRED: define internal void @julia_callee_2(
; RUN: %{lower} %nvptx -julia-kernel= %t/inferred.ll | FileCheck %s --check-prefix=LIBRARY --implicit-check-not=jfptr
; LIBRARY: define void @julia_u2207_step__1(
; LIBRARY: define void @julia_callee_2(
; RUN: %{lower} %nvptx -julia-kernel=callee %t/inferred.ll | FileCheck %s --check-prefix=NAMED -DNAME=callee
; RUN: opt -S %nvptx -julia-kernel=other -passes='julia-device<julia=1.12;kernel=julia_callee_2>' %t/inferred.ll \
; RUN:   | FileCheck %s --check-prefix=NAMED -DNAME=julia_callee_2
; NAMED-NOT: define
; NAMED: define ptx_kernel void @[[NAME]](
; RUN: not %{lower} %nvptx -julia-kernel=other %t/inferred.ll 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: error: the kernel 'other' is not defined in this module
define void @"julia_∇step!_1"() {
  call void @julia_callee_2()
  ret void
}
define void @julia_callee_2() { ret void }
define void @"jfptr_∇step!_3"() {
  call void @"julia_∇step!_1"()
  ret void
}

;--- value.ll
; RUN: %{lower} %nvptx %t/value.ll | FileCheck %s --check-prefix=VALUE
; VALUE: define i64 @julia_square_1(
define i64 @julia_square_1(i64 %x) { ret i64 %x }

;--- annotated.ll
; RUN: llc %nvptx %t/annotated.ll -o - | FileCheck %s --check-prefix=BOUNDS
; BOUNDS: .entry a_b_2(
; BOUNDS-NEXT: .param .align 8 .b8 a_b_2_param_0[8]
; BOUNDS: .maxntid 128
; BOUNDS: .func a_b(
define void @"a!b"(ptr addrspace(11) align 8 dereferenceable(8) %s) { ret void }
define void @a_b() { ret void }
!nvvm.annotations = !{!0, !1}
!llvm.module.flags = !{!2}
!0 = !{ptr @"a!b", !"kernel", i32 1}
!1 = !{ptr @"a!b", !"maxntidx", i32 128}
!2 = !{i32 1, !"julia.version", !"1.12"}

;--- signatures.ll
; RUN: not llc %nvptx %t/signatures.ll -o %t/out.ptx 2>&1 | FileCheck %s --check-prefix=REFUSED
; RUN: not ls %t/out.ptx
; REFUSED: error:
; REFUSED-NOT: error:
; REFUSED: in returns: a kernel must return nothing
; REFUSED: in takes: argument 1 (array) of the kernel is a tracked pointer
; REFUSED: in takes: argument 2 of the kernel has no known size
; REFUSED: in takes: argument 3 of the kernel has another layout on NVPTX than in Julia
define i64 @returns() { ret i64 0 }
define void @takes([1 x ptr addrspace(10)] %array, ptr addrspace(11), { i64, i128 }) { ret void }
!julia.kernel = !{!0, !1}
!llvm.module.flags = !{!2}
!0 = !{ptr @returns}
!1 = !{ptr @takes}
!2 = !{i32 1, !"julia.version", !"1.10"}
