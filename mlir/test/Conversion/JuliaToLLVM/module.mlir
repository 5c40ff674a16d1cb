// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{triple=nvptx64-nvidia-cuda chip=sm_90 julia=1.12 kernel=store!})' -o %t.mlir
// RUN: FileCheck %s < %t.mlir --implicit-check-not='ptr<10>' --implicit-check-not=@julia.
// RUN: mlir-translate --mlir-to-llvmir %t.mlir | llc -mcpu=sm_90 | FileCheck %s --check-prefix=PTX
// A second run changes nothing.
// RUN: %julia_opt %t.mlir --pass-pipeline='builtin.module(julia-lower{chip=sm_90})' | diff - %t.mlir

// CHECK: module @named attributes {
// CHECK-SAME: llvm.data_layout = "e-
// CHECK-SAME: llvm.target_triple = "nvptx64-nvidia-cuda"
// CHECK-SAME: test.kept
// CHECK-DAG: "julia.lowered"
// The GC stack is gone, although the import has dropped its attribute.
// CHECK-DAG: llvm.func ptx_kernelcc @store_(%{{.*}}: !llvm.ptr {llvm.align = 8 : i64, llvm.byval = !llvm.array<8 x i8>{{[^%]*$}}
// The type is folded to its address, although the import has dropped its mark.
// CHECK-DAG: llvm.mlir.constant(140000000000000 : i64)

// PTX: .entry store_(
// PTX: st.global

// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=gfx90a level=0})' | FileCheck %s --check-prefix=GCN
// GCN: llvm.target_triple = "amdgcn-amd-amdhsa"
// GCN: llvm.func amdgpu_kernelcc @store_(

// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_90 kernel=""})' | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: llvm.func @julia_store__1(

// RUN: not %julia_opt %s --pass-pipeline='builtin.module(julia-lower)' 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: there is no target; name a GPU
// RUN: not %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_99})' 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: unknown processor 'sm_99'
// RUN: not %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_90 julia=1.9})' 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: error: {{.*}}Julia 1.9 is not supported
// RUN: not %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_90 kernel=other})' 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: error: {{.*}}the kernel 'other' is not defined

module @named attributes {test.kept} {
  llvm.mlir.global internal @"+Core.Float64#2"() : !llvm.ptr {
    %number = llvm.mlir.constant(140000000000000 : i64) : i64
    %address = llvm.inttoptr %number : i64 to !llvm.ptr
    llvm.return %address : !llvm.ptr
  }
  llvm.func @julia.get_pgcstack() -> !llvm.ptr

  llvm.func swiftcc @"julia_store!_1"(%stack: !llvm.ptr, %a: !llvm.ptr<11> {llvm.align = 8 : i64, llvm.dereferenceable = 8 : i64}) {
    %again = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
    %slot = llvm.mlir.addressof @"+Core.Float64#2" : !llvm.ptr
    %type = llvm.load volatile %slot : !llvm.ptr -> !llvm.ptr
    %object = llvm.addrspacecast %type : !llvm.ptr to !llvm.ptr<10>
    %token = llvm.call_intrinsic "llvm.julia.gc_preserve_begin"(%object) : (!llvm.ptr<10>) -> !llvm.token
    %data = llvm.load %a : !llvm.ptr<11> -> !llvm.ptr<1>
    llvm.store %type, %data : !llvm.ptr, !llvm.ptr<1>
    llvm.call_intrinsic "llvm.julia.gc_preserve_end"(%token) : (!llvm.token) -> ()
    llvm.return
  }
}
