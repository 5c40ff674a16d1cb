//===- VerifyRoots.h - Check that no GC root is lost ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_VERIFYROOTS_H
#define LLVM_TRANSFORMS_JULIA_VERIFYROOTS_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Checks, after root placement, that each reference that is live across a
/// safepoint is in the GC frame or is rooted elsewhere. A function that fails,
/// or that cannot be checked, gives one error with all its findings.
class VerifyRootsPass : public JuliaPass<VerifyRootsPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  /// Gives one error for all the functions of \p M.
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_VERIFYROOTS_H
