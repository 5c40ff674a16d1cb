//===- RootLiveness.cpp - Roots needed at each safepoint ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Liveness in SSA form needs no iteration if the CFG is reducible. One
/// backward pass that ignores back edges finds all but what is live around a
/// loop. A root that is live into a header is defined outside its loop, and so
/// is live throughout it; one forward pass over the loop nest adds those.
///
/// For an irreducible CFG the backward pass is repeated on the blocks whose
/// successors have changed. The sets only grow, so that ends.
///
//===----------------------------------------------------------------------===//

#include "RootLiveness.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class LivenessSolver {
public:
  LivenessSolver(const RootUses &Uses, const Keepers &Kept,
                 const BlockGraph &CFG, RootSetPool &Sets)
      : Uses(Uses), Kept(Kept), CFG(CFG), Sets(Sets), LiveIn(CFG.size()),
        LiveOut(CFG.size()), AtSafepoint(Uses.Safepoints.size()) {}

  SmallVector<RootSet> run();

private:
  RootSet addUse(RootSet Live, RootId Id) {
    return Kept.getLifetime(Id) == Lifetime::Unknown ? Sets.insert(Live, Id)
                                                     : Live;
  }

  RootSet walkBackwards(unsigned B, RootSet Live);
  bool update(unsigned B);
  void addLoopCarried(const BlockGraph::LoopNest &Nest);

  const RootUses &Uses;
  const Keepers &Kept;
  const BlockGraph &CFG;
  RootSetPool &Sets;
  /// The phis of a block are not live into it.
  SmallVector<RootSet, 32> LiveIn, LiveOut;
  SmallVector<RootSet> AtSafepoint;
};
} // namespace

RootSet LivenessSolver::walkBackwards(unsigned B, RootSet Live) {
  for (RootEvent Event : Uses.getEvents(B)) {
    if (Event.Kind == RootEvent::Def)
      Live = Sets.erase(Live, Event.Id);
    else if (Event.Kind == RootEvent::Use)
      Live = addUse(Live, Event.Id);
    else if (Event.Kind == RootEvent::Safepoint)
      AtSafepoint[Event.Id] = Live;
  }
  return Live;
}

/// Returns whether more has become live into \p B.
bool LivenessSolver::update(unsigned B) {
  for (unsigned S : CFG.successors(B))
    LiveOut[B] = Sets.unite(LiveOut[B], LiveIn[S]);
  RootSet Old = LiveIn[B];
  LiveIn[B] = Sets.unite(Old, walkBackwards(B, LiveOut[B]));
  return LiveIn[B] != Old;
}

void LivenessSolver::addLoopCarried(const BlockGraph::LoopNest &Nest) {
  for (unsigned B : CFG.reachable()) {
    unsigned Parent = Nest.Parent[B];
    RootSet Carried =
        Parent == BlockGraph::NoLoop ? RootSet::Empty : LiveIn[Parent];
    if (Nest.IsHeader[B])
      Carried = LiveIn[B] = Sets.unite(LiveIn[B], Carried);
    if (Carried == RootSet::Empty)
      continue;
    for (RootEvent Event : Uses.getEvents(B))
      if (Event.Kind == RootEvent::Safepoint)
        AtSafepoint[Event.Id] = Sets.unite(Carried, AtSafepoint[Event.Id]);
  }
}

/// Calls \p Update on the reachable blocks, last first, and again on the
/// predecessors of each for which it returns true.
static void iterate(const BlockGraph &CFG,
                    function_ref<bool(unsigned)> Update) {
  BitVector Stale(CFG.reachable().size(), true);
  while (Stale.any()) {
    for (int I = Stale.find_last(); I >= 0; I = Stale.find_prev(I)) {
      Stale.reset(I);
      unsigned B = CFG.order()[I];
      if (Update(B))
        for (unsigned P : CFG.predecessors(B))
          if (CFG.isReachable(P))
            Stale.set(CFG.getPosition(P));
    }
  }
}

SmallVector<RootSet> LivenessSolver::run() {
  for (auto [Predecessor, Id] : Uses.PhiInputs) {
    RootSet &Live = LiveOut[CFG.getNumber(Predecessor)];
    Live = addUse(Live, Id);
  }
  for (unsigned B : drop_begin(CFG.order(), CFG.reachable().size()))
    walkBackwards(B, RootSet::Empty);
  if (std::optional<BlockGraph::LoopNest> Nest = CFG.findLoops()) {
    for (unsigned B : reverse(CFG.reachable()))
      update(B);
    addLoopCarried(*Nest);
  } else {
    iterate(CFG, [&](unsigned B) { return update(B); });
  }
  return std::move(AtSafepoint);
}

SmallVector<RootSet> julia::findLiveRoots(const RootUses &Uses,
                                          const Keepers &Kept,
                                          const BlockGraph &CFG,
                                          RootSetPool &Sets) {
  return LivenessSolver(Uses, Kept, CFG, Sets).run();
}

namespace {
/// The preserves in force at one point of a walk over the dominator tree.
class OpenPreserves {
public:
  OpenPreserves(ArrayRef<Preserve> Preserves, unsigned NumRoots,
                RootSetPool &Sets)
      : Preserves(Preserves), Sets(Sets), Balance(Preserves.size()),
        Holders(NumRoots) {}

  /// Passes over \p Event, or takes that back if \p Direction is -1.
  void pass(RootEvent Event, int Direction) {
    if (Event.Kind == RootEvent::PreserveBegin)
      adjust(Event.Id, Direction);
    else if (Event.Kind == RootEvent::PreserveEnd)
      adjust(Event.Id, -Direction);
  }

  RootSet getRoots() const { return Roots; }

private:
  void adjust(unsigned Id, int Change) {
    bool WasOpen = Balance[Id] > 0;
    Balance[Id] += Change;
    if (WasOpen == (Balance[Id] > 0))
      return;
    for (RootId Held : Preserves[Id].Roots) {
      Holders[Held] += Change;
      Roots =
          Holders[Held] ? Sets.insert(Roots, Held) : Sets.erase(Roots, Held);
    }
  }

  ArrayRef<Preserve> Preserves;
  RootSetPool &Sets;
  /// For each preserve, the begins that have been passed less the ends.
  SmallVector<int> Balance;
  /// For each root, how many open preserves name it.
  SmallVector<int> Holders;
  RootSet Roots = RootSet::Empty;
};
} // namespace

SmallVector<RootSet> julia::findPreservedRoots(
    const RootUses &Uses, unsigned NumRoots, const BlockGraph &CFG,
    function_ref<DominatorTree &()> GetDomTree, RootSetPool &Sets) {
  // The walk leaves out unreachable safepoints, which all begins and ends
  // dominate.
  RootSet Endless = RootSet::Empty;
  for (const Preserve &P : Uses.Preserves)
    if (!P.HasEnd)
      for (RootId Id : P.Roots)
        Endless = Sets.insert(Endless, Id);
  SmallVector<RootSet> AtSafepoint(Uses.Safepoints.size(), Endless);
  if (all_of(Uses.Preserves, [](const Preserve &P) { return P.Roots.empty(); }))
    return AtSafepoint;

  OpenPreserves Open(Uses.Preserves, NumRoots, Sets);
  // The flag says that the walk is leaving the node.
  SmallVector<std::pair<const DomTreeNode *, bool>, 32> Stack = {
      {GetDomTree().getRootNode(), false}};
  while (!Stack.empty()) {
    auto [Node, IsLeaving] = Stack.pop_back_val();
    ArrayRef<RootEvent> Events =
        Uses.getEvents(CFG.getNumber(Node->getBlock()));
    if (IsLeaving) {
      for (RootEvent Event : Events)
        Open.pass(Event, -1);
      continue;
    }
    for (RootEvent Event : reverse(Events)) {
      Open.pass(Event, 1);
      if (Event.Kind == RootEvent::Safepoint)
        AtSafepoint[Event.Id] = Open.getRoots();
    }
    Stack.emplace_back(Node, true);
    for (const DomTreeNode *Child : Node->children())
      Stack.emplace_back(Child, false);
  }
  return AtSafepoint;
}

void julia::bridgePreserves(const RootUses &Uses, const Keepers &Kept,
                            const BlockGraph &CFG, ArrayRef<RootSet> Preserved,
                            MutableArrayRef<RootSet> Live, RootSetPool &Sets) {
  if (all_of(Preserved, [](RootSet Set) { return Set == RootSet::Empty; }))
    return;
  // The roots that a later safepoint preserves without a new begin.
  SmallVector<RootSet, 32> AtStart(CFG.size());
  iterate(CFG, [&](unsigned B) {
    RootSet Later = RootSet::Empty;
    for (unsigned S : CFG.successors(B))
      Later = Sets.unite(Later, AtStart[S]);
    for (auto [Kind, Id] : Uses.getEvents(B)) {
      if (Kind == RootEvent::PreserveBegin) {
        for (RootId Root : Uses.Preserves[Id].Roots)
          Later = Sets.erase(Later, Root);
      } else if (Kind == RootEvent::Safepoint) {
        Sets.forEachNotIn(Later, Preserved[Id], [&, Id = Id](RootId Root) {
          if (Kept.getLifetime(Root) == Lifetime::Unknown)
            Live[Id] = Sets.insert(Live[Id], Root);
        });
        Later = Sets.unite(Preserved[Id], Later);
      }
    }
    RootSet Old = AtStart[B];
    AtStart[B] = Sets.unite(Old, Later);
    return AtStart[B] != Old;
  });
}
