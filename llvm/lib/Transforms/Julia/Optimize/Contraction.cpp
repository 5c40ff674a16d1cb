//===- Contraction.cpp - Prepare products for fusing ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Contraction.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

bool julia::needsContraction(Instruction &Product,
                             OptimizationRemarkEmitter &ORE,
                             const char *PassName) {
  if (Product.hasOneUse())
    return !Product.hasAllowContract();
  ORE.emit([&] {
    return OptimizationRemarkMissed(PassName, "Multiuse FMul", &Product)
           << "fmul had multiple uses " << ore::NV("fmul", &Product);
  });
  return false;
}

void julia::allowContraction(Instruction &Product,
                             OptimizationRemarkEmitter &ORE,
                             const char *PassName) {
  Product.setHasAllowContract(true);
  ORE.emit([&] {
    return OptimizationRemark(PassName, "Marked for FMA", &Product)
           << "marked for fma " << ore::NV("fmul", &Product);
  });
}
