//===- SlotPromoter.cpp - Reference slots to SSA values -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object stored in another can only leave the heap once the slot that holds
/// it has been promoted, so promotion cannot wait for the end. But each call of
/// PromoteMemToReg scans whole blocks or the whole function.
///
/// Most loads need no such scan. One reads the store before it in its block.
/// Failing that, if every store dominates one last store, and that dominates
/// the load, the load reads it: a path from another store to the load that
/// avoided it would extend to such a path from the entry.
///
//===----------------------------------------------------------------------===//

#include "SlotPromoter.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace llvm::julia;

/// The last store of each block that has one.
using BlockStores = SmallMapVector<BasicBlock *, StoreInst *, 4>;

static void forward(StoreInst &Store, LoadInst &Load) {
  // Unreachable code may store a value before it loads it.
  Value *V = Store.getValueOperand();
  Load.replaceAllUsesWith(V == &Load ? PoisonValue::get(V->getType()) : V);
  Load.eraseFromParent();
}

/// The reachable store that all others dominate, or null.
static StoreInst *findFinalStore(const BlockStores &Stores,
                                 const DominatorTree &DT) {
  StoreInst *Final = nullptr;
  for (auto [BB, Store] : Stores) {
    if (!DT.isReachableFromEntry(BB))
      continue;
    if (!Final || DT.dominates(Final->getParent(), BB))
      Final = Store;
    else if (!DT.dominates(BB, Final->getParent()))
      return nullptr;
  }
  return Final;
}

void SlotPromoter::promote(AllocaInst &Slot, ArrayRef<Instruction *> Accesses) {
  BlockStores Stores;
  SmallVector<LoadInst *, 4> LiveInLoads;
  for (Instruction *I : Accesses) {
    if (auto *Store = dyn_cast<StoreInst>(I))
      Stores[I->getParent()] = Store;
    else if (StoreInst *Previous = Stores.lookup(I->getParent()))
      forward(*Previous, *cast<LoadInst>(I));
    else
      LiveInLoads.push_back(cast<LoadInst>(I));
  }

  if (!LiveInLoads.empty()) {
    DominatorTree &DT = GetDomTree();
    StoreInst *Final = findFinalStore(Stores, DT);
    if (!Final || !all_of(LiveInLoads, [&](LoadInst *Load) {
          return DT.properlyDominates(Final->getParent(), Load->getParent());
        })) {
      Pending.insert(&Slot);
      return;
    }
    for (LoadInst *Load : LiveInLoads)
      forward(*Final, *Load);
  }

  while (!Slot.use_empty())
    cast<StoreInst>(Slot.user_back())->eraseFromParent();
  Slot.eraseFromParent();
}

bool SlotPromoter::isPendingStore(const Use &U) const {
  auto *Store = dyn_cast<StoreInst>(U.getUser());
  auto *Slot =
      Store ? dyn_cast<AllocaInst>(Store->getPointerOperand()) : nullptr;
  return Slot && Pending.contains(Slot);
}

void SlotPromoter::flush() {
  if (Pending.empty())
    return;
  PromoteMemToReg(Pending.getArrayRef(), GetDomTree());
  Pending.clear();
}
