//===- ExpandIntrinsics.cpp - Arithmetic without intrinsics ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Utils/ExpandIntrinsics.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// Returns the wrapped result of \p I and whether it overflowed.
static std::pair<Value *, Value *> computeChecked(IRBuilderBase &B,
                                                  BinaryOpIntrinsic &I) {
  Value *X = I.getLHS(), *Y = I.getRHS();
  Instruction::BinaryOps Op = I.getBinaryOp();
  Value *Result = B.CreateBinOp(Op, X, Y);
  if (Op == Instruction::Mul) {
    Type *Wide = X->getType()->getExtendedType();
    Value *WideX = B.CreateIntCast(X, Wide, I.isSigned());
    Value *Exact = B.CreateMul(WideX, B.CreateIntCast(Y, Wide, I.isSigned()));
    return {Result,
            B.CreateICmpNE(Exact, B.CreateIntCast(Result, Wide, I.isSigned()))};
  }
  if (!I.isSigned())
    return {Result, Op == Instruction::Add ? B.CreateICmpULT(Result, X)
                                           : B.CreateICmpULT(X, Y)};
  // The sign of the result is wrong for those of the operands.
  Value *Flipped = B.CreateXor(Result, X);
  Value *Other = B.CreateXor(Op == Instruction::Add ? Result : X, Y);
  return {Result, B.CreateIsNeg(B.CreateAnd(Flipped, Other))};
}

/// The signed extreme on the side of zero that \p X is on.
static Value *getSignedLimit(IRBuilderBase &B, Value *X) {
  unsigned Bits = X->getType()->getScalarSizeInBits();
  return B.CreateXor(B.CreateAShr(X, Bits - 1), APInt::getSignedMaxValue(Bits));
}

static Value *expandSaturating(IRBuilderBase &B, SaturatingInst &I) {
  auto [Result, Overflow] = computeChecked(B, I);
  Value *Limit = I.isSigned() ? getSignedLimit(B, I.getLHS())
                 : I.getBinaryOp() == Instruction::Add
                     ? Constant::getAllOnesValue(I.getType())
                     : Constant::getNullValue(I.getType());
  return B.CreateSelect(Overflow, Limit, Result);
}

static Value *expandSaturatingShift(IRBuilderBase &B, Value *X, Value *Amount,
                                    bool IsSigned) {
  Value *Result = B.CreateShl(X, Amount);
  Value *Back =
      IsSigned ? B.CreateAShr(Result, Amount) : B.CreateLShr(Result, Amount);
  Value *Limit =
      IsSigned ? getSignedLimit(B, X) : Constant::getAllOnesValue(X->getType());
  return B.CreateSelect(B.CreateICmpEQ(Back, X), Result, Limit);
}

static Value *expandFunnelShift(IRBuilderBase &B, IntrinsicInst &I) {
  Value *High = I.getArgOperand(0), *Low = I.getArgOperand(1);
  bool IsLeft = I.getIntrinsicID() == Intrinsic::fshl;
  Type *Ty = I.getType();
  unsigned Bits = Ty->getScalarSizeInBits();
  if (Bits == 1)
    return IsLeft ? High : Low;
  Value *Amount =
      isPowerOf2_32(Bits)
          ? B.CreateAnd(I.getArgOperand(2), Bits - 1)
          : B.CreateURem(I.getArgOperand(2), ConstantInt::get(Ty, Bits));
  // The other side is shifted in two steps, because one could be too far.
  Value *Rest = B.CreateSub(ConstantInt::get(Ty, Bits - 1), Amount);
  High = IsLeft ? B.CreateShl(High, Amount)
                : B.CreateShl(B.CreateShl(High, 1), Rest);
  Low = IsLeft ? B.CreateLShr(B.CreateLShr(Low, 1), Rest)
               : B.CreateLShr(Low, Amount);
  return B.CreateOr(High, Low);
}

Value *llvm::expandIntegerArithmetic(IRBuilderBase &B, IntrinsicInst &I) {
  if (I.arg_empty())
    return nullptr;
  Value *X = I.getArgOperand(0);
  Type *Ty = I.getType();
  if (auto *MinMax = dyn_cast<MinMaxIntrinsic>(&I))
    return B.CreateSelect(
        B.CreateICmp(MinMax->getPredicate(), X, MinMax->getRHS()), X,
        MinMax->getRHS());
  if (auto *Saturating = dyn_cast<SaturatingInst>(&I))
    return expandSaturating(B, *Saturating);
  if (auto *Checked = dyn_cast<WithOverflowInst>(&I)) {
    auto [Result, Overflow] = computeChecked(B, *Checked);
    return B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(Ty), Result, 0), Overflow, 1);
  }

  switch (Intrinsic::ID ID = I.getIntrinsicID()) {
  case Intrinsic::abs: {
    Value *Negated = B.CreateNeg(X);
    return B.CreateSelect(B.CreateIsNeg(X), Negated, X);
  }
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    auto Above = ID == Intrinsic::scmp ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT;
    Value *Y = I.getArgOperand(1);
    Value *Greater = B.CreateZExt(B.CreateICmp(Above, X, Y), Ty);
    return B.CreateSub(Greater, B.CreateZExt(B.CreateICmp(Above, Y, X), Ty));
  }
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat:
    return expandSaturatingShift(B, X, I.getArgOperand(1),
                                 ID == Intrinsic::sshl_sat);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return expandFunnelShift(B, I);
  case Intrinsic::ptrmask: {
    // Moving the pointer keeps what it points into.
    Value *Mask = I.getArgOperand(1);
    Value *Address = B.CreatePtrToInt(X, Mask->getType());
    return B.CreatePtrAdd(X, B.CreateSub(B.CreateAnd(Address, Mask), Address));
  }
  default:
    return nullptr;
  }
}

Value *llvm::resizeBitIntrinsic(IRBuilderBase &B, IntrinsicInst &I) {
  Intrinsic::ID ID = I.getIntrinsicID();
  auto Apply = [&](Value *V) -> Value * {
    if (I.arg_size() == 2)
      return B.CreateBinaryIntrinsic(ID, V, B.getFalse());
    return B.CreateUnaryIntrinsic(ID, V);
  };
  Value *X = I.getArgOperand(0);
  Type *Ty = I.getType();
  unsigned Bits = Ty->getScalarSizeInBits();
  bool Reverses = ID == Intrinsic::bswap || ID == Intrinsic::bitreverse;

  if (unsigned Padded = std::max<unsigned>(PowerOf2Ceil(Bits), 16);
      Padded != Bits) {
    X = B.CreateZExt(X, Ty->getWithNewBitWidth(Padded));
    if (ID == Intrinsic::cttz)
      X = B.CreateOr(X, APInt::getOneBitSet(Padded, Bits));
    X = Apply(X);
    if (ID == Intrinsic::ctlz)
      X = B.CreateSub(X, ConstantInt::get(X->getType(), Padded - Bits));
    return B.CreateTrunc(Reverses ? B.CreateLShr(X, Padded - Bits) : X, Ty);
  }

  unsigned Half = Bits / 2;
  Type *HalfTy = Ty->getWithNewBitWidth(Half);
  Value *Low = B.CreateZExt(Apply(B.CreateTrunc(X, HalfTy)), Ty);
  Value *High =
      B.CreateZExt(Apply(B.CreateTrunc(B.CreateLShr(X, Half), HalfTy)), Ty);
  if (Reverses)
    return B.CreateOr(B.CreateShl(Low, Half), High);
  Value *Sum = B.CreateAdd(Low, High);
  if (ID == Intrinsic::ctpop)
    return Sum;
  Value *First = ID == Intrinsic::ctlz ? High : Low;
  return B.CreateSelect(B.CreateICmpEQ(First, ConstantInt::get(Ty, Half)), Sum,
                        First);
}

Value *llvm::expandFPMinMax(IRBuilderBase &B, Value *X, Value *Y, bool IsMin,
                            bool PropagatesNaN) {
  Value *Result = B.CreateSelect(
      IsMin ? B.CreateFCmpOLT(X, Y) : B.CreateFCmpOGT(X, Y), X, Y);
  // Equal numbers differ at most in the sign of zero.
  Type *Bits = X->getType()->getWithNewType(
      B.getIntNTy(X->getType()->getScalarSizeInBits()));
  Value *XBits = B.CreateBitCast(X, Bits);
  Value *Merged =
      B.CreateBitCast(B.CreateBinOp(IsMin ? Instruction::Or : Instruction::And,
                                    XBits, B.CreateBitCast(Y, Bits)),
                      X->getType());
  Result = B.CreateSelect(B.CreateFCmpOEQ(X, Y), Merged, Result);
  if (!PropagatesNaN)
    Result = B.CreateSelect(B.CreateFCmpUNO(Y, Y), X, Result);
  Value *IsNaN =
      PropagatesNaN ? B.CreateFCmpUNO(X, Y) : B.CreateFCmpUNO(Result, Result);
  return B.CreateSelect(IsNaN, ConstantFP::getQNaN(X->getType()), Result);
}
