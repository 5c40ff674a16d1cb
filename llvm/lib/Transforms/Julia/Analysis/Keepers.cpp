//===- Keepers.cpp - Roots that others keep alive -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An immutable field lives as long as its object, and a merge of references as
/// long as all of them. That only helps if the keeper still has the value that
/// it had when the root was defined, which holds if it dominates the root. The
/// inputs of a phi need not:
///
/// \code
///   loop:
///     %p = phi ptr addrspace(10) [ %a, %entry ], [ %v, %loop ]
///     %v = call ptr addrspace(10) @make()
/// \endcode
///
/// Here %p is the %v of the previous turn, which the current %v does not keep
/// alive. Such an input is replaced by its own keepers, until all that remain
/// dominate the phi or one has none.
///
//===----------------------------------------------------------------------===//

#include "Keepers.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

/// Adds the direct keepers of \p R to \p List. Returns its lifetime, provided
/// that they all live as long.
static Lifetime collectKeepers(const Root &R, const BasePointers &Bases,
                               LoadLifetimes &Loads, const Dialect &D,
                               SmallVectorImpl<RootId> &List) {
  Instruction *Def = R.Def;
  bool IsScalar = R.IsShadow || Def->getType()->isPointerTy();
  if (auto *Load = dyn_cast<LoadInst>(Def)) {
    if (isSpecialPointer(Load->getPointerOperandType()) &&
        Loads.isStable(*Load)) {
      List.push_back(Bases.getRoot(Load->getPointerOperand()));
      return Lifetime::Permanent;
    }
    Lifetime Global = Loads.getGlobalLifetime(*Load);
    if (Global == Lifetime::Unknown && IsScalar && Loads.readsArgument(*Load) &&
        D.has(Feature::ArgumentLoadsAreRooted))
      return Lifetime::External;
    return Global;
  }
  if (isa<AddrSpaceCastInst>(Def)) {
    auto *Load = dyn_cast<LoadInst>(Def->getOperand(0)->stripPointerCasts());
    return Load ? Loads.getGlobalLifetime(*Load) : Lifetime::Unknown;
  }
  if (!IsScalar)
    return Lifetime::Unknown;
  if (auto *Phi = dyn_cast<PHINode>(Def)) {
    for (Value *Input : Phi->incoming_values())
      List.push_back(Bases.getRoot(Input, R.Component));
  } else if (std::optional<Choice> C = Choice::match(*Def)) {
    List.append({Bases.getRoot(C->IfTrue, R.Component),
                 Bases.getRoot(C->IfFalse, R.Component)});
  } else if (auto *Extract = dyn_cast<ExtractElementInst>(Def)) {
    append_range(List, Bases.getRoots(Extract->getVectorOperand()));
  } else if (!isa<TypeOfInst>(Def)) {
    return Lifetime::Unknown;
  }
  return Lifetime::Permanent;
}

Keepers::Keepers(const BasePointers &Bases, const RootUses &Uses,
                 const Dialect &D, function_ref<DominatorTree &()> GetDomTree)
    : Lists(Bases.roots().size()) {
  LoadLifetimes Loads(D);
  SmallVector<LifetimeBound, 32> Bounds;
  for (RootId Id : seq<RootId>(Lists.size())) {
    Lifetime Own =
        collectKeepers(Bases.roots()[Id], Bases, Loads, D, Lists[Id].Keepers);
    for (RootId Keeper : getKeepers(Id)) {
      if (isRoot(Keeper))
        Bounds.push_back({Keeper, Id});
      else
        Own = std::max(Own, getLifetime(Keeper));
    }
    Lifetimes.push_back(Own);
  }
  if (!Bounds.empty())
    propagateLifetimes(Lifetimes, Bounds);
  // Without a safepoint no keeper matters, which saves the dominator tree.
  bool HasKeepers = false;
  for (Relatives &Of : Lists) {
    erase_if(Of.Keepers, [&](RootId Keeper) {
      return Uses.Safepoints.empty() ||
             getLifetime(Keeper) != Lifetime::Unknown;
    });
    HasKeepers |= !Of.Keepers.empty();
  }
  if (!HasKeepers)
    return;

  SmallVector<RootId, 64> SeenBy(size(), ExternalRoot);
  for (RootEvent Event : Uses.Events)
    if (Event.Kind == RootEvent::Def && !getKeepers(Event.Id).empty() &&
        isa<PHINode>(Bases.roots()[Event.Id].Def))
      repairPhi(Event.Id, Bases, GetDomTree(), SeenBy);
  findDependents();
  breakCycles();
}

/// \p SeenBy holds, for each root, the last phi whose search has met it.
void Keepers::repairPhi(RootId Phi, const BasePointers &Bases,
                        DominatorTree &DT, MutableArrayRef<RootId> SeenBy) {
  auto GetBlock = [&](RootId Id) { return Bases.roots()[Id].Def->getParent(); };
  SmallVectorImpl<RootId> &Kept = Lists[Phi].Keepers;
  SmallVector<RootId, 8> Worklist(Kept.begin(), Kept.end());
  Kept.clear();
  SeenBy[Phi] = Phi;
  while (!Worklist.empty()) {
    RootId Keeper = Worklist.pop_back_val();
    if (std::exchange(SeenBy[Keeper], Phi) == Phi)
      continue;
    if (DT.properlyDominates(GetBlock(Keeper), GetBlock(Phi)))
      Kept.push_back(Keeper);
    else if (!getKeepers(Keeper).empty())
      append_range(Worklist, getKeepers(Keeper));
    else
      return Kept.clear();
  }
}

void Keepers::findDependents() {
  for (RootId Id : seq(size()))
    for (RootId Keeper : getKeepers(Id))
      Lists[Keeper].Dependents.push_back(Id);
}

/// In unreachable code anything dominates anything, so roots can keep each
/// other. Those lose their keepers.
void Keepers::breakCycles() {
  SmallVector<unsigned, 64> Waiting(size());
  SmallVector<RootId, 64> Ready;
  for (RootId Id : seq(size())) {
    Waiting[Id] = getKeepers(Id).size();
    if (Waiting[Id] == 0)
      Ready.push_back(Id);
  }
  for (unsigned Next = 0; Next != Ready.size(); ++Next)
    for (RootId Dependent : getDependents(Ready[Next]))
      if (--Waiting[Dependent] == 0)
        Ready.push_back(Dependent);
  if (Ready.size() == size())
    return;
  for (RootId Id : seq(size())) {
    Lists[Id].Dependents.clear();
    if (Waiting[Id] != 0)
      Lists[Id].Keepers.clear();
  }
  findDependents();
}
