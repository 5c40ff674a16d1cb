//===- HalfConversions.h - Integers that overflow a half --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_HALFCONVERSIONS_H
#define LLVM_TRANSFORMS_JULIA_HALFCONVERSIONS_H

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Keeps InstCombine from losing the overflow of an integer that is converted
/// to half. Returns whether \p M has changed.
bool clampConversionsToHalf(Module &M);

/// Runs InstCombine so that it loses no such overflow, even in a conversion
/// that it makes itself.
class GuardedInstCombinePass : public JuliaPass<GuardedInstCombinePass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);

private:
  InstCombinePass Combiner;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_HALFCONVERSIONS_H
