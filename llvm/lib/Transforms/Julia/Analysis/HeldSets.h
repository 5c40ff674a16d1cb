//===- HeldSets.h - What the frame must hold --------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Decides which roots are in the GC frame at each safepoint.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_HELDSETS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_HELDSETS_H

#include "BlockGraph.h"
#include "Keepers.h"
#include "RootSets.h"

namespace llvm::julia {

/// Safepoints are named by their index in RootUses::Safepoints.
class HeldSets {
public:
  HeldSets(const Function &F, const RootUses &Uses, const Keepers &Kept,
           function_ref<DominatorTree &()> GetDomTree);

  /// The roots that must be in the frame.
  RootSet getHeld(unsigned Safepoint) const { return Held[Safepoint]; }

  /// The roots that the previous safepoint on every path has left there.
  RootSet getInherited(unsigned Safepoint) const {
    return Inherited[Safepoint];
  }

  /// The safepoints, in an order in which the held sets tend to change little.
  /// Empty if no root is ever held.
  ArrayRef<unsigned> order() const { return Order; }

  const RootSetPool &getPool() const { return Sets; }

private:
  void computeOrder(const RootUses &Uses, const BlockGraph &CFG);
  void computeInherited(const RootUses &Uses, const BlockGraph &CFG);

  RootSetPool Sets;
  SmallVector<RootSet> Held, Inherited;
  SmallVector<unsigned> Order;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_HELDSETS_H
