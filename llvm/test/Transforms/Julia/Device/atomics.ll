; No ordering is lost where NVPTX refuses or ignores it.
; RUN: opt -S -mtriple=nvptx64-nvidia-cuda -mcpu=sm_60 -passes='jl-device-legalize<julia=1.12>' %s | FileCheck %s --check-prefixes=CHECK,EXPANDED
; RUN: opt -S %amdgpu -passes='jl-device-legalize<julia=1.12>' %s | FileCheck %s --check-prefixes=CHECK,NATIVE
; RUN: llc %nvptx -julia-version=1.12 %s -o - | FileCheck %s --check-prefix=PTX

; CHECK-LABEL: @orderings(
; EXPANDED-NEXT: load atomic i32, ptr %p monotonic
; EXPANDED-NEXT: call void @llvm.nvvm.membar.sys()
; EXPANDED-NEXT: call void @llvm.nvvm.membar.gl()
; EXPANDED-NEXT: store atomic i32 1, ptr %p syncscope("device") monotonic
; EXPANDED-NEXT: call void @llvm.nvvm.membar.sys()
; EXPANDED-NEXT: cmpxchg ptr %p, i32 1, i32 2 monotonic monotonic
; EXPANDED-NEXT: call void @llvm.nvvm.membar.sys()
; EXPANDED-NEXT: call void @llvm.nvvm.membar.sys()
; EXPANDED-NEXT: ret void
; NATIVE-NEXT: load atomic i32, ptr %p acquire
; NATIVE-NEXT: store atomic i32 1, ptr %p release
; NATIVE-NEXT: cmpxchg ptr %p, i32 1, i32 2 seq_cst monotonic
; NATIVE-NEXT: fence syncscope("workgroup") release
; NATIVE-NEXT: fence syncscope("singlethread") seq_cst
define void @orderings(ptr %p) {
  load atomic i32, ptr %p acquire, align 4
  store atomic i32 1, ptr %p syncscope("device") release, align 4
  cmpxchg ptr %p, i32 1, i32 2 seq_cst monotonic
  fence syncscope("workgroup") release
  fence syncscope("singlethread") seq_cst
  ret void
}

; PTX-LABEL: modify(
; PTX: {{membar|fence.sc}}.sys
; PTX: atom.{{.*}}add
; PTX: {{membar|fence.acq_rel}}.sys
define i32 @modify(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 seq_cst
  ret i32 %old
}

; An object that has moved to the stack keeps its atomics, which a GPU lacks there.
; CHECK-LABEL: @stack(
; CHECK-NOT: cmpxchg
; CHECK: store i32
define void @stack() {
  %slot = alloca i32, addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %slot to ptr
  cmpxchg ptr %generic, i32 1, i32 2 seq_cst seq_cst
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
