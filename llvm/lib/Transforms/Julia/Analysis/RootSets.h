//===- RootSets.h - Sets of roots that share memory -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A function can have thousands of roots live at thousands of safepoints, but
/// the sets at neighbouring points differ little. So a set is an immutable
/// binary trie of fixed height with a word of bits at each leaf. A changed copy
/// shares all but one path with the original, and operations on two sets skip
/// what they share. With at most 64 roots, a set is just its word.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTSETS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTSETS_H

#include "BasePointers.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>

namespace llvm::julia {

/// A handle on a set in a RootSetPool. Equal handles mean equal sets; the
/// converse holds only for the empty set.
enum class RootSet : uint64_t { Empty = 0 };

class RootSetPool {
public:
  explicit RootSetPool(unsigned NumRoots = 0);

  // Each of these returns its first argument if the result equals that set.
  RootSet insert(RootSet Set, RootId Id) { return set(Set, Height, Id, true); }
  RootSet erase(RootSet Set, RootId Id) { return set(Set, Height, Id, false); }
  RootSet unite(RootSet A, RootSet B) { return combine(A, B, Height, true); }
  RootSet intersect(RootSet A, RootSet B) {
    return combine(A, B, Height, false);
  }

  /// Visits the members of \p A that are not in \p B, in ascending order.
  /// \p Visit may make new sets.
  void forEachNotIn(RootSet A, RootSet B,
                    function_ref<void(RootId)> Visit) const {
    visitDifference(A, B, Height, 0, Visit);
  }

  void forEach(RootSet Set, function_ref<void(RootId)> Visit) const {
    forEachNotIn(Set, RootSet::Empty, Visit);
  }

private:
  /// The lower and the upper half of a set.
  using Node = std::array<RootSet, 2>;

  Node getNode(RootSet Set) const { return Nodes[static_cast<uint64_t>(Set)]; }
  RootSet makeNode(Node Halves);
  RootSet set(RootSet Set, unsigned Level, RootId Id, bool IsMember);
  RootSet combine(RootSet A, RootSet B, unsigned Level, bool IsUnion);
  void visitDifference(RootSet A, RootSet B, unsigned Level, RootId First,
                       function_ref<void(RootId)> Visit) const;

  /// The number of levels above the leaves.
  unsigned Height;
  /// Above the leaves, a handle is an index into this.
  SmallVector<Node, 1> Nodes;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTSETS_H
