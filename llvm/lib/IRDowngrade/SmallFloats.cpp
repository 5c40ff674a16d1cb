//===- SmallFloats.cpp - 16-bit floating-point types ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// No old reader has bfloat, and LLVM 3.2 cannot compute with half. A value of
/// such a type is only moved around, as an i16, and is converted to compute.
///
/// A float has more than twice their precision, so rounding the result of a
/// basic operation to float and then to 16 bits gives what rounding once would.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::downgrade;

bool downgrade::isStorageOnly(const Downgrade &D, const Type *Ty) {
  return Ty->isBFloatTy() || (Ty->isHalfTy() && D.is32());
}

Value *downgrade::getBits(IRBuilderBase &B, Value *V) {
  Type *Ty = V->getType();
  return B.CreateBitCast(
      V, Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits())));
}

Value *downgrade::promoteFloat(IRBuilderBase &B, Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  // These have more exact digits than a float.
  bool NeedsDouble = isa<SIToFPInst, UIToFPInst>(I) ||
                     (Call && Call->getIntrinsicID() == Intrinsic::fma);
  Type *Wide = NeedsDouble ? B.getDoubleTy() : B.getFloatTy();
  Type *Ty = I.getType()->is16bitFPTy() ? Wide : I.getType();

  SmallVector<Value *> Ops(Call ? Call->args() : I.operands());
  for (Value *&Op : Ops)
    if (Op->getType()->is16bitFPTy())
      Op = B.CreateFPExt(Op, Wide);
  Instruction *Result;
  if (Call) {
    Result =
        cast<Instruction>(B.CreateIntrinsic(Ty, Call->getIntrinsicID(), Ops));
  } else {
    Result = B.Insert(I.clone());
    Result->mutateType(Ty);
    for (auto [N, Op] : enumerate(Ops))
      Result->setOperand(N, Op);
  }
  return B.CreateFPTrunc(Result, I.getType());
}

/// Narrows \p V to a float whose last bit is set if it is inexact. Rounding
/// that again is the same as rounding \p V.
static Value *roundToOdd(IRBuilderBase &B, Value *V) {
  Value *Near = B.CreateFPTrunc(V, B.getFloatTy());
  if (Near == V)
    return V;
  Value *Back = B.CreateFPExt(Near, V->getType());
  Value *IsAway = B.CreateFCmpOGT(B.CreateUnaryIntrinsic(Intrinsic::fabs, Back),
                                  B.CreateUnaryIntrinsic(Intrinsic::fabs, V));
  Value *Bits =
      B.CreateSub(getBits(B, Near), B.CreateZExt(IsAway, B.getInt32Ty()));
  Bits =
      B.CreateOr(Bits, B.CreateZExt(B.CreateFCmpONE(Back, V), B.getInt32Ty()));
  return B.CreateBitCast(Bits, B.getFloatTy());
}

static Value *narrow(Downgrade &D, IRBuilderBase &B, Value *V, Type *Ty) {
  V = roundToOdd(B, V);
  if (Ty->isHalfTy())
    return B.CreateBitCast(
        D.callOldIntrinsic(B, "llvm.convert.to.fp16", B.getInt16Ty(), V), Ty);
  // To nearest, and to even on a tie. A NaN must not carry into the sign.
  Value *Bits = getBits(B, V);
  Value *Bias =
      B.CreateAdd(B.CreateAnd(B.CreateLShr(Bits, 16), 1), B.getInt32(0x7FFF));
  Value *IsNaN = B.CreateFCmpUNO(V, V);
  Value *Quiet = B.CreateOr(Bits, 0x400000);
  Bits = B.CreateSelect(IsNaN, Quiet, B.CreateAdd(Bits, Bias));
  return B.CreateBitCast(B.CreateTrunc(B.CreateLShr(Bits, 16), B.getInt16Ty()),
                         Ty);
}

static Value *widen(Downgrade &D, IRBuilderBase &B, Value *V, Type *Ty) {
  Value *Bits = getBits(B, V);
  Value *Float =
      V->getType()->isHalfTy()
          ? D.callOldIntrinsic(B, "llvm.convert.from.fp16", B.getFloatTy(),
                               Bits)
          : B.CreateBitCast(B.CreateShl(B.CreateZExt(Bits, B.getInt32Ty()), 16),
                            B.getFloatTy());
  return B.CreateFPExt(Float, Ty);
}

Value *downgrade::legalizeSmallFloat(Downgrade &D, IRBuilderBase &B,
                                     Instruction &I) {
  if (!isa<BinaryOperator, FCmpInst, CastInst>(I) || isa<BitCastInst>(I))
    return nullptr;
  Value *Op = I.getOperand(0);
  if (!isStorageOnly(D, I.getType()->getScalarType()) &&
      !isStorageOnly(D, Op->getType()->getScalarType()))
    return nullptr;
  if (I.getType()->isVectorTy())
    return scalarize(B, I);
  if (isa<FPTruncInst>(I))
    return narrow(D, B, Op, I.getType());
  if (isa<FPExtInst>(I))
    return widen(D, B, Op, I.getType());
  return promoteFloat(B, I);
}
