//===- DeviceCodeGen.cpp - The last step for a GPU ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "DeviceModule.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace llvm::julia;

using BlockNumbers = MapVector<BasicBlock *, ConstantInt *>;

/// Edges cannot be split here, and need not be: each successor keeps one.
static void replaceWithSwitch(IndirectBrInst &Branch,
                              const BlockNumbers &Numbers) {
  IRBuilder<> B(&Branch);
  SwitchInst *Switch = nullptr;
  SmallPtrSet<BasicBlock *, 8> Seen;
  for (BasicBlock *To : Branch.successors()) {
    ConstantInt *Number = Numbers.lookup(To);
    if (!Number || !Seen.insert(To).second)
      To->removePredecessor(Branch.getParent(), /*KeepOneInputPHIs=*/true);
    else if (Switch)
      Switch->addCase(Number, To);
    else
      Switch = B.CreateSwitch(
          B.CreatePtrToInt(Branch.getAddress(), Number->getType()), To);
  }
  if (!Switch)
    B.CreateUnreachable();
  Branch.eraseFromParent();
}

static void replaceWithNumber(Constant &Address, Constant *Number) {
  for (User *U : to_vector(Address.users()))
    if (auto *Cast = dyn_cast<ConstantExpr>(U);
        Cast && Cast->getOpcode() == Instruction::AddrSpaceCast)
      replaceWithNumber(*Cast, Number);
  Address.replaceAllUsesWith(
      ConstantExpr::getIntToPtr(Number, Address.getType()));
  Address.destroyConstant();
}

bool julia::expandIndirectBranches(Module &M) {
  BlockNumbers Numbers;
  SmallVector<IndirectBrInst *> Branches;
  for (Function &F : M) {
    for (BasicBlock &BB : F) {
      if (BB.hasAddressTaken())
        Numbers.insert({&BB, ConstantInt::get(Type::getInt64Ty(M.getContext()),
                                              Numbers.size() + 1)});
      if (auto *Branch = dyn_cast<IndirectBrInst>(BB.getTerminator()))
        Branches.push_back(Branch);
    }
  }
  for (IndirectBrInst *Branch : Branches)
    replaceWithSwitch(*Branch, Numbers);
  for (auto [BB, Number] : Numbers)
    replaceWithNumber(*BlockAddress::get(BB), Number);
  return !Numbers.empty() || !Branches.empty();
}

bool julia::prepareForCodeGen(Module &M, const Triple &T) {
  const DeviceTarget *Target = getDeviceTarget(T);
  if (!Target)
    return false;
  bool Changed = expandIndirectBranches(M);
  if (Target->Prepare)
    Target->Prepare(M);
  return Changed || Target->Prepare;
}
