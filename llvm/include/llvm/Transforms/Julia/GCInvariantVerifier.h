//===- GCInvariantVerifier.h - Check the GC invariants ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_GCINVARIANTVERIFIER_H
#define LLVM_TRANSFORMS_JULIA_GCINVARIANTVERIFIER_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Checks the rules on the special address spaces that root placement relies
/// on. A function that breaks them gives one error of the kind GCInvariant,
/// with a finding for each violation.
class GCInvariantVerifierPass : public JuliaPass<GCInvariantVerifierPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_GCINVARIANTVERIFIER_H
