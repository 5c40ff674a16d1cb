//===- GuardedInstCombine.h - InstCombine without its faults ----*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_GUARDEDINSTCOMBINE_H
#define LLVM_TRANSFORMS_JULIA_GUARDEDINSTCOMBINE_H

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Runs InstCombine so that it neither loses the overflow of an integer that is
/// converted to half, nor raises the alignment of a load.
class GuardedInstCombinePass : public JuliaPass<GuardedInstCombinePass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);

private:
  InstCombinePass Combiner;
};

/// Removes from \p F the direct forms of both, for a pipeline that runs the
/// plain InstCombine after ours.
void guardAgainstInstCombine(Function &F);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_GUARDEDINSTCOMBINE_H
