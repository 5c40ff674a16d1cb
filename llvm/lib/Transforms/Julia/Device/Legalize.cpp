//===- Legalize.cpp - Operations that a back end lacks --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::julia;

/// NVPTX moves the addresses in a byval kernel parameter to a space of their
/// own, and may do so for only one side of a comparison. It leaves integers
/// alone.
static void legalizeComparison(const DeviceModule &DM, ICmpInst &Compare) {
  Type *Ty = Compare.getOperand(0)->getType();
  if (!Ty->isPointerTy() || !DM.isKernel(*Compare.getFunction()) ||
      none_of(Compare.operands(), [](const Value *V) {
        const auto *Arg = dyn_cast<Argument>(getUnderlyingObject(V, 32));
        return Arg && Arg->hasByValAttr();
      }))
    return;
  IRBuilder<> B(&Compare);
  for (Use &U : Compare.operands())
    U.set(B.CreatePtrToInt(U, DM.M.getDataLayout().getIntPtrType(Ty)));
}

void DeviceLegalizePass::lower(DeviceModule &DM) {
  for (Function &F : DM.M) {
    // An expansion may split blocks.
    for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
      if (I->isAtomic())
        legalizeAtomic(DM, *I);
      else if (auto *Compare = dyn_cast<ICmpInst>(I))
        legalizeComparison(DM, *Compare);
      else
        legalizeArithmetic(*I);
    }
  }
}
