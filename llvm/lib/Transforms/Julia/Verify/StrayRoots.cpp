//===- StrayRoots.cpp - Garbage in a frame --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The collector follows whatever is in a slot, whether or not the function
/// will read it. This walks back from each store to a slot, through the
/// instructions that copy pointers, and looks for undef and poison.
///
//===----------------------------------------------------------------------===//

#include "StrayRoots.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

using Pointer = References::Pointer;

/// Whether the special pointer number \p Index of \p C is undefined.
static bool isUndefined(const Constant *C, unsigned Index, References &Refs) {
  while (isa<ConstantAggregate>(C)) {
    const Constant *Holder = nullptr;
    for (const Value *Part : C->operand_values()) {
      unsigned Count =
          C->getType()->isVectorTy() ? 1 : Refs.count(Part->getType());
      if (Index < Count) {
        Holder = cast<Constant>(Part);
        break;
      }
      Index -= Count;
    }
    if (!Holder)
      return false;
    C = Holder;
  }
  return isa<UndefValue>(C);
}

/// The pointers that pointer \p Index of \p I may be a copy of.
static SmallVector<Pointer, 2> getOriginals(const Instruction &I,
                                            unsigned Index,
                                            const DominatorTree &DT,
                                            References &Refs) {
  SmallVector<Pointer, 2> Originals;
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (isa<PHINode, SelectInst, FreezeInst, AddrSpaceCastInst>(I)) {
    for (const Use &Input : drop_begin(I.operands(), isa<SelectInst>(I)))
      if (DT.isReachableFromEntry(Input))
        Originals.emplace_back(Input, Index);
  } else if (Call && (Call->getIntrinsicID() == Intrinsic::masked_load ||
                      Call->getIntrinsicID() == Intrinsic::masked_gather)) {
    Originals.emplace_back(Call->arg_end()[-1], Index);
  } else if (isa<LoadInst, GetElementPtrInst>(I)) {
    return Originals;
  } else if (std::optional<Pointer> Source = Refs.getSource(I, Index)) {
    if (Source->first)
      Originals.push_back(*Source);
  } else if (isa<ExtractElementInst>(I)) {
    for (unsigned Lane : seq(Refs.count(I.getOperand(0)->getType())))
      Originals.emplace_back(I.getOperand(0), Lane);
  } else if (isa<InsertElementInst>(I)) {
    Originals.append({{I.getOperand(0), Index}, {I.getOperand(1), 0}});
  }
  return Originals;
}

SmallVector<StrayRoot, 0> verify::findStrayRoots(const DominatorTree &DT,
                                                 References &Refs,
                                                 const Frames &Slots) {
  SmallVector<StrayRoot, 0> Strays;
  SmallPtrSet<const Instruction *, 4> Sources;
  DenseSet<Ref> Seen;
  SmallVector<Ref> Worklist;
  for (const StoreInst *Store : Slots.getStores()) {
    auto Report = [&](const Instruction *Source) {
      if (Sources.insert(Source).second)
        Strays.push_back({Store, Source});
    };
    auto Follow = [&](Pointer P, const Instruction *User) {
      if (const auto *I = dyn_cast<Instruction>(P.first)) {
        if (Seen.insert({I, P.second}).second)
          Worklist.emplace_back(I, P.second);
      } else if (const auto *C = dyn_cast<Constant>(P.first);
                 C && isUndefined(C, P.second, Refs)) {
        Report(User);
      }
    };
    const Value *Stored = Store->getValueOperand();
    for (unsigned Index : seq(Refs.count(Stored->getType())))
      Follow({Stored, Index}, Store);
    while (!Worklist.empty()) {
      auto [I, Index] = Worklist.pop_back_val();
      if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(I);
          Shuffle && Shuffle->getMaskValue(Index) == PoisonMaskElem)
        Report(I);
      for (Pointer Original : getOriginals(*I, Index, DT, Refs))
        Follow(Original, I);
    }
  }
  return Strays;
}
