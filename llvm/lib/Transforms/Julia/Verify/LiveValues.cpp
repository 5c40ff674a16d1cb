//===- LiveValues.cpp - Objects that SSA values refer to ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Walks back from the uses of each object to its definition, and asks for a
/// root at each safepoint on the way.
///
//===----------------------------------------------------------------------===//

#include "Safepoints.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

/// Whether the objects of the operands of \p I must be alive when it runs. That
/// is not so for what merely compares pointers or makes others of them.
static bool needsObjects(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return !Call->isLifetimeStartOrEnd() &&
           Call->getIntrinsicID() != Intrinsic::vector_insert &&
           Call->getIntrinsicID() != Intrinsic::vector_extract &&
           !isPointerIn(I.getType()->getScalarType(), AddrSpace::Loaded);
  // This is what the lowering makes of julia.pointer_from_objref.
  if (isa<AddrSpaceCastInst>(I))
    return !containsSpecialPointer(I.getType());
  return isa<CallBase, LoadInst, StoreInst, AtomicCmpXchgInst, AtomicRMWInst,
             ReturnInst, PHINode, SelectInst>(I);
}

namespace {
/// An object must be alive at the start of At, for the sake of User.
struct Need {
  const Instruction *At;
  const Instruction *User;
};
} // namespace

static MapVector<Ref, SmallVector<Need, 2>>
collectNeeds(const Function &F, const DominatorTree &DT, References &Refs) {
  MapVector<Ref, SmallVector<Need, 2>> Needs;
  for (const BasicBlock &BB : F) {
    for (const Instruction &I : BB) {
      if (!needsObjects(I))
        continue;
      const auto *Phi = dyn_cast<PHINode>(&I);
      for (const Use &U : I.operands()) {
        unsigned Count = Refs.count(U->getType());
        if (!Count || !isa<Instruction>(U) || !DT.isReachableFromEntry(U))
          continue;
        const Instruction *At =
            Phi ? Phi->getIncomingBlock(U)->getTerminator() : &I;
        for (unsigned Index : seq(Count))
          if (Ref Object = Refs.trace(U, Index); Object != NoRef)
            Needs[Object].push_back({At, &I});
      }
    }
  }

  // The rarer merges need their inputs only if they are needed themselves.
  for (unsigned Number = 0; Number != Needs.size(); ++Number) {
    Ref Object = Needs.begin()[Number].first;
    if (needsObjects(*Object.first))
      continue;
    if (std::optional<References::Merge> Merge = Refs.getMerge(Object))
      for (Ref Input : Merge->Inputs)
        if (Input != NoRef)
          Needs[Input].push_back({Object.first, Object.first});
  }
  return Needs;
}

static std::optional<LostRoot> findLoss(Ref Object, ArrayRef<Need> Needs,
                                        const DominatorTree &DT,
                                        Safepoints &Points) {
  const Instruction &Def = *Object.first;
  SmallVector<Need> Worklist(reverse(Needs));
  SmallPtrSet<const BasicBlock *, 8> LiveIn, LiveOut;
  while (!Worklist.empty() && !Points.isKnownPermanent(Object)) {
    auto [At, User] = Worklist.pop_back_val();
    const BasicBlock *BB = At->getParent();
    bool Defines = BB == Def.getParent();
    if (const Instruction *First = Defines ? Def.getNextNode() : &BB->front())
      if (const Instruction *Point = Points.findUnrooted(Object, *First, *At))
        return LostRoot{Object, Point, User};
    if (Defines || !LiveIn.insert(BB).second)
      continue;
    for (const BasicBlock *Pred : predecessors(BB))
      if (DT.isReachableFromEntry(Pred) && LiveOut.insert(Pred).second)
        Worklist.push_back({Pred->getTerminator(), User});
  }
  return std::nullopt;
}

void verify::findLostValues(const Function &F, const DominatorTree &DT,
                            References &Refs, Frames &Slots, Safepoints &Points,
                            SmallVectorImpl<LostRoot> &Lost) {
  for (const auto &[Object, Needs] : collectNeeds(F, DT, Refs)) {
    if (std::optional<LostRoot> Loss = findLoss(Object, Needs, DT, Points))
      Lost.push_back(*Loss);
    Slots.forget();
  }
}
