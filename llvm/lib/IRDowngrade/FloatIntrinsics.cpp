//===- FloatIntrinsics.cpp - Floating-point intrinsics --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ExpandIntrinsics.h"

using namespace llvm;
using namespace llvm::downgrade;

static const fltSemantics &getSemantics(const Value *V) {
  return V->getType()->getScalarType()->getFltSemantics();
}

static APInt getSignMask(const Value *V) {
  return APInt::getSignMask(V->getType()->getScalarSizeInBits());
}

static Value *expandSaturatingConversion(IRBuilderBase &B, Value *X, Type *Ty,
                                         bool IsSigned) {
  Value *Result = IsSigned ? B.CreateFPToSI(X, Ty) : B.CreateFPToUI(X, Ty);
  unsigned Bits = Ty->getScalarSizeInBits();
  for (bool IsMax : {false, true}) {
    APSInt Limit = IsMax ? APSInt::getMaxValue(Bits, !IsSigned)
                         : APSInt::getMinValue(Bits, !IsSigned);
    // The last number that is in range.
    APFloat Bound(getSemantics(X));
    Bound.convertFromAPInt(Limit, IsSigned, APFloat::rmTowardZero);
    Value *IsBeyond =
        B.CreateFCmp(IsMax ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT, X,
                     ConstantFP::get(X->getType(), Bound));
    Result = B.CreateSelect(IsBeyond, ConstantInt::get(Ty, Limit), Result);
  }
  return B.CreateSelect(B.CreateFCmpUNO(X, X), Constant::getNullValue(Ty),
                        Result);
}

/// Each class is a range of magnitudes, read as integers.
static Value *expandClassTest(IRBuilderBase &B, IntrinsicInst &I) {
  Value *X = I.getArgOperand(0);
  uint64_t Wanted = cast<ConstantInt>(I.getArgOperand(1))->getZExtValue();
  const fltSemantics &Format = getSemantics(X);
  APInt Sign = getSignMask(X), Zero = APInt::getZero(Sign.getBitWidth());
  APInt Normal = APFloat::getSmallestNormalized(Format).bitcastToAPInt();
  APInt Infinity = APFloat::getInf(Format).bitcastToAPInt();
  APInt Quiet = APFloat::getQNaN(Format).bitcastToAPInt();
  const struct {
    FPClassTest Positive, Negative;
    APInt Begin, End;
  } Classes[] = {{fcPosZero, fcNegZero, Zero, Zero + 1},
                 {fcPosSubnormal, fcNegSubnormal, Zero + 1, Normal},
                 {fcPosNormal, fcNegNormal, Normal, Infinity},
                 {fcPosInf, fcNegInf, Infinity, Infinity + 1},
                 {fcSNan, fcSNan, Infinity + 1, Quiet},
                 {fcQNan, fcQNan, Quiet, Sign}};

  Value *Bits = getBits(B, X);
  Type *Ty = Bits->getType();
  Value *Result = ConstantInt::getFalse(I.getType());
  for (const auto &[Positive, Negative, Begin, End] : Classes) {
    if (!(Wanted & (Positive | Negative)))
      continue;
    Value *Tested = !(Wanted & Negative)   ? Bits
                    : !(Wanted & Positive) ? B.CreateXor(Bits, Sign)
                                           : B.CreateAnd(Bits, ~Sign);
    Value *Offset = B.CreateSub(Tested, ConstantInt::get(Ty, Begin));
    Result = B.CreateOr(
        B.CreateICmpULT(Offset, ConstantInt::get(Ty, End - Begin)), Result);
  }
  return Result;
}

/// Adding the number just below one half carries exactly where rounding away
/// from zero does.
static Value *expandRound(IRBuilderBase &B, Value *X) {
  APFloat Half(getSemantics(X), "0.5");
  Half.next(/*nextDown=*/true);
  return B.CreateUnaryIntrinsic(
      Intrinsic::trunc,
      B.CreateFAdd(X,
                   B.CreateCopySign(ConstantFP::get(X->getType(), Half), X)));
}

static Value *makePair(IRBuilderBase &B, Type *Ty, Value *First,
                       Value *Second) {
  return B.CreateInsertValue(
      B.CreateInsertValue(PoisonValue::get(Ty), First, 0), Second, 1);
}

static Value *expandModf(IRBuilderBase &B, IntrinsicInst &I) {
  Value *X = I.getArgOperand(0);
  Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::trunc, X);
  // An infinity has no fraction.
  Value *Difference = B.CreateFSub(X, Whole);
  Value *Fraction = B.CreateSelect(
      B.CreateFCmpOEQ(X, Whole), ConstantFP::getZero(X->getType()), Difference);
  return makePair(B, I.getType(), B.CreateCopySign(Fraction, X), Whole);
}

/// Whether the target has a math library with functions for \p Ty.
static bool hasMathFunctions(const Downgrade &D, const Type *Ty) {
  return !D.TT.isAMDGPU() &&
         (Ty->isFloatTy() || Ty->isDoubleTy() || Ty->isX86_FP80Ty());
}

static Value *callMathFunction(Downgrade &D, IRBuilderBase &B, StringRef Name,
                               ArrayRef<Value *> Args) {
  Type *Ty = Args.front()->getType();
  SmallVector<Type *> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  StringRef Suffix = Ty->isFloatTy() ? "f" : Ty->isDoubleTy() ? "" : "l";
  CallInst *Call =
      B.CreateCall(D.M.getOrInsertFunction(
                       ((D.isPTX() ? "__nv_" : "") + Name + Suffix).str(),
                       FunctionType::get(Ty, Params, false)),
                   Args);
  Call->setDoesNotThrow();
  return Call;
}

Value *downgrade::callMathLibrary(Downgrade &D, IRBuilderBase &B,
                                  Instruction &I, StringRef Name) {
  if (I.getType()->isVectorTy())
    return scalarize(B, I);
  if (I.getType()->is16bitFPTy())
    return promoteFloat(B, I);
  auto *Call = dyn_cast<CallInst>(&I);
  SmallVector<Value *> Args(Call ? Call->args() : I.operands());
  auto IsNotInt = [](const Value *V) {
    return V->getType()->isIntegerTy() && !V->getType()->isIntegerTy(32);
  };
  if (!hasMathFunctions(D, I.getType()) || any_of(Args, IsNotInt))
    return nullptr;
  return callMathFunction(D, B, Name, Args);
}

static Value *expandFrexp(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I) {
  Value *X = I.getArgOperand(0);
  if (X->getType()->isVectorTy())
    return scalarize(B, I);
  Type *Wide = X->getType()->is16bitFPTy() ? B.getFloatTy() : X->getType();
  if (!hasMathFunctions(D, Wide))
    return nullptr;
  AllocaInst *Slot = createSlot(B, B.getInt32Ty());
  Value *Fraction =
      callMathFunction(D, B, "frexp", {B.CreateFPExt(X, Wide), Slot});
  Value *Exponent = B.CreateSExtOrTrunc(B.CreateLoad(B.getInt32Ty(), Slot),
                                        I.getType()->getStructElementType(1));
  return makePair(B, I.getType(), B.CreateFPTrunc(Fraction, X->getType()),
                  Exponent);
}

/// The rewrites that work for any type and any reader. Intrinsics go by name,
/// because not every LLVM has them all.
static Value *expandEverywhere(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                               StringRef Name) {
  Value *X = I.getArgOperand(0);
  if (is_contained({"minimum", "maximum", "minimumnum", "maximumnum"}, Name))
    return expandFPMinMax(B, X, I.getArgOperand(1), Name.starts_with("min"),
                          /*PropagatesNaN=*/!Name.ends_with("num"));
  if (Name == "fptosi.sat" || Name == "fptoui.sat")
    return expandSaturatingConversion(B, X, I.getType(), Name == "fptosi.sat");
  if (Name == "is.fpclass")
    return expandClassTest(B, I);
  // Without strictfp, the rounding mode is to nearest even.
  if (Name == "roundeven")
    return B.CreateUnaryIntrinsic(Intrinsic::nearbyint, X);
  if (is_contained({"lrint", "llrint", "lround", "llround"}, Name))
    return B.CreateFPToSI(
        B.CreateUnaryIntrinsic(
            Name.ends_with("rint") ? Intrinsic::rint : Intrinsic::round, X),
        I.getType());
  if (Name == "sincos") {
    Value *Sine = B.CreateUnaryIntrinsic(Intrinsic::sin, X);
    return makePair(B, I.getType(), Sine,
                    B.CreateUnaryIntrinsic(Intrinsic::cos, X));
  }
  if (Name == "modf")
    return expandModf(B, I);
  if (Name == "frexp")
    return expandFrexp(D, B, I);
  if (is_contained({"acos", "asin", "atan", "atan2", "cosh", "exp10", "ldexp",
                    "sinh", "tan", "tanh"},
                   Name))
    return callMathLibrary(D, B, I, Name);
  return nullptr;
}

/// For an intrinsic of LLVM 7, and a scalar type that the reader has.
static Value *expandForPTX(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                           StringRef Name) {
  if (is_contained({"fma", "fmuladd", "sqrt"}, Name))
    return keepIntrinsic(D, B, I);
  // The old compilers take llvm.round, and round to even.
  if (Name == "round")
    return expandRound(B, I.getArgOperand(0));
  StringRef Own = StringSwitch<StringRef>(Name)
                      .Case("minnum", "fmin")
                      .Case("maxnum", "fmax")
                      .Case("nearbyint", "round")
                      .Case("rint", "round")
                      .Default("");
  if (is_contained({"ceil", "fabs", "floor", "trunc"}, Name))
    Own = Name;
  Type *Ty = I.getType();
  if (Own.empty())
    return callMathLibrary(D, B, I, Name);
  if (!Ty->isFloatTy() && !Ty->isDoubleTy())
    return nullptr;
  return D.callOldIntrinsic(
      B, "llvm.nvvm." + Own + (Ty->isFloatTy() ? ".f" : ".d"), Ty,
      SmallVector<Value *>(I.args()));
}

static Value *expandFor32(Downgrade &D, IRBuilderBase &B, IntrinsicInst &I,
                          StringRef Name) {
  Value *X = I.getArgOperand(0);
  if (Name == "minnum" || Name == "maxnum")
    return expandFPMinMax(B, X, I.getArgOperand(1), Name == "minnum",
                          /*PropagatesNaN=*/false);
  if (Name == "round")
    return expandRound(B, X);
  if (is_contained({"ceil", "nearbyint", "rint", "trunc"}, Name))
    return callMathLibrary(D, B, I, Name);
  Value *Result = keepIntrinsic(D, B, I);
  if (Name != "sqrt")
    return Result;
  // The root of a negative number was undefined.
  return B.CreateSelect(B.CreateFCmpOLT(X, ConstantFP::getZero(I.getType())),
                        ConstantFP::getQNaN(I.getType()), Result);
}

Value *downgrade::expandFloatIntrinsic(Downgrade &D, IRBuilderBase &B,
                                       IntrinsicInst &I) {
  // The bits of a pair of doubles are not a sign and a magnitude.
  if (I.arg_empty() || !I.getArgOperand(0)->getType()->isFPOrFPVectorTy() ||
      I.getArgOperand(0)->getType()->getScalarType()->isPPC_FP128Ty())
    return nullptr;
  StringRef Name = getBaseName(I);
  if (Value *V = expandEverywhere(D, B, I, Name))
    return V;
  if (!is_contained({"canonicalize", "ceil",  "copysign", "cos",    "exp",
                     "exp2",         "fabs",  "floor",    "fma",    "fmuladd",
                     "log",          "log10", "log2",     "maxnum", "minnum",
                     "nearbyint",    "pow",   "powi",     "rint",   "round",
                     "sin",          "sqrt",  "trunc"},
                    Name))
    return nullptr;

  // LLVM 7 has these intrinsics.
  Value *X = I.getArgOperand(0);
  Type *Ty = I.getType();
  if (Name == "powi" && !I.getArgOperand(1)->getType()->isIntegerTy(32))
    return nullptr;
  // Its back end for NVPTX cannot select these, or gets them wrong.
  bool IsBroken =
      D.isPTX() && is_contained({"canonicalize", "cos", "exp", "exp2", "log",
                                 "log10", "log2", "pow", "round", "sin"},
                                Name);
  if (!D.is32() && !D.isLibNVVM() && !IsBroken &&
      !isStorageOnly(D, Ty->getScalarType()) && Name != "powi")
    return keepIntrinsic(D, B, I);
  if (Name == "canonicalize")
    return nullptr;
  if (Name == "copysign" ||
      (Name == "fabs" && Ty->getScalarSizeInBits() == 16)) {
    APInt Sign = getSignMask(X);
    Value *Bits = B.CreateAnd(getBits(B, X), ~Sign);
    if (Name == "copysign")
      Bits =
          B.CreateOr(Bits, B.CreateAnd(getBits(B, I.getArgOperand(1)), Sign));
    return B.CreateBitCast(Bits, Ty);
  }
  if (Ty->isVectorTy())
    return scalarize(B, I);
  if (Ty->is16bitFPTy() && (isStorageOnly(D, Ty) || !Name.starts_with("fm")))
    return promoteFloat(B, I);
  if (D.isPTX())
    return expandForPTX(D, B, I, Name);
  // Its name did not have the type of the exponent.
  if (Name == "powi")
    return D.callOldIntrinsic(B, "llvm.powi" + getSuffix(Ty), Ty,
                              {X, I.getArgOperand(1)});
  return expandFor32(D, B, I, Name);
}
