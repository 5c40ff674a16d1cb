//===- VerifyRoots.cpp - Check that no GC root is lost --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/VerifyRoots.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses VerifyRootsPass::run(Function &F, FunctionAnalysisManager &) {
  for (Instruction &I : instructions(F))
    if (isa<AllocInst, PreserveBeginInst, GenericCallInst>(I)) {
      reportError(I, ErrorKind::Lowering, "roots have not been placed yet");
      break;
    }
  return PreservedAnalyses::all();
}
