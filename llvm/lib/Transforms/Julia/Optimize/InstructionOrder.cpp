//===- InstructionOrder.cpp - Positions that survive edits ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InstructionOrder.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

/// Whether code may not rely on a raw pointer into an unrooted object across
/// \p Call.
static bool isSafepoint(const CallInst &Call, const Dialect &D) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee)
    return true;
  if (Callee->isIntrinsic() || Callee->getName() == "memcmp")
    return false;
  IntrinsicKind Kind = classifyName(*Callee, D);
  return Kind != IntrinsicKind::PointerFromObjref &&
         Kind != IntrinsicKind::GCLoaded;
}

unsigned InstructionOrder::number(BasicBlock &BB) {
  auto [Start, IsNew] = BlockStarts.try_emplace(&BB, NextPosition);
  if (!IsNew)
    return Start->second;
  for (Instruction &I : BB) {
    if (auto *Call = dyn_cast<CallInst>(&I); Call && isSafepoint(*Call, D))
      Safepoints.emplace_hint(Safepoints.end(), NextPosition, Call);
    Positions[&I] = NextPosition++;
  }
  return Start->second;
}

unsigned InstructionOrder::getPosition(Instruction &I) {
  number(*I.getParent());
  return Positions.at(&I);
}

CallInst *InstructionOrder::findSafepoint(const BasicBlock &BB,
                                          unsigned From) const {
  auto It = Safepoints.lower_bound(From);
  if (It == Safepoints.end() || It->second->getParent() != &BB)
    return nullptr;
  return It->second;
}

CallInst *InstructionOrder::findFirstSafepoint(BasicBlock &BB) {
  return findSafepoint(BB, number(BB));
}

CallInst *InstructionOrder::findSafepointAfter(Instruction &I) {
  return findSafepoint(*I.getParent(), getPosition(I) + 1);
}

void InstructionOrder::replace(CallInst &Old, CallInst &New) {
  if (BlockStarts.contains(Old.getParent())) {
    unsigned Position = Positions.at(&Old);
    Positions[&New] = Position;
    if (auto It = Safepoints.find(Position); It != Safepoints.end())
      It->second = &New;
  }
  New.takeName(&Old);
  Old.replaceAllUsesWith(&New);
  Old.eraseFromParent();
}

void InstructionOrder::erase(Instruction &I) {
  if (isa<CallInst>(I) && BlockStarts.contains(I.getParent()))
    Safepoints.erase(Positions.at(&I));
  I.eraseFromParent();
}
