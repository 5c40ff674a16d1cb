//===- FrameLayout.cpp - Slots of a GC frame ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FrameLayout.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

/// The words before the first slot.
static constexpr unsigned HeaderWords = 2;
/// The runtime keeps four times the number of slots in 32 bits.
static constexpr uint64_t MaxSlots = 1 << 29;

/// Whether \p I brings a reference into the function that its caller may not
/// keep alive, or puts one into stack memory.
static bool isProducer(Instruction &I, const GCRoots &Roots,
                       LoadLifetimes &Loads) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Roots.Stack.Mirrored.contains(Store) ||
           Roots.Stack.Triggers.contains(Store);
  if (!isa<CallInst, LoadInst, AtomicCmpXchgInst, AtomicRMWInst,
           ExtractElementInst>(I) ||
      isa<TypeOfInst>(I))
    return false;
  RootId Id = Roots.Bases.getRoot(&I);
  if (!isRoot(Id) || Roots.Bases.roots()[Id].Def != &I)
    return false;
  auto *Load = dyn_cast<LoadInst>(&I);
  return !Load ||
         (isSpecialPointer(Load->getPointerOperandType()) &&
          Loads.isStable(*Load)) ||
         Loads.getGlobalLifetime(*Load) == Lifetime::Unknown;
}

/// Whether all safepoints come before \p F has any reference of its own.
static bool collectsOnlyAtStart(Function &F, const GCRoots &Roots,
                                const Dialect &D) {
  ArrayRef<Safepoint> Safepoints = Roots.Uses.Safepoints;
  if (Safepoints.empty())
    return true;
  for (const Safepoint &Point : Safepoints)
    if (!Point.Call->getParent()->isEntryBlock() ||
        Point.Call->hasFnAttr(Attribute::ReturnsTwice) ||
        Roots.Stack.Triggers.contains(Point.Call))
      return false;
  LoadLifetimes Loads(D);
  return none_of(make_range(F.getEntryBlock().begin(),
                            Safepoints.front().Call->getIterator()),
                 [&](Instruction &I) { return isProducer(I, Roots, Loads); });
}

static SmallVector<AllocaInst *, 4> orderAllocas(const StackRoots &Stack,
                                                 const Dialect &D) {
  SmallVector<AllocaInst *, 4> Order, Outside;
  for (AllocaInst *Alloca : make_first_range(Stack.Moved))
    (Alloca->getParent()->isEntryBlock() ? Order : Outside).push_back(Alloca);
  bool ReferencesFirst =
      Order.size() > 1 &&
      any_of(Order, [](AllocaInst *A) { return isReferenceAlloca(*A); }) &&
      D.has(Feature::ReferenceAllocasFirst);
  sort(Order, [&](AllocaInst *A, AllocaInst *B) {
    bool IsFirstA = ReferencesFirst && isReferenceAlloca(*A);
    bool IsFirstB = ReferencesFirst && isReferenceAlloca(*B);
    if (IsFirstA != IsFirstB)
      return IsFirstA;
    return IsFirstA ? B->comesBefore(A) : A->comesBefore(B);
  });
  append_range(Order, Outside);
  return Order;
}

std::optional<FrameLayout> FrameLayout::compute(Function &F, GCRoots &Roots,
                                                const Dialect &D) {
  if (Roots.Held.order().empty() && Roots.Stack.empty())
    return std::nullopt;
  if (D.mayHave(Feature::FrameElision) && collectsOnlyAtStart(F, Roots, D) &&
      D.has(Feature::FrameElision))
    return std::nullopt;

  FrameLayout Layout;
  Layout.Slots = SlotAssignment::compute(Roots);
  unsigned WordSize = F.getDataLayout().getPointerSize();
  uint64_t Next = 0;
  auto Reserve = [&](uint64_t Count, const Instruction *For) {
    Next = SaturatingAdd(Next, Count);
    if (Next < MaxSlots)
      return;
    Roots.Obstacles.push_back({For, "the GC frame would be too large"});
    Next = 0;
  };
  for (AllocaInst *Alloca : orderAllocas(Roots.Stack, D)) {
    Layout.Alignment = std::max(Layout.Alignment, Alloca->getAlign());
    uint64_t Words =
        std::max<uint64_t>(Alloca->getAlign().value() / WordSize, 1);
    Next = alignTo(Next + HeaderWords, Words) - HeaderWords;
    Layout.Allocas.emplace_back(Alloca, Next);
    Reserve(Roots.Stack.Moved.lookup(Alloca), Alloca);
  }
  Layout.FirstMirrorSlot = Next;
  for (StoreInst *Store : Roots.Stack.Mirrored) {
    uint64_t Copies = 1;
    for (auto [Alloca, Words] : Roots.Stack.Roaming.lookup(Store))
      Copies = SaturatingAdd(Copies, Words);
    Type *Stored = Store->getValueOperand()->getType();
    Reserve(SaturatingMultiply<uint64_t>(
                Copies, Roots.Bases.getComponents().count(Stored)),
            Store);
  }
  Layout.FirstRootSlot = Next;

  constexpr StringLiteral Scalable =
      "a scalable vector has an unknown number of roots";
  const Instruction *Reported = nullptr;
  for (auto [R, Color] : zip(Roots.Bases.roots(), Layout.Slots.Colors))
    if (Color != SlotAssignment::NoColor && R.Def->getType()->isScalableTy() &&
        std::exchange(Reported, R.Def) != R.Def)
      Roots.Obstacles.push_back({R.Def, Scalable});
  for (StoreInst *Store : Roots.Stack.Mirrored)
    if (Store->getValueOperand()->getType()->isScalableTy())
      Roots.Obstacles.push_back({Store, Scalable});

  // The frame must be popped before such a call.
  for (auto [Index, Point] : enumerate(Roots.Uses.Safepoints))
    if (Point.Call->isMustTailCall() &&
        Roots.Held.getHeld(Index) != RootSet::Empty)
      Roots.Obstacles.push_back(
          {Point.Call, "a musttail call needs roots in its caller's frame"});
  return Layout;
}
