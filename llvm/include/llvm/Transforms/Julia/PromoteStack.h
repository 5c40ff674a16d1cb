//===- PromoteStack.h - Get arrays off the stack ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PROMOTESTACK_H
#define LLVM_TRANSFORMS_JULIA_PROMOTESTACK_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Asks for short loops to be unrolled that index a stack slot or a parameter,
/// which can then live in registers. Aligns the slots, for those that stay.
class PromoteStackPass : public JuliaPass<PromoteStackPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_PROMOTESTACK_H
