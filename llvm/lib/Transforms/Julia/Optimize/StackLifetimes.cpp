//===- StackLifetimes.cpp - Lifetime markers for objects ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The last use of an object is not the end of its life. A raw pointer into it
/// stays valid until the collector may run, and throughout a preserve region:
///
/// \code
///   %raw = call ptr @julia.pointer_from_objref(ptr addrspace(11) %obj)
///   %x = load i64, ptr %raw       ; no use of %obj, but reads it
///   call void @work()             ; the lifetime ends before this safepoint
/// \endcode
///
/// So the blocks that reach a use or lie in a preserve region are live, and
/// each path that leaves them gets an end before its first safepoint. A missing
/// end only wastes stack space. Each step visits a block at most once, and only
/// blocks between the allocation and its ends. That is still quadratic if many
/// objects live long, so objects get no ends while a budget is overdrawn.
///
//===----------------------------------------------------------------------===//

#include "StackLifetimes.h"
#include "../Analysis/Escape.h"
#include "InstructionOrder.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/LLVMCompat.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned BudgetPerObject = 64;

namespace {
struct LiveBlock {
  Instruction *LastUse = nullptr;
  /// Whether a preserve region is open at the block's end.
  bool Covered = false;
};
using LiveBlocks = SmallMapVector<BasicBlock *, LiveBlock, 8>;
} // namespace

/// The blocks on the paths from \p Alloc to its uses.
static LiveBlocks findBlocksInUse(Instruction &Alloc, const EscapeInfo &Info,
                                  InstructionOrder &Order) {
  LiveBlocks Live;
  Live.insert({Alloc.getParent(), {}});
  for (const ObjectUse &U : Info.Uses) {
    Instruction *&Last = Live[U.Inst->getParent()].LastUse;
    if (!Last || Order.getPosition(*Last) < Order.getPosition(*U.Inst))
      Last = U.Inst;
  }
  for (size_t I = 1; I != Live.size(); ++I)
    for (BasicBlock *Pred : predecessors(Live.begin()[I].first))
      Live.insert({Pred, {}});
  return Live;
}

static void sortInPreorder(SmallVectorImpl<DomTreeNode *> &Nodes) {
  sort(Nodes, [](const DomTreeNode *A, const DomTreeNode *B) {
    return A->getDFSNumIn() < B->getDFSNumIn();
  });
}

/// Adds the blocks that one of \p Preserves dominates, and none of its ends.
/// One walk down the dominator tree counts the open regions.
static void addCoveredBlocks(LiveBlocks &Live, ArrayRef<CallInst *> Preserves,
                             DominatorTree &DT) {
  DT.updateDFSNumbers();
  SmallDenseMap<DomTreeNode *, int, 8> Opened;
  SmallVector<DomTreeNode *, 4> Begins;
  for (CallInst *Preserve : Preserves) {
    DomTreeNode *Begin = DT.getNode(Preserve->getParent());
    if (!Begin)
      continue;
    Begins.push_back(Begin);
    ++Opened[Begin];

    SmallVector<DomTreeNode *, 4> Ends;
    for (User *U : Preserve->users())
      if (auto *End = dyn_cast<PreserveEndInst>(U))
        if (DomTreeNode *Node = DT.getNode(End->getParent()))
          Ends.push_back(Node);
    sortInPreorder(Ends);
    DomTreeNode *Outermost = nullptr;
    for (DomTreeNode *End : Ends) {
      if (Outermost && DT.dominates(Outermost, End))
        continue;
      Outermost = End;
      --Opened[End];
    }
  }

  sortInPreorder(Begins);
  SmallVector<std::pair<DomTreeNode *, int>, 8> Stack;
  for (DomTreeNode *Begin : Begins) {
    if (Live[Begin->getBlock()].Covered)
      continue;
    Stack.push_back({Begin, 0});
    while (!Stack.empty()) {
      auto [Node, Open] = Stack.pop_back_val();
      Open += Opened.lookup(Node);
      if (Open <= 0)
        continue;
      Live[Node->getBlock()].Covered = true;
      for (DomTreeNode *Child : Node->children())
        Stack.push_back({Child, Open});
    }
  }
}

Lifetime::End StackLifetimes::getEndBefore(Instruction &Safepoint) {
  // An end goes before adjacent markers, so that the next object can take over
  // the memory.
  unsigned Position = Order.getPosition(Safepoint);
  Instruction *Before = NewestEnds.lookup(Position);
  if (!Before)
    Before = &Safepoint;
  while (Before->getPrevNode() && Before->getPrevNode()->isLifetimeStartOrEnd())
    Before = Before->getPrevNode();
  return {Before, Position};
}

Lifetime StackLifetimes::compute(Instruction &Alloc, const EscapeInfo &Info) {
  Lifetime Life;
  BasicBlock *Home = Alloc.getParent();
  if (!Home->isEntryBlock() && !GetDomTree().isReachableFromEntry(Home))
    return Life;
  Life.Start = &Alloc;
  // The object's initialization is about to interrupt the run of markers.
  NewestEnds.erase(Order.getPosition(Alloc));
  Budget += BudgetPerObject;
  if (Budget < 0)
    return Life;

  LiveBlocks Live = findBlocksInUse(Alloc, Info, Order);
  if (!Info.Preserves.empty())
    addCoveredBlocks(Live, Info.Preserves, GetDomTree());
  auto IsLiveOnEntry = [&](BasicBlock *BB) {
    return BB != Home && Live.contains(BB);
  };

  SmallVector<BasicBlock *, 8> DeadOnEntry;
  SmallPtrSet<BasicBlock *, 8> Resolved;
  for (auto &[BB, State] : Live) {
    Budget -= 1 + succ_size(BB);
    if (any_of(successors(BB), IsLiveOnEntry)) {
      for (BasicBlock *Succ : successors(BB))
        if (!Live.contains(Succ))
          DeadOnEntry.push_back(Succ);
      continue;
    }
    if (!State.Covered && !State.LastUse)
      continue;
    Resolved.insert(BB);
    if (Instruction *Safepoint =
            State.Covered ? nullptr : Order.findSafepointAfter(*State.LastUse))
      Life.Ends.push_back(getEndBefore(*Safepoint));
    else
      append_range(DeadOnEntry, successors(BB));
  }

  while (!DeadOnEntry.empty()) {
    BasicBlock *BB = DeadOnEntry.pop_back_val();
    --Budget;
    // Another path may enter the block inside a preserve region.
    if (IsLiveOnEntry(BB) || !Resolved.insert(BB).second)
      continue;
    if (!GetDomTree().properlyDominates(Home, BB)) {
      // No pointer to the object can get here but through a phi.
      if (auto First = BB->getFirstInsertionPt(); First != BB->end())
        Life.Ends.push_back({&*First, std::nullopt});
    } else if (Instruction *Safepoint = Order.findFirstSafepoint(*BB)) {
      Life.Ends.push_back(getEndBefore(*Safepoint));
    } else {
      append_range(DeadOnEntry, successors(BB));
    }
  }
  return Life;
}

void StackLifetimes::mark(AllocaInst &Slot, uint64_t Size, Lifetime &Life) {
  if (!Life.Start)
    return;
  IRBuilder<> B(Slot.getContext());
  auto InsertMarker = [&](Intrinsic::ID ID, Instruction *Before) {
    B.SetInsertPoint(Before);
    B.SetCurrentDebugLocation(DebugLoc());
    return createLifetimeMarker(B, ID, &Slot, Size);
  };
  // The ends come first: in a loop, one may be right before the allocation.
  for (Lifetime::End &End : Life.Ends) {
    End.Before = InsertMarker(Intrinsic::lifetime_end, End.Before);
    if (End.Safepoint)
      NewestEnds[*End.Safepoint] = End.Before;
  }
  InsertMarker(Intrinsic::lifetime_start, Life.Start);
}
