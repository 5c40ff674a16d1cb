//===- HalfConversions.cpp - Integers that overflow a half ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// InstCombine, in LLVM 19 and 22, takes a conversion for exact if the integer
/// has few significant bits, however large it is. Float32(Float16(x << 20))
/// then loses its infinity. So the integer is first clamped to a number that
/// overflows too, and of which all bits are significant.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/HalfConversions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static void clampOperand(Instruction &Conversion) {
  constexpr int64_t Limit = 65535;
  IRBuilder<> B(&Conversion);
  Value *X = Conversion.getOperand(0);
  auto Clamp = [&](Intrinsic::ID ID, int64_t Bound) {
    X = B.CreateBinaryIntrinsic(ID, X,
                                ConstantInt::getSigned(X->getType(), Bound));
  };
  if (isa<UIToFPInst>(Conversion)) {
    Clamp(Intrinsic::umin, Limit);
  } else {
    Clamp(Intrinsic::smin, Limit);
    Clamp(Intrinsic::smax, -Limit);
  }
  // A GPU converts 32 bits in one instruction.
  if (X->getType()->getScalarSizeInBits() > 32)
    X = B.CreateTrunc(X, X->getType()->getWithNewBitWidth(32));
  Conversion.setOperand(0, X);
}

bool julia::clampConversionsToHalf(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (isa<SIToFPInst, UIToFPInst>(I) &&
          I.getType()->getScalarType()->isHalfTy() &&
          I.getOperand(0)->getType()->getScalarSizeInBits() > 16) {
        clampOperand(I);
        Changed = true;
      }
    }
  }
  return Changed;
}
