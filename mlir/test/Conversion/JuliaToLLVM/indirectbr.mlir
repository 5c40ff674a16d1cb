// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_90 level=0})' -o %t.0.mlir
// RUN: FileCheck %s < %t.0.mlir
// RUN: %julia_opt %s --pass-pipeline='builtin.module(julia-lower{chip=sm_90})' -o %t.2.mlir
// RUN: FileCheck %s < %t.2.mlir
// RUN: mlir-translate --mlir-to-llvmir %t.0.mlir | FileCheck %s --check-prefix=LLVM
// RUN: mlir-translate --mlir-to-llvmir %t.2.mlir | llc -mcpu=sm_90 | FileCheck %s --check-prefix=PTX

// CHECK-COUNT-2: llvm.blockaddress <function = @k,
// CHECK: llvm.indirectbr
// CHECK-COUNT-2: llvm.blocktag

// A phi has one value for each block, so the second edge gets a block of its own.
// LLVM: indirectbr ptr %{{.*}}, [label %[[JOIN:[0-9]+]], label %{{[0-9]+}}, label %[[FORWARD:[0-9]+]]]
// LLVM: {{^}}[[JOIN]]:
// LLVM-NEXT: phi i32
// LLVM: {{^}}[[FORWARD]]:
// LLVM-NEXT: br label %[[JOIN]]

// PTX: .entry k(

llvm.mlir.global external @table() {addr_space = 1 : i32} : !llvm.array<2 x ptr> {
  %join = llvm.blockaddress <function = @julia_k_1, tag = <id = 0>> : !llvm.ptr
  %other = llvm.blockaddress <function = @julia_k_1, tag = <id = 1>> : !llvm.ptr
  %0 = llvm.mlir.undef : !llvm.array<2 x ptr>
  %1 = llvm.insertvalue %join, %0[0] : !llvm.array<2 x ptr>
  %2 = llvm.insertvalue %other, %1[1] : !llvm.array<2 x ptr>
  llvm.return %2 : !llvm.array<2 x ptr>
}

llvm.func @julia.get_pgcstack() -> !llvm.ptr

llvm.func @julia_k_1(%p: !llvm.ptr<1>, %i: i64, %x: i32, %y: i32) {
  %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr<1>
  %entry = llvm.getelementptr %table[%i] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, !llvm.ptr
  %target = llvm.load %entry : !llvm.ptr<1> -> !llvm.ptr
  llvm.indirectbr %target : !llvm.ptr, [^join(%x : i32), ^other, ^join(%y : i32)]
^join(%z: i32):
  llvm.blocktag <id = 0>
  llvm.store %z, %p : i32, !llvm.ptr<1>
  llvm.return
^other:
  llvm.blocktag <id = 1>
  %seen = llvm.load volatile %p : !llvm.ptr<1> -> i32
  llvm.br ^join(%seen : i32)
}
