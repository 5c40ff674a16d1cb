//===- ExplicitFences.cpp - Orderings as fences ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Utils/ExplicitFences.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

AtomicOrdering llvm::getAccessOrdering(const Instruction &I) {
  return TypeSwitch<const Instruction *, AtomicOrdering>(&I)
      .Case<LoadInst, StoreInst, AtomicRMWInst>(
          [](auto *Access) { return Access->getOrdering(); })
      .Case([](const AtomicCmpXchgInst *CAS) {
        return CAS->getMergedOrdering();
      });
}

StringRef llvm::getScopeName(const Instruction &I) {
  SmallVector<StringRef> Names;
  I.getContext().getSyncScopeNames(Names);
  return Names[*getAtomicSyncScopeID(&I)];
}

void llvm::setScope(Instruction &I, SyncScope::ID Scope) {
  TypeSwitch<Instruction *>(&I)
      .Case<FenceInst, LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
          [&](auto *Atomic) { Atomic->setSyncScopeID(Scope); });
}

SmallVector<FenceInst *, 2> llvm::makeFencesExplicit(Instruction &I) {
  SmallVector<FenceInst *, 2> Fences;
  auto AddFence = [&](Instruction *Before, AtomicOrdering Ordering) {
    IRBuilder<> B(Before);
    B.SetCurrentDebugLocation(I.getDebugLoc());
    Fences.push_back(B.CreateFence(Ordering, *getAtomicSyncScopeID(&I)));
  };
  AtomicOrdering Ordering = getAccessOrdering(I);
  if (isReleaseOrStronger(Ordering))
    AddFence(&I, Ordering);
  if (isAcquireOrStronger(Ordering) && !isa<StoreInst>(I))
    AddFence(I.getNextNode(), AtomicOrdering::AcquireRelease);

  TypeSwitch<Instruction *>(&I)
      .Case<LoadInst, StoreInst, AtomicRMWInst>(
          [](auto *Access) { Access->setOrdering(AtomicOrdering::Monotonic); })
      .Case([](AtomicCmpXchgInst *CAS) {
        CAS->setSuccessOrdering(AtomicOrdering::Monotonic);
        CAS->setFailureOrdering(AtomicOrdering::Monotonic);
      });
  return Fences;
}
