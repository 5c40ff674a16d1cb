// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower)' -o %t.mlir
// RUN: FileCheck %s < %t.mlir --implicit-check-not=@julia.
// RUN: %julia_opt %s --pass-pipeline='builtin.module(gpu.module(julia-lower))' | diff - %t.mlir
// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{kernel=inferred})' | diff - %t.mlir
// RUN: not %julia_opt %s --pass-pipeline='builtin.module(julia-lower{kernel=other})' 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: error: no gpu.module defines the kernel 'other'
// RUN: %julia_opt %t.mlir --pass-pipeline='builtin.module(symbol-dce,gpu-module-to-binary{format=isa})' | FileCheck %s --check-prefix=BINARY
// BINARY: gpu.binary @nvidia {{.*}}.entry launched({{.*}}.maxntid 128{{.*}}st.global
// BINARY: gpu.binary @amd {{.*}}.amdhsa_kernel inferred

// CHECK: module attributes {gpu.container_module} {
module attributes {gpu.container_module} {
  // CHECK: gpu.module @nvidia [#nvvm.target<chip = "sm_90", features = "+ptx80">] attributes {test.kept = 1 : i32} {
  // CHECK: llvm.func {{.*}}ptx_kernelcc @launched({{.*}}gpu.kernel, {{.*}}nvvm.maxntid = array<i32: 128>, {{.*}}test.kept
  gpu.module @nvidia [#nvvm.target<chip = "sm_90", features = "+ptx80">] attributes {test.kept = 1 : i32} {
    llvm.func @julia.get_pgcstack() -> !llvm.ptr
    llvm.func @launched(%p: !llvm.ptr<1>) attributes {gpu.kernel, nvvm.maxntid = array<i32: 128>, test.kept} {
      %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
      %thread = nvvm.read.ptx.sreg.tid.x : i32
      llvm.store %thread, %p : i32, !llvm.ptr<1>
      llvm.return
    }
  }

  // CHECK: gpu.module @amd [#rocdl.target<chip = "gfx90a">] {
  // CHECK: llvm.func {{.*}}amdgpu_kernelcc @inferred({{.*}}gpu.kernel
  gpu.module @amd [#rocdl.target<chip = "gfx90a">] {
    llvm.func @julia.get_pgcstack() -> !llvm.ptr
    llvm.func @julia_inferred_1(%p: !llvm.ptr<1>) {
      %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
      %thread = rocdl.workitem.id.x : i32
      llvm.store %thread, %p : i32, !llvm.ptr<1>
      llvm.return
    }
  }

  // CHECK: gpu.module @not_julia
  // CHECK-NEXT: llvm.func @plain(
  // CHECK-NEXT: llvm.add
  gpu.module @not_julia attributes {sym_visibility = "private"} {
    llvm.func @plain(%x: i32) {
      %dead = llvm.add %x, %x : i32
      llvm.return
    }
  }

  // CHECK: gpu.module @not_llvm
  // CHECK-NEXT: gpu.func @high()
  gpu.module @not_llvm attributes {sym_visibility = "private"} {
    gpu.func @high() kernel {
      gpu.return
    }
  }

  // CHECK: gpu.launch_func @nvidia::@launched
  func.func @host(%n: index, %p: !llvm.ptr<1>) {
    gpu.launch_func @nvidia::@launched blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%p : !llvm.ptr<1>)
    return
  }
}
