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
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses GuardedInstCombinePass::run(Function &F,
                                              FunctionAnalysisManager &AM) {
  bool HasSplit = false;
  bool HasHidden = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      HasSplit |= splitIfUnderaligned(*Load);
    else
      HasHidden |= hideIfExtendedHalf(I);
  }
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
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      splitIfUnderaligned(*Load);
    else
      clampIfConversionToHalf(I);
  }
}
