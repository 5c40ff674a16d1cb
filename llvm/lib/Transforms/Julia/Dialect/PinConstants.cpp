//===- PinConstants.cpp - Keep constant operands constant -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/Transforms/Julia/ConstantOperands.h"

using namespace llvm;
using namespace llvm::julia;

static bool takesConstant(const Function &F) {
  // A declaration may have another type than its calls, so allow for any count.
  return getConstantArguments(F, /*NumArgs=*/UINT_MAX) != 0;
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
