//===- HeldSets.cpp - What the frame must hold ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A root is held if it is preserved, or if it is live and neither the callee
/// nor its keepers cover it. Keepers cover a root if each of them is live or is
/// covered in turn. Since keepers form no cycle, a chain of them ends in roots
/// that are held or that the callee keeps alive.
///
/// Deciding that afresh at each safepoint would be quadratic. So one set is
/// carried from safepoint to safepoint, and is updated for the roots in which
/// the two differ.
///
//===----------------------------------------------------------------------===//

#include "HeldSets.h"
#include "RootLiveness.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// The held set at the current safepoint.
class HeldSetTracker {
public:
  HeldSetTracker(const Keepers &Kept, RootSetPool &Sets);

  /// Moves to a safepoint with these roots, and returns its held set.
  RootSet moveTo(RootSet NewLive, RootSet NewPreserved,
                 ArrayRef<RootId> CalleeRooted);

private:
  struct RootState {
    /// How many keepers are neither live nor covered. One for a root without
    /// keepers, which is thus never covered.
    unsigned MissingKeepers;
    bool IsLive = false;
    bool IsPreserved = false;
    bool IsHeld = false;

    bool isCovered() const { return MissingKeepers == 0; }
  };

  void setLive(RootId Id, bool IsLive);
  void refresh(RootId Id);

  const Keepers &Kept;
  RootSetPool &Sets;
  SmallVector<RootState, 64> States;
  SmallVector<RootId, 16> Worklist;
  RootSet Live = RootSet::Empty;
  RootSet Preserved = RootSet::Empty;
  RootSet Held = RootSet::Empty;
};
} // namespace

HeldSetTracker::HeldSetTracker(const Keepers &Kept, RootSetPool &Sets)
    : Kept(Kept), Sets(Sets) {
  for (RootId Id : seq(Kept.size()))
    States.push_back({std::max<unsigned>(Kept.getKeepers(Id).size(), 1)});
}

void HeldSetTracker::refresh(RootId Id) {
  RootState &State = States[Id];
  bool IsHeld = State.IsPreserved || (State.IsLive && !State.isCovered());
  if (std::exchange(State.IsHeld, IsHeld) != IsHeld)
    Held = IsHeld ? Sets.insert(Held, Id) : Sets.erase(Held, Id);
}

void HeldSetTracker::setLive(RootId Id, bool IsLive) {
  States[Id].IsLive = IsLive;
  refresh(Id);
  // The worklist has the roots that have begun or ceased to be alive.
  if (!States[Id].isCovered())
    Worklist.push_back(Id);
  while (!Worklist.empty()) {
    for (RootId Dependent : Kept.getDependents(Worklist.pop_back_val())) {
      RootState &State = States[Dependent];
      bool WasCovered = State.isCovered();
      State.MissingKeepers += IsLive ? -1 : 1;
      if (State.isCovered() == WasCovered)
        continue;
      if (State.IsLive)
        refresh(Dependent);
      else
        Worklist.push_back(Dependent);
    }
  }
}

RootSet HeldSetTracker::moveTo(RootSet NewLive, RootSet NewPreserved,
                               ArrayRef<RootId> CalleeRooted) {
  // Adding first keeps a long chain covered while its live member moves on.
  Sets.forEachNotIn(NewLive, Live, [&](RootId Id) { setLive(Id, true); });
  Sets.forEachNotIn(Live, NewLive, [&](RootId Id) { setLive(Id, false); });
  auto Toggle = [&](RootId Id) {
    States[Id].IsPreserved ^= true;
    refresh(Id);
  };
  Sets.forEachNotIn(NewPreserved, Preserved, Toggle);
  Sets.forEachNotIn(Preserved, NewPreserved, Toggle);
  Live = NewLive;
  Preserved = NewPreserved;

  RootSet Result = Held;
  for (RootId Id : CalleeRooted)
    if (!States[Id].IsPreserved)
      Result = Sets.erase(Result, Id);
  return Result;
}

/// Whether a root that may need a slot is live across a safepoint or into a
/// block, or anything is preserved. In many functions, none is.
static bool hasCandidates(const RootUses &Uses, const Keepers &Kept) {
  auto NeedsSlot = [&](RootId Id) {
    return Kept.getLifetime(Id) == Lifetime::Unknown;
  };
  if (any_of(make_second_range(Uses.PhiInputs), NeedsSlot) ||
      any_of(Uses.Preserves,
             [](const Preserve &P) { return !P.Roots.empty(); }))
    return true;
  SmallVector<bool, 64> IsLive(Kept.size());
  unsigned NumLive = 0;
  for (unsigned B : seq<unsigned>(Uses.BlockStarts.size() - 1)) {
    for (auto [Kind, Id] : Uses.getEvents(B)) {
      if (Kind == RootEvent::Use && NeedsSlot(Id))
        NumLive += !std::exchange(IsLive[Id], true);
      else if (Kind == RootEvent::Def)
        NumLive -= std::exchange(IsLive[Id], false);
      else if (Kind == RootEvent::Safepoint && NumLive != 0)
        return true;
    }
    if (NumLive != 0)
      return true;
  }
  return false;
}

HeldSets::HeldSets(const Function &F, const RootUses &Uses, const Keepers &Kept,
                   function_ref<DominatorTree &()> GetDomTree)
    : Sets(Kept.size()), Held(Uses.Safepoints.size()),
      Inherited(Uses.Safepoints.size()) {
  if (Uses.Safepoints.empty() || !hasCandidates(Uses, Kept))
    return;
  BlockGraph CFG(F);
  SmallVector<RootSet> Live = findLiveRoots(Uses, Kept, CFG, Sets);
  SmallVector<RootSet> Preserved =
      findPreservedRoots(Uses, Kept.size(), CFG, GetDomTree, Sets);
  bridgePreserves(Uses, Kept, CFG, Preserved, Live, Sets);
  computeOrder(Uses, CFG);
  HeldSetTracker Tracker(Kept, Sets);
  for (unsigned S : Order)
    Held[S] =
        Tracker.moveTo(Live[S], Preserved[S], Uses.Safepoints[S].CalleeRooted);
  if (all_of(Held, [](RootSet Set) { return Set == RootSet::Empty; }))
    Order.clear();
  else
    computeInherited(Uses, CFG);
}

void HeldSets::computeOrder(const RootUses &Uses, const BlockGraph &CFG) {
  // Little is live in a block that throws. In their place, such blocks would
  // cut each long live range into as many pieces.
  SmallVector<unsigned> Exits;
  for (unsigned B : CFG.order())
    for (RootEvent Event : reverse(Uses.getEvents(B)))
      if (Event.Kind == RootEvent::Safepoint)
        (CFG.successors(B).empty() ? Exits : Order).push_back(Event.Id);
  append_range(Order, Exits);
}

void HeldSets::computeInherited(const RootUses &Uses, const BlockGraph &CFG) {
  // What each block leaves in the frame. Nothing while no path to it is known.
  SmallVector<std::optional<RootSet>, 32> AtEnd(CFG.size());
  SmallVector<std::optional<unsigned>, 32> FirstSafepoint(CFG.size());
  AtEnd[BlockGraph::Entry] = RootSet::Empty;
  for (unsigned B : seq(CFG.size())) {
    for (RootEvent Event : reverse(Uses.getEvents(B))) {
      if (Event.Kind != RootEvent::Safepoint)
        continue;
      if (FirstSafepoint[B])
        Inherited[Event.Id] = *AtEnd[B];
      else
        FirstSafepoint[B] = Event.Id;
      AtEnd[B] = Held[Event.Id];
    }
  }

  auto MeetPredecessors = [&](unsigned B, std::optional<RootSet> Set) {
    for (unsigned P : CFG.predecessors(B))
      if (AtEnd[P])
        Set = Set ? Sets.intersect(*Set, *AtEnd[P]) : *AtEnd[P];
    return Set;
  };
  // Blocks without a safepoint pass on what they get. The sets only shrink.
  BitVector Stale(CFG.size(), true);
  while (Stale.any()) {
    for (int I = Stale.find_first(); I >= 0; I = Stale.find_next(I)) {
      Stale.reset(I);
      unsigned B = CFG.order()[I];
      if (FirstSafepoint[B])
        continue;
      std::optional<RootSet> New = MeetPredecessors(B, AtEnd[B]);
      if (std::exchange(AtEnd[B], New) != New)
        for (unsigned S : CFG.successors(B))
          Stale.set(CFG.getPosition(S));
    }
  }
  for (unsigned B : seq(CFG.size()))
    if (FirstSafepoint[B])
      Inherited[*FirstSafepoint[B]] =
          MeetPredecessors(B, std::nullopt).value_or(RootSet::Empty);
}
