//===- RootSets.cpp - Sets of roots that share memory ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RootSets.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned LeafSize = 64;

static uint64_t getBits(RootSet Leaf) { return static_cast<uint64_t>(Leaf); }

/// How many roots each half of a set at \p Level has room for.
static unsigned getHalfSize(unsigned Level) { return LeafSize << (Level - 1); }

RootSetPool::RootSetPool(unsigned NumRoots)
    : Height(Log2_32_Ceil(std::max(NumRoots, LeafSize)) - Log2_32(LeafSize)),
      Nodes(1, Node{RootSet::Empty, RootSet::Empty}) {}

RootSet RootSetPool::makeNode(Node Halves) {
  if (Halves == getNode(RootSet::Empty))
    return RootSet::Empty;
  Nodes.push_back(Halves);
  return RootSet(Nodes.size() - 1);
}

RootSet RootSetPool::set(RootSet Set, unsigned Level, RootId Id,
                         bool IsMember) {
  if (Level == 0) {
    uint64_t Bit = uint64_t(1) << Id % LeafSize;
    return RootSet(IsMember ? getBits(Set) | Bit : getBits(Set) & ~Bit);
  }
  Node Halves = getNode(Set);
  RootSet &Half = Halves[(Id & getHalfSize(Level)) != 0];
  RootSet Old = std::exchange(Half, set(Half, Level - 1, Id, IsMember));
  return Half == Old ? Set : makeNode(Halves);
}

RootSet RootSetPool::combine(RootSet A, RootSet B, unsigned Level,
                             bool IsUnion) {
  if (Level == 0)
    return RootSet(IsUnion ? getBits(A) | getBits(B) : getBits(A) & getBits(B));
  if (A == B)
    return A;
  if (A == RootSet::Empty)
    return IsUnion ? B : A;
  if (B == RootSet::Empty)
    return IsUnion ? A : B;
  Node Left = getNode(A), Right = getNode(B);
  Node Halves = {combine(Left[0], Right[0], Level - 1, IsUnion),
                 combine(Left[1], Right[1], Level - 1, IsUnion)};
  if (Halves == Left)
    return A;
  return Halves == Right ? B : makeNode(Halves);
}

void RootSetPool::visitDifference(RootSet A, RootSet B, unsigned Level,
                                  RootId First,
                                  function_ref<void(RootId)> Visit) const {
  if (A == B || A == RootSet::Empty)
    return;
  if (Level == 0) {
    for (uint64_t Bits = getBits(A) & ~getBits(B); Bits; Bits &= Bits - 1)
      Visit(First + countr_zero(Bits));
    return;
  }
  Node Left = getNode(A), Right = getNode(B);
  visitDifference(Left[0], Right[0], Level - 1, First, Visit);
  visitDifference(Left[1], Right[1], Level - 1, First + getHalfSize(Level),
                  Visit);
}
