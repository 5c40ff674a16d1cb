//===- GuardedInstCombine.cpp - InstCombine without its faults ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/GuardedInstCombine.h"
#include "HalfConversions.h"
#include "UnderalignedLoads.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses GuardedInstCombinePass::run(Function &F,
                                              FunctionAnalysisManager &AM) {
  const bool HasSplit = splitUnderalignedLoads(F);
  const bool HasHidden = hideExtendedHalves(F);
  if (!HasSplit && !HasHidden)
    return Combiner.run(F, AM);
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  AM.invalidate(F, PA);
  PA.intersect(Combiner.run(F, AM));
  if (HasHidden)
    revealHalves(F);
  return PA;
}

void julia::guardAgainstInstCombine(Function &F) {
  splitUnderalignedLoads(F);
  clampConversionsToHalf(F);
}
