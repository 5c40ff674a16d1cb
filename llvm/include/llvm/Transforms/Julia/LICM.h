//===- LICM.h - Move GC calls out of loops ----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LICM_H
#define LLVM_TRANSFORMS_JULIA_LICM_H

#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm {
class LPMUpdater;

namespace julia {

/// Moves preserve regions, write barriers and reusable allocations out of
/// loops. Updates MemorySSA if the loop manager has it.
class JuliaLICMPass : public JuliaPass<JuliaLICMPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &AM,
                        LoopStandardAnalysisResults &AR, LPMUpdater &U);
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_LICM_H
