//===- CombineMulAdd.cpp - Let muladd fuse --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Contraction.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/Arithmetic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "combine-muladd"

static bool isContractibleSum(const Instruction &I) {
  return (I.getOpcode() == Instruction::FAdd ||
          I.getOpcode() == Instruction::FSub) &&
         I.hasAllowContract();
}

PreservedAnalyses CombineMulAddPass::run(Function &F,
                                         FunctionAnalysisManager &AM) {
  bool Changed = false;
  for (Instruction &Sum : instructions(F)) {
    if (!isContractibleSum(Sum))
      continue;
    const Dialect *D = getDialect(*F.getParent());
    if (!D || !D->mayHave(Feature::CombineMulAdd))
      break;
    auto &ORE = AM.getResult<OptimizationRemarkEmitterAnalysis>(F);
    for (Value *Operand : Sum.operands()) {
      auto *Product = dyn_cast<Instruction>(Operand);
      if (!Product || Product->getOpcode() != Instruction::FMul ||
          !needsContraction(*Product, ORE, DEBUG_TYPE) ||
          !D->has(Feature::CombineMulAdd))
        continue;
      allowContraction(*Product, ORE, DEBUG_TYPE);
      Changed = true;
      // A sum fuses with one product only.
      break;
    }
  }
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                 : PreservedAnalyses::all();
}
