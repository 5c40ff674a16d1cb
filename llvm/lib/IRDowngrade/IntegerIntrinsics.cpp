//===- IntegerIntrinsics.cpp - Expanding integer intrinsics ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ExpandIntrinsics.h"

using namespace llvm;
using namespace llvm::downgrade;

/// Reverses the bytes, and then the bits in each.
static Value *expandBitReverse(IRBuilderBase &B, Value *X) {
  unsigned Bits = X->getType()->getScalarSizeInBits();
  X = B.CreateUnaryIntrinsic(Intrinsic::bswap, X);
  for (auto [Step, Byte] : {std::pair(4, 0x0F), {2, 0x33}, {1, 0x55}}) {
    APInt Mask = APInt::getSplat(Bits, APInt(8, Byte));
    Value *Up = B.CreateShl(B.CreateAnd(X, Mask), Step);
    X = B.CreateOr(Up, B.CreateAnd(B.CreateLShr(X, Step), Mask));
  }
  return X;
}

static bool isCommonWidth(Type *Ty) {
  return is_contained({16U, 32U, 64U}, Ty->getScalarSizeInBits());
}

Value *downgrade::expandIntegerIntrinsic(Downgrade &D, IRBuilderBase &B,
                                         IntrinsicInst &I) {
  if (I.arg_empty())
    return nullptr;
  Value *X = I.getArgOperand(0);
  Type *Ty = I.getType();
  if (isa<WithOverflowInst>(I) && !X->getType()->isVectorTy() &&
      isCommonWidth(X->getType()))
    return keepIntrinsic(D, B, I);

  switch (Intrinsic::ID ID = I.getIntrinsicID()) {
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
    if (Ty->isVectorTy() && (D.is32() || D.isLibNVVM()))
      return scalarize(B, I);
    if (!isCommonWidth(Ty))
      return resizeBitIntrinsic(B, I);
    if (ID == Intrinsic::bitreverse && D.is32())
      return expandBitReverse(B, X);
    return keepIntrinsic(D, B, I);
  default:
    return expandIntegerArithmetic(B, I);
  }
}
