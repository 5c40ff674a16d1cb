//===- PinConstants.cpp - Keep constant operands constant -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Transforms/Julia/ConstantOperands.h"

using namespace llvm;
using namespace llvm::julia;

static bool takesConstant(const Function &F) {
  // A declaration may have another type than its calls, so try any count.
  constexpr unsigned MaxFixedArguments = 5;
  return any_of(seq(MaxFixedArguments), [&](unsigned ArgNo) {
    return mustBeConstant(F, ArgNo, ArgNo + 1);
  });
}

bool julia::pinConstants(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (F.use_empty() || !takesConstant(F) ||
        F.hasFnAttribute(Attribute::NoMerge))
      continue;
    F.addFnAttr(Attribute::NoMerge);
    Changed = true;
  }
  return Changed;
}

PreservedAnalyses PinConstantsPass::run(Module &M, ModuleAnalysisManager &) {
  return pinConstants(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
