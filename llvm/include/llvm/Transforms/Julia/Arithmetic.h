//===- Arithmetic.h - Floating-point passes ---------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes that give floating-point arithmetic the freedom, or the rounding,
/// that Julia promises.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_ARITHMETIC_H
#define LLVM_TRANSFORMS_JULIA_ARITHMETIC_H

#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm {
class LPMUpdater;

namespace julia {

/// Translates the marks of Julia's simd macro into what the loop vectorizer
/// reads: parallel memory accesses, and reductions that may be reassociated.
class LowerSIMDLoopPass : public JuliaPass<LowerSIMDLoopPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &AM,
                        LoopStandardAnalysisResults &AR, LPMUpdater &U);
};

/// Lets the back end fuse a multiplication into an addition that allows it.
class CombineMulAddPass : public JuliaPass<CombineMulAddPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
};

/// Computes each 16-bit operation in float and rounds right back, so that no
/// extra precision reaches the next one.
class DemoteFloat16Pass : public JuliaPass<DemoteFloat16Pass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_ARITHMETIC_H
