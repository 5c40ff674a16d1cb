//===- GCRoots.h - All that root placement knows ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs the analyses of root placement on one function, each on the results of
/// those before it. The function must have passed verifyIntrinsicCalls.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_GCROOTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_GCROOTS_H

#include "HeldSets.h"
#include "StackRoots.h"

namespace llvm::julia {

struct GCRoots {
  GCRoots(Function &F, const Dialect &D,
          function_ref<DominatorTree &()> GetDomTree)
      : Bases(D, Obstacles), Uses(RootUses::compute(F, D, Bases)),
        Kept(Bases, Uses, D, GetDomTree), Held(F, Uses, Kept, GetDomTree),
        Stack(StackRoots::compute(F, Uses, Bases.getComponents(), D,
                                  Obstacles)) {}

  GCRoots(const GCRoots &) = delete;
  GCRoots &operator=(const GCRoots &) = delete;

  /// Unless this is empty, the other results are incomplete.
  SmallVector<Obstacle, 0> Obstacles;
  BasePointers Bases;
  const RootUses Uses;
  const Keepers Kept;
  const HeldSets Held;
  const StackRoots Stack;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_GCROOTS_H
