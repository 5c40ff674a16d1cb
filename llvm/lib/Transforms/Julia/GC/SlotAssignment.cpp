//===- SlotAssignment.cpp - Share frame slots among roots -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Live ranges in SSA form conflict as a chordal graph, which greedy coloring
/// in the order of a maximum cardinality search colors optimally. Keepers and
/// preserves spoil that only rarely, but the graph is quadratic in size.
///
/// So there is a second method, a linear scan over the safepoints, which needs
/// only the places where a root enters or leaves the held set. Small functions
/// try the search first, large ones the scan. A result with no more colors than
/// the largest held set is optimal; otherwise the other method gets its turn,
/// unless the graph would be huge.
///
//===----------------------------------------------------------------------===//

#include "SlotAssignment.h"
#include "llvm/ADT/BitVector.h"
#include <map>
#include <set>

using namespace llvm;
using namespace llvm::julia;

/// Up to this many roots, the conflict graph costs next to nothing.
static constexpr unsigned SmallGraph = 256;
/// Above this many, it is never built.
static constexpr unsigned HugeGraph = 8192;
/// How many slots with holes the scan tries for one root.
static constexpr unsigned MaxHoleProbes = 32;

namespace {
/// A root enters or leaves the held set.
struct Change {
  /// A position in HeldSets::order().
  unsigned Time;
  unsigned Node;
  bool Enters;
};

/// The roots that are ever held, numbered in ascending order as nodes.
struct Problem {
  SmallVector<RootId, 32> Nodes;
  SmallVector<bool, 32> IsPinned;
  /// By time, and leaving before entering. Each node leaves in the end.
  SmallVector<Change, 64> Changes;
  /// The most unpinned roots that are held at once.
  unsigned LowerBound = 0;
};

/// Colors from 0 for the nodes that are not pinned.
struct Coloring {
  SmallVector<unsigned, 32> Colors;
  unsigned NumColors = 0;
};

/// For each interval of time, its end by its start.
using Timetable = std::map<unsigned, unsigned>;
} // namespace

static Problem stateProblem(const HeldSets &Held, const SlotAssignment &Slots) {
  Problem P;
  BitVector IsHeld(Slots.Colors.size());
  RootSet Previous = RootSet::Empty;
  unsigned Pressure = 0;
  for (unsigned Time = 0, End = Held.order().size(); Time <= End; ++Time) {
    RootSet Current =
        Time == End ? RootSet::Empty : Held.getHeld(Held.order()[Time]);
    Held.getPool().forEachNotIn(Previous, Current, [&](RootId Id) {
      P.Changes.push_back({Time, Id, false});
      Pressure -= !Slots.isPinned(Id);
    });
    Held.getPool().forEachNotIn(Current, Previous, [&](RootId Id) {
      P.Changes.push_back({Time, Id, true});
      Pressure += !Slots.isPinned(Id);
      IsHeld.set(Id);
    });
    P.LowerBound = std::max(P.LowerBound, Pressure);
    Previous = Current;
  }

  SmallVector<unsigned, 64> NodeOf(IsHeld.size());
  for (RootId Id : IsHeld.set_bits()) {
    NodeOf[Id] = P.Nodes.size();
    P.Nodes.push_back(Id);
    P.IsPinned.push_back(Slots.isPinned(Id));
  }
  for (Change &C : P.Changes)
    C.Node = NodeOf[C.Node];
  return P;
}

static SmallVector<BitVector, 0> buildConflicts(const Problem &P) {
  BitVector Current(P.Nodes.size());
  SmallVector<BitVector, 0> Conflicts(P.Nodes.size(), Current);
  for (Change C : P.Changes) {
    Current[C.Node] = C.Enters;
    if (C.Enters)
      Conflicts[C.Node] |= Current;
  }
  for (unsigned Node : seq<unsigned>(P.Nodes.size()))
    for (unsigned Other : Conflicts[Node].set_bits())
      Conflicts[Other].set(Node);
  return Conflicts;
}

static Coloring colorBySearch(const Problem &P) {
  unsigned Size = P.Nodes.size();
  SmallVector<BitVector, 0> Conflicts = buildConflicts(P);
  // The number of conflicts with nodes taken so far, and when it last grew.
  SmallVector<std::pair<unsigned, unsigned>, 32> Weights(Size);
  BitVector Remaining(Size, true), Forbidden(Size);
  Coloring Result;
  Result.Colors.assign(Size, SlotAssignment::NoColor);
  for (unsigned Step : seq(Size)) {
    unsigned Next = Remaining.find_first();
    for (unsigned Node : Remaining.set_bits())
      if (Weights[Node] >= Weights[Next])
        Next = Node;
    Remaining.reset(Next);

    Forbidden.reset();
    for (unsigned Other : Conflicts[Next].set_bits()) {
      Weights[Other] = {Weights[Other].first + 1, Step};
      if (Result.Colors[Other] != SlotAssignment::NoColor)
        Forbidden.set(Result.Colors[Other]);
    }
    if (P.IsPinned[Next])
      continue;
    Result.Colors[Next] = Forbidden.find_first_unset();
    Result.NumColors = std::max(Result.NumColors, Result.Colors[Next] + 1);
  }
  return Result;
}

static bool fits(ArrayRef<std::pair<unsigned, unsigned>> Intervals,
                 const Timetable &Reserved) {
  return none_of(Intervals, [&](std::pair<unsigned, unsigned> Interval) {
    auto After = Reserved.lower_bound(Interval.second);
    return After != Reserved.begin() &&
           std::prev(After)->second > Interval.first;
  });
}

/// A root gets its color when it first enters, and reserves it for all its
/// intervals.
static Coloring colorByScan(const Problem &P) {
  SmallVector<SmallVector<std::pair<unsigned, unsigned>, 1>, 0> Intervals(
      P.Nodes.size());
  for (Change C : P.Changes) {
    if (C.Enters)
      Intervals[C.Node].emplace_back(C.Time, C.Time);
    else
      Intervals[C.Node].back().second = C.Time;
  }

  Coloring Result;
  Result.Colors.assign(P.Nodes.size(), SlotAssignment::NoColor);
  // For each color, its intervals that have not begun.
  std::vector<Timetable> Reserved;
  // The colors not in use now, without and with reservations.
  std::set<unsigned> Free, Idle;
  auto Choose = [&](unsigned Node) -> unsigned {
    auto Hole = Idle.begin();
    for (unsigned Probes = 0; Hole != Idle.end() && Probes != MaxHoleProbes;
         ++Hole, ++Probes)
      if (fits(Intervals[Node], Reserved[*Hole]))
        return *Hole;
    if (!Free.empty())
      return *Free.begin();
    Reserved.emplace_back();
    return Result.NumColors++;
  };

  for (Change C : P.Changes) {
    if (P.IsPinned[C.Node])
      continue;
    unsigned &Color = Result.Colors[C.Node];
    if (!C.Enters) {
      (Reserved[Color].empty() ? Free : Idle).insert(Color);
      continue;
    }
    if (Color == SlotAssignment::NoColor) {
      Color = Choose(C.Node);
      Reserved[Color].insert(Intervals[C.Node].begin() + 1,
                             Intervals[C.Node].end());
    }
    Reserved[Color].erase(C.Time);
    Free.erase(Color);
    Idle.erase(Color);
  }
  return Result;
}

static Coloring color(const Problem &P) {
  bool IsSmall = P.Nodes.size() <= SmallGraph;
  Coloring First = IsSmall ? colorBySearch(P) : colorByScan(P);
  if (First.NumColors == P.LowerBound || P.Nodes.size() > HugeGraph)
    return First;
  Coloring Second = IsSmall ? colorByScan(P) : colorBySearch(P);
  return Second.NumColors < First.NumColors ? Second : First;
}

SlotAssignment SlotAssignment::compute(const GCRoots &Roots) {
  SlotAssignment Slots;
  Slots.Colors.assign(Roots.Bases.roots().size(), NoColor);
  if (Roots.Held.order().empty())
    return Slots;

  RootSet LastPinned = RootSet::Empty;
  for (auto [Index, Point] : enumerate(Roots.Uses.Safepoints)) {
    if (!Point.Call->hasFnAttr(Attribute::ReturnsTwice))
      continue;
    RootSet Held = Roots.Held.getHeld(Index);
    Roots.Held.getPool().forEachNotIn(Held, std::exchange(LastPinned, Held),
                                      [&](RootId Id) {
                                        if (Slots.Colors[Id] == NoColor)
                                          Slots.Colors[Id] = Slots.NumPinned++;
                                      });
  }

  Problem P = stateProblem(Roots.Held, Slots);
  Coloring Shared = color(P);
  for (auto [Id, Color] : zip(P.Nodes, Shared.Colors))
    if (Color != NoColor)
      Slots.Colors[Id] = Slots.NumPinned + Color;
  Slots.NumColors = Slots.NumPinned + Shared.NumColors;
  return Slots;
}
