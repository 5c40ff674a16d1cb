//===- SmallFloats.cpp - 16-bit floating-point types ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// No old reader has bfloat, and LLVM 3.2 cannot compute with half. Most back
/// ends of LLVM 7 keep a half in a float, unrounded, between operations. A
/// value of such a type is only moved around, as an i16, and is converted to
/// compute.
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
  bool HasHalf =
      !D.is32() && (D.isPTX() || D.TT.isAMDGPU() || D.TT.isAArch64());
  return Ty->isBFloatTy() || (Ty->isHalfTy() && !HasHalf);
}

Value *downgrade::getBits(IRBuilderBase &B, Value *V) {
  Type *Ty = V->getType();
  return B.CreateBitCast(
      V, Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits())));
}

/// Turns \p Near, a result that was rounded to nearest, into the neighbor of
/// the exact result whose last bit is set. Rounding that to fewer digits is the
/// same as rounding the exact result.
static Value *makeOdd(IRBuilderBase &B, Value *Near, Value *IsInexact,
                      Value *IsAwayFromZero) {
  Value *Bits = getBits(B, Near);
  Bits = B.CreateSub(Bits, B.CreateZExt(IsAwayFromZero, Bits->getType()));
  Bits = B.CreateOr(Bits, B.CreateZExt(IsInexact, Bits->getType()));
  return B.CreateBitCast(Bits, Near->getType());
}

/// Adds, and rounds to odd.
static Value *addToOdd(IRBuilderBase &B, Value *X, Value *Y) {
  // Knuth's two-sum gives the exact error, or a NaN if the sum is not finite.
  Value *Sum = B.CreateFAdd(X, Y);
  Value *YPart = B.CreateFSub(Sum, X);
  Value *XError = B.CreateFSub(X, B.CreateFSub(Sum, YPart));
  Value *Error = B.CreateFAdd(XError, B.CreateFSub(Y, YPart));
  Value *IsInexact =
      B.CreateFCmpONE(Error, ConstantFP::getZero(Error->getType()));
  Value *SumBits = getBits(B, Sum);
  Value *SignsDiffer = B.CreateIsNeg(B.CreateXor(SumBits, getBits(B, Error)));
  return makeOdd(B, Sum, IsInexact, B.CreateAnd(IsInexact, SignsDiffer));
}

/// Rounds the integer \p V to odd, at 32 significant bits.
static Value *shortenInteger(IRBuilderBase &B, Value *V, bool IsSigned) {
  Type *Ty = V->getType();
  Value *Magnitude =
      IsSigned ? B.CreateXor(V, B.CreateAShr(V, Ty->getIntegerBitWidth() - 1))
               : V;
  Value *Zeros = B.CreateBinaryIntrinsic(
      Intrinsic::ctlz, B.CreateOr(Magnitude, 1), B.getFalse());
  Value *Lost =
      B.CreateLShr(B.CreateLShr(Constant::getAllOnesValue(Ty), Zeros), 32);
  // The sum carries into the last bit that is kept if any lost one is set.
  Value *Odd = B.CreateOr(V, B.CreateAdd(B.CreateAnd(V, Lost), Lost));
  return B.CreateAnd(Odd, B.CreateNot(Lost));
}

Value *downgrade::promoteFloat(IRBuilderBase &B, Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  bool IsFromInteger = isa<SIToFPInst, UIToFPInst>(I);
  bool IsFused = Call && is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                                      Call->getIntrinsicID());
  // These have more exact digits than a float.
  bool NeedsDouble = IsFromInteger || IsFused;
  Type *Wide = NeedsDouble ? B.getDoubleTy() : B.getFloatTy();
  Type *Ty = I.getType()->is16bitFPTy() ? Wide : I.getType();

  SmallVector<Value *> Ops(Call ? Call->args() : I.operands());
  for (Value *&Op : Ops)
    if (Op->getType()->is16bitFPTy())
      Op = B.CreateFPExt(Op, Wide);
  // In the range of bfloat, they can have more than a double too.
  if (I.getType()->isBFloatTy()) {
    if (IsFused)
      return B.CreateFPTrunc(addToOdd(B, B.CreateFMul(Ops[0], Ops[1]), Ops[2]),
                             I.getType());
    if (IsFromInteger && Ops[0]->getType()->getIntegerBitWidth() >
                             unsigned(Wide->getFPMantissaWidth()))
      Ops[0] = shortenInteger(B, Ops[0], isa<SIToFPInst>(I));
  }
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

/// Narrows \p V to a float, and rounds to odd.
static Value *roundToOdd(IRBuilderBase &B, Value *V) {
  Value *Near = B.CreateFPTrunc(V, B.getFloatTy());
  if (Near == V)
    return V;
  Value *Back = B.CreateFPExt(Near, V->getType());
  Value *IsAway = B.CreateFCmpOGT(B.CreateUnaryIntrinsic(Intrinsic::fabs, Back),
                                  B.CreateUnaryIntrinsic(Intrinsic::fabs, V));
  return makeOdd(B, Near, B.CreateFCmpONE(Back, V), IsAway);
}

/// Converts between a float and the bits of a half.
static Value *convertHalf(Downgrade &D, IRBuilderBase &B, Value *V) {
  bool Narrows = V->getType()->isFloatTy();
  return D.callOldIntrinsic(B,
                            Twine("llvm.convert.") + (Narrows ? "to" : "from") +
                                ".fp16" + (D.is32() ? "" : ".f32"),
                            Narrows ? B.getInt16Ty() : B.getFloatTy(), V);
}

static Value *narrow(Downgrade &D, IRBuilderBase &B, Value *V, Type *Ty) {
  V = roundToOdd(B, V);
  if (Ty->isHalfTy())
    return B.CreateBitCast(convertHalf(D, B, V), Ty);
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
          ? convertHalf(D, B, Bits)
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
