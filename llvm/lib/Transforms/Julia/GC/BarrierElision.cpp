//===- BarrierElision.cpp - Find needless write barriers ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A permanent child is never young, and an object stays young until the first
/// collection after its allocation.
///
//===----------------------------------------------------------------------===//

#include "BarrierElision.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

static bool hasOnlyOldChildren(const WriteBarrierInst &Barrier,
                               const GCRoots *Roots) {
  return all_of(Barrier.getChildren(), [&](Value *Child) {
    if (Child == Barrier.getParentObject() || isa<Constant>(Child))
      return true;
    if (!Roots)
      return false;
    RootId Id = Roots->Bases.getRoot(Child);
    return isRoot(Id) && Roots->Kept.getLifetime(Id) == Lifetime::Permanent;
  });
}

/// The barriers whose parent is allocated by the last instruction, on every
/// path, during which the collector can run.
static SmallPtrSet<const Instruction *, 8>
findFreshParents(const Function &F, const RootUses &Uses, const Dialect &D) {
  SmallPtrSet<const Instruction *, 16> Safepoints;
  for (const Safepoint &Point : Uses.Safepoints)
    Safepoints.insert(Point.Call);
  auto MayCollect = [&](const Instruction &I) {
    return isa<CallBase>(I) && Safepoints.contains(&I);
  };

  BlockGraph CFG(F);
  SmallVector<const Instruction *, 32> LastInBlock(CFG.size());
  for (unsigned B : CFG.reachable())
    for (const Instruction &I : *CFG.getBlock(B))
      if (MayCollect(I))
        LastInBlock[B] = &I;

  // The last such instruction before each block. It goes from unknown to one
  // instruction to null, which stands for none or several.
  SmallVector<std::optional<const Instruction *>, 32> AtStart(CFG.size());
  AtStart[BlockGraph::Entry] = nullptr;
  SmallVector<unsigned, 16> Worklist = {BlockGraph::Entry};
  while (!Worklist.empty()) {
    unsigned B = Worklist.pop_back_val();
    const Instruction *AtEnd = LastInBlock[B] ? LastInBlock[B] : *AtStart[B];
    for (unsigned S : CFG.successors(B)) {
      const Instruction *New =
          AtStart[S].value_or(AtEnd) == AtEnd ? AtEnd : nullptr;
      if (std::exchange(AtStart[S], New) != New)
        Worklist.push_back(S);
    }
  }

  SmallPtrSet<const Instruction *, 8> Fresh;
  for (unsigned B : CFG.reachable()) {
    const Instruction *Last = *AtStart[B];
    for (const Instruction &I : *CFG.getBlock(B)) {
      if (MayCollect(I))
        Last = &I;
      else if (const auto *Barrier = match<WriteBarrierInst>(&I, D))
        if (Barrier->getParentObject()->stripPointerCasts() == Last &&
            match<AllocInst>(Last, D))
          Fresh.insert(Barrier);
    }
  }
  return Fresh;
}

SmallVector<WriteBarrierInst *>
julia::findNeedlessBarriers(ArrayRef<WriteBarrierInst *> Barriers,
                            const GCRoots *Roots, BarrierPolicy Policy,
                            const Dialect &D) {
  // A snapshot collector must also see the value that a store overwrites.
  if (Barriers.empty() || (isSnapshot(Policy) && D.has(Feature::FieldBarriers)))
    return {};
  auto HasNewParent = [](WriteBarrierInst *Barrier) {
    return isa<AllocInst>(Barrier->getParentObject()->stripPointerCasts());
  };
  SmallPtrSet<const Instruction *, 8> Fresh;
  if (Roots && any_of(Barriers, HasNewParent) &&
      D.has(Feature::FreshObjectBarrierElision))
    Fresh = findFreshParents(*Barriers.front()->getFunction(), Roots->Uses, D);

  SmallVector<WriteBarrierInst *> Needless;
  for (WriteBarrierInst *Barrier : Barriers)
    if (Fresh.contains(Barrier) || hasOnlyOldChildren(*Barrier, Roots))
      Needless.push_back(Barrier);
  return Needless;
}
