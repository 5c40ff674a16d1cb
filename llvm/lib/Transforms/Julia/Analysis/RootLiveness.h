//===- RootLiveness.h - Roots needed at each safepoint ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The two reasons for which a root is needed at a safepoint. Both functions
/// return one set for each safepoint.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTLIVENESS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTLIVENESS_H

#include "BlockGraph.h"
#include "Keepers.h"
#include "RootSets.h"

namespace llvm::julia {

/// The roots that are used at or after the safepoint, except those whose
/// lifetime is known.
SmallVector<RootSet> findLiveRoots(const RootUses &Uses, const Keepers &Kept,
                                   const BlockGraph &CFG, RootSetPool &Sets);

/// The roots of the preserves that dominate the safepoint while none of
/// their ends does.
SmallVector<RootSet> findPreservedRoots(
    const RootUses &Uses, unsigned NumRoots, const BlockGraph &CFG,
    function_ref<DominatorTree &()> GetDomTree, RootSetPool &Sets);

/// A preserve that ends on one branch is in force again after the join, so its
/// roots must survive the rest of that branch. Adds them to \p Live there.
void bridgePreserves(const RootUses &Uses, const Keepers &Kept,
                     const BlockGraph &CFG, ArrayRef<RootSet> Preserved,
                     MutableArrayRef<RootSet> Live, RootSetPool &Sets);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTLIVENESS_H
