//===- DeviceCodeGen.cpp - The last step for a GPU ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "DeviceModule.h"
#include "Guards.h"
#include "Symbols.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Target/TargetMachine.h"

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

void CodeGenModule::refuse(const GlobalValue &GV, const Twine &Message,
                           const Twine &Hint) {
  Refusals.push_back(julia::refuse(
      escapeName(("in " + getSourceName(GV) + ": " + Message).str()), Hint));
}

void CodeGenModule::refuse(const Instruction &I, const Twine &Message,
                           const Twine &Hint) {
  refuse(*I.getFunction(), Message, Hint);
  Refusals.back().Frames = getSourceFrames(I.getDebugLoc());
}

/// No later linker has the functions of the vendor's bitcode libraries.
static void checkLibraryCalls(CodeGenModule &CM) {
  for (Function &F : CM.M) {
    if (!F.isDeclaration() ||
        none_of(CM.Target.LibraryPrefixes, [&](StringRef Prefix) {
          return F.getName().starts_with(Prefix);
        }))
      continue;
    if (SmallVector<CallInst *> Calls = getDirectCalls(&F); !Calls.empty())
      CM.refuse(*Calls.back(), F.getName() + " is not defined",
                "link the vendor's library that has it, with "
                "-julia-link=FILE.bc");
  }
}

bool julia::prepareForCodeGen(Module &M, const TargetMachine &TM) {
  const DeviceTarget *Target = getDeviceTarget(TM.getTargetTriple());
  if (!Target)
    return false;
  expandIndirectBranches(M);
  Target->Prepare(M);
  CodeGenModule CM = {M, TM, *Target};
  checkLibraryCalls(CM);
  Target->Guard(CM);
  if (!CM.Refusals.empty()) {
    reportRefusals(M, *Target, std::move(CM.Refusals));
    removeAllCode(M);
  }
  return true;
}

StringRef julia::getMissingFeature(const Module &M, const TargetMachine &TM) {
  return TM.getTargetTriple().isNVPTX() ? getMissingPTXFeature(M, TM) : "";
}
