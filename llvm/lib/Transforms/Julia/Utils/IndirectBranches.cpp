//===- IndirectBranches.cpp - Jump by number ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM's indirectbr-expand runs only for a subtarget that asks for it, leaves
/// the addresses that other functions or variables hold, and needs a
/// TargetPassConfig.
///
//===----------------------------------------------------------------------===//

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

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

void julia::expandIndirectBranches(Module &M) {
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
}
