//===- Lower.h - Lowering of Julia constructs -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes that replace Julia's constructs, other than those of its
/// collector, with plain IR.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LOWER_H
#define LLVM_TRANSFORMS_JULIA_LOWER_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Drops the first list of non-integral address spaces from the data layout.
class RemoveNIPass : public JuliaPass<RemoveNIPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_LOWER_H
