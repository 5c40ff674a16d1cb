//===- LegalizeArithmetic.cpp - Math that a back end lacks ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// On a CPU these operations become calls of the C library or of compiler-rt,
/// neither of which a GPU has.
///
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <cmath>

using namespace llvm;
using namespace llvm::julia;

using ScalarExpansion =
    function_ref<Value *(IRBuilderBase &, ArrayRef<Value *> Operands)>;

/// Replaces \p I with \p Expand of its operands, lane by lane for a vector.
static void expandLanes(Instruction &I, ScalarExpansion Expand) {
  auto *Call = dyn_cast<CallInst>(&I);
  SmallVector<Value *> Operands(Call ? Call->args() : I.operands());
  IRBuilder<> B(&I);
  Value *Result = nullptr;
  if (auto *Ty = dyn_cast<FixedVectorType>(I.getType())) {
    Result = PoisonValue::get(Ty);
    for (unsigned Lane = 0; Lane != Ty->getNumElements(); ++Lane) {
      SmallVector<Value *> Scalars;
      for (Value *V : Operands)
        Scalars.push_back(
            V->getType()->isVectorTy() ? B.CreateExtractElement(V, Lane) : V);
      Value *Scalar = Expand(B, Scalars);
      Result = B.CreateInsertElement(Result, Scalar, Lane);
    }
  } else {
    Result = Expand(B, Operands);
  }
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

/// Float for the 16-bit types, whose every value it holds; else \p Ty.
static Type *getWorkingType(Type *Ty) {
  return Ty->is16bitFPTy() ? Type::getFloatTy(Ty->getContext()) : Ty;
}

/// Square and multiply, as compiler-rt does, so that the rounding is the
/// host's.
static Value *expandPowI(IRBuilderBase &B, Value *X, Value *N) {
  Type *Ty = getWorkingType(X->getType());
  Constant *One = ConstantFP::get(Ty, 1);
  Value *Base = B.CreateFPExt(X, Ty);
  Value *Power = One;
  if (auto *Known = dyn_cast<ConstantInt>(N)) {
    for (APInt Bits = Known->getValue().abs(); !Bits.isZero();
         Bits.lshrInPlace(1)) {
      if (Bits[0])
        Power = Power == One ? Base : B.CreateFMul(Power, Base);
      if (!Bits.isOne())
        Base = B.CreateFMul(Base, Base);
    }
  } else {
    Value *Magnitude = B.CreateBinaryIntrinsic(Intrinsic::abs, N, B.getFalse());
    Instruction *Rest = &*B.GetInsertPoint();
    BasicBlock *Before = Rest->getParent();
    BasicBlock *Loop = SplitBlock(Before, Rest->getIterator());
    BasicBlock *After = SplitBlock(Loop, Rest->getIterator());
    Loop->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Loop);
    auto Carry = [&](Value *Start) {
      PHINode *Phi = B.CreatePHI(Start->getType(), 2);
      Phi->addIncoming(Start, Before);
      return Phi;
    };
    PHINode *Product = Carry(One);
    PHINode *Square = Carry(Base);
    PHINode *Bits = Carry(Magnitude);
    Value *Odd = B.CreateTrunc(Bits, B.getInt1Ty());
    Power = B.CreateSelect(Odd, B.CreateFMul(Product, Square), Product);
    Value *Remaining = B.CreateLShr(Bits, 1);
    Product->addIncoming(Power, Loop);
    Square->addIncoming(B.CreateFMul(Square, Square), Loop);
    Bits->addIncoming(Remaining, Loop);
    B.CreateCondBr(B.CreateIsNull(Remaining), After, Loop);
    B.SetInsertPoint(Rest);
  }
  Value *Negative = B.CreateIsNeg(N);
  if (Negative != B.getFalse())
    Power = B.CreateSelect(Negative, B.CreateFDiv(One, Power), Power);
  return B.CreateFPTrunc(Power, X->getType());
}

/// Shifts the integer down to a few more bits than the result keeps, converts
/// those and scales. A one that is shifted out sets the lowest bit, so the only
/// rounding is the right one. For a 16-bit type these bits are exact in float.
static Value *expandIntToFloat(IRBuilderBase &B, Value *X, Type *Ty,
                               bool IsSigned) {
  Type *Word = B.getInt64Ty();
  Type *Working = getWorkingType(Ty);
  Value *Bits =
      IsSigned ? B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse()) : X;
  Bits = B.CreateZExt(Bits, B.getInt128Ty());
  Value *Zeros = B.CreateTrunc(
      B.CreateBinaryIntrinsic(Intrinsic::ctlz, Bits, B.getFalse()), Word);
  Value *Shift = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, B.getInt64(128 - (Working == Ty ? 64 : 24)), Zeros);
  Value *WideShift = B.CreateZExt(Shift, Bits->getType());
  Value *Kept = B.CreateLShr(Bits, WideShift);
  Value *Inexact = B.CreateICmpNE(B.CreateShl(Kept, WideShift), Bits);
  Value *Top =
      B.CreateOr(B.CreateTrunc(Kept, Word), B.CreateZExt(Inexact, Word));

  Value *Scale = B.CreateBitCast(
      B.CreateShl(B.CreateAdd(Shift, B.getInt64(1023)), 52), B.getDoubleTy());
  Value *Result = B.CreateFMul(B.CreateUIToFP(Top, Working),
                               B.CreateFPTrunc(Scale, Working));
  if (IsSigned)
    Result = B.CreateSelect(B.CreateIsNeg(X), B.CreateFNeg(Result), Result);
  return B.CreateFPTrunc(Result, Ty);
}

/// Converts the magnitude in two words. Both steps are exact in double.
static Value *expandFloatToInt(IRBuilderBase &B, Value *X, Type *Ty,
                               bool IsSigned) {
  Type *Double = B.getDoubleTy();
  X = B.CreateFPExt(X, Double);
  Value *Magnitude = B.CreateUnaryIntrinsic(Intrinsic::fabs, X);
  Value *High =
      B.CreateFPToUI(B.CreateFMul(Magnitude, ConstantFP::get(Double, 0x1p-64)),
                     B.getInt64Ty());
  Value *Rest =
      B.CreateFSub(Magnitude, B.CreateFMul(B.CreateUIToFP(High, Double),
                                           ConstantFP::get(Double, 0x1p64)));
  Value *Low = B.CreateZExt(B.CreateFPToUI(Rest, B.getInt64Ty()), Ty);
  Value *Result = B.CreateOr(B.CreateShl(B.CreateZExt(High, Ty), 64), Low);
  if (!IsSigned)
    return Result;
  Value *Negative = B.CreateFCmpOLT(X, ConstantFP::getZero(Double));
  return B.CreateSelect(Negative, B.CreateNeg(Result), Result);
}

static Value *expandSaturating(IRBuilderBase &B, Value *X, Type *Ty,
                               bool IsSigned) {
  unsigned Width = Ty->getIntegerBitWidth();
  X = B.CreateFPExt(X, B.getDoubleTy());
  double Limit = std::ldexp(1.0, Width - IsSigned);
  Value *TooLow =
      B.CreateFCmpOLE(X, ConstantFP::get(X->getType(), IsSigned ? -Limit : 0));
  Value *TooHigh = B.CreateFCmpOGE(X, ConstantFP::get(X->getType(), Limit));
  Value *Result = expandFloatToInt(B, X, Ty, IsSigned);
  Result = B.CreateSelect(
      TooLow,
      B.getInt(IsSigned ? APInt::getSignedMinValue(Width) : APInt(Width, 0)),
      Result);
  Result = B.CreateSelect(TooHigh,
                          B.getInt(IsSigned ? APInt::getSignedMaxValue(Width)
                                            : APInt::getMaxValue(Width)),
                          Result);
  Value *IsNaN = B.CreateFCmpUNO(X, X);
  return B.CreateSelect(IsNaN, Constant::getNullValue(Ty), Result);
}

/// Long division of the significands, 11 bits at a time. Back ends compute
/// x - trunc(x / y) * y, which is inexact. Here no step rounds: double holds
/// every narrower type, and the remainder fits the type of the operands.
static Value *expandRemainder(IRBuilderBase &B, Value *X, Value *Y) {
  constexpr uint64_t FractionBits = 52;
  constexpr uint64_t SpareBits = 63 - FractionBits;
  Type *Ty = X->getType();
  Type *Double = B.getDoubleTy();
  Type *Word = B.getInt64Ty();
  Value *One = B.getInt64(1);
  auto Widen = [&](Value *V) {
    return B.CreateFPExt(B.CreateFPExt(V, getWorkingType(Ty)), Double);
  };
  // A magnitude is Significand * 2^(Exponent - 1075).
  auto Split = [&](Value *Magnitude) {
    Value *Bits = B.CreateBitCast(Magnitude, Word);
    Value *Exponent = B.CreateBinaryIntrinsic(
        Intrinsic::umax, B.CreateLShr(Bits, FractionBits), One);
    Value *Excess = B.CreateShl(B.CreateSub(Exponent, One), FractionBits);
    return std::pair(B.CreateSub(Bits, Excess), Exponent);
  };
  Value *WideX = Widen(X);
  Value *AbsX = B.CreateUnaryIntrinsic(Intrinsic::fabs, WideX);
  Value *AbsY = B.CreateUnaryIntrinsic(Intrinsic::fabs, Widen(Y));
  auto [Dividend, ExponentX] = Split(AbsX);
  auto [Divisor, ExponentY] = Split(AbsY);
  Divisor = B.CreateBinaryIntrinsic(Intrinsic::umax, Divisor, One);
  Value *Distance =
      B.CreateBinaryIntrinsic(Intrinsic::usub_sat, ExponentX, ExponentY);

  Instruction *Rest = &*B.GetInsertPoint();
  BasicBlock *Before = Rest->getParent();
  BasicBlock *Loop = SplitBlock(Before, Rest->getIterator());
  BasicBlock *After = SplitBlock(Loop, Rest->getIterator());
  Loop->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Partial = B.CreatePHI(Word, 2);
  PHINode *Left = B.CreatePHI(Word, 2);
  Value *Step =
      B.CreateBinaryIntrinsic(Intrinsic::umin, Left, B.getInt64(SpareBits));
  Value *Remainder = B.CreateURem(B.CreateShl(Partial, Step), Divisor);
  Value *StillLeft = B.CreateSub(Left, Step);
  Partial->addIncoming(Dividend, Before);
  Partial->addIncoming(Remainder, Loop);
  Left->addIncoming(Distance, Before);
  Left->addIncoming(StillLeft, Loop);
  B.CreateCondBr(B.CreateIsNull(StillLeft), After, Loop);

  B.SetInsertPoint(Rest);
  Value *Fraction = B.CreateFMul(B.CreateUIToFP(Remainder, Double),
                                 ConstantFP::get(Double, 0x1p-52));
  Value *Scale = B.CreateBitCast(B.CreateShl(ExponentY, FractionBits), Double);
  Value *Result = B.CreateFMul(Fraction, Scale);
  Result = B.CreateSelect(B.CreateFCmpOLT(AbsX, AbsY), AbsX, Result);
  Result = B.CreateBinaryIntrinsic(Intrinsic::copysign, Result, WideX);
  Value *IsFinite = B.CreateFCmpOLT(AbsX, ConstantFP::getInfinity(Double));
  Value *CanDivide = B.CreateFCmpOGT(AbsY, ConstantFP::getZero(Double));
  Result = B.CreateSelect(B.CreateAnd(IsFinite, CanDivide), Result,
                          ConstantFP::getNaN(Double));
  return B.CreateFPTrunc(B.CreateFPTrunc(Result, getWorkingType(Ty)), Ty);
}

static Intrinsic::ID getIntrinsicID(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// For a conversion between integers and floating point, the integer's width.
static unsigned getConvertedWidth(const Instruction &I) {
  if (isa<SIToFPInst, UIToFPInst>(I))
    return I.getOperand(0)->getType()->getScalarSizeInBits();
  if (isa<FPToSIInst, FPToUIInst>(I) ||
      is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat},
                   getIntrinsicID(I)))
    return I.getType()->getScalarSizeInBits();
  return 0;
}

/// A type that \p I computes with and that no GPU has, if there is one.
static Type *findForeignType(const Instruction &I) {
  if (!isa<UnaryOperator, BinaryOperator, CmpInst, CastInst, IntrinsicInst>(I))
    return nullptr;
  auto IsForeign = [](Type *Ty) {
    return isa<ScalableVectorType>(Ty) ||
           (Ty->isFPOrFPVectorTy() && Ty->getScalarSizeInBits() > 64);
  };
  if (IsForeign(I.getType()))
    return I.getType();
  for (const Value *V : I.operands())
    if (IsForeign(V->getType()))
      return V->getType();
  return nullptr;
}

void julia::legalizeArithmetic(const DeviceModule &DM, Instruction &I) {
  if (findForeignType(I))
    return;
  Type *Ty = I.getType()->getScalarType();
  Intrinsic::ID ID = getIntrinsicID(I);

  if (unsigned Width = getConvertedWidth(I); Width > 64 && Width <= 128) {
    bool IsSigned =
        isa<SIToFPInst, FPToSIInst>(I) || ID == Intrinsic::fptosi_sat;
    auto *Expand = Ty->isFloatingPointTy() ? expandIntToFloat
                   : isa<CastInst>(I)      ? expandFloatToInt
                                           : expandSaturating;
    return expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      return Expand(B, Ops[0], Ty, IsSigned);
    });
  }
  if (isa<CastInst>(I) && getConvertedWidth(I) == 1)
    return expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      if (Ty->isIntegerTy())
        return B.CreateFCmpOGE(B.CreateUnaryIntrinsic(Intrinsic::fabs, Ops[0]),
                               ConstantFP::get(Ops[0]->getType(), 1));
      return B.CreateSelect(Ops[0],
                            ConstantFP::get(Ty, isa<SIToFPInst>(I) ? -1 : 1),
                            ConstantFP::getZero(Ty));
    });
  if (I.getOpcode() == Instruction::FRem && !DM.Target.selectsMath("fmod", I))
    return expandLanes(I, [](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      return expandRemainder(B, Ops[0], Ops[1]);
    });

  switch (ID) {
  case Intrinsic::powi:
    return expandLanes(I, [](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      return expandPowI(B, Ops[0], Ops[1]);
    });
  case Intrinsic::ldexp:
    if (I.getOperand(1)->getType()->getScalarSizeInBits() == 32)
      return;
    return expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      // Beyond this exponent, every result is zero or infinite.
      constexpr int Limit = 4096;
      Value *N = B.CreateSExt(
          Ops[1],
          B.getIntNTy(std::max(64U, Ops[1]->getType()->getIntegerBitWidth())));
      N = B.CreateBinaryIntrinsic(Intrinsic::smin, N,
                                  ConstantInt::getSigned(N->getType(), Limit));
      N = B.CreateBinaryIntrinsic(Intrinsic::smax, N,
                                  ConstantInt::getSigned(N->getType(), -Limit));
      return B.CreateIntrinsic(ID, {Ty, B.getInt32Ty()},
                               {Ops[0], B.CreateTrunc(N, B.getInt32Ty())});
    });
  case Intrinsic::canonicalize:
    return expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      return B.CreateFMul(Ops[0], ConstantFP::get(Ty, 1));
    });
  case Intrinsic::lround:
  case Intrinsic::llround:
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
      bool ToEven = ID == Intrinsic::lrint || ID == Intrinsic::llrint;
      Value *Rounded = B.CreateUnaryIntrinsic(
          ToEven ? Intrinsic::rint : Intrinsic::round,
          B.CreateFPExt(Ops[0], getWorkingType(Ops[0]->getType())));
      // Out of range, the result is unspecified but not poison.
      return B.CreateFreeze(B.CreateFPToSI(Rounded, Ty));
    });
  default:
    return;
  }
}

/// The C function that the intrinsic \p I stands for, if it is transcendental.
/// These go by name, because LLVM 19 does not have all of them.
static StringRef getTranscendental(const Instruction &I) {
  static constexpr StringLiteral Names[] = {
      "acos", "asin",  "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2",
      "log",  "log10", "log2", "pow",   "sin", "sinh", "tan", "tanh"};
  Intrinsic::ID ID = getIntrinsicID(I);
  if (ID == Intrinsic::not_intrinsic)
    return "";
  StringRef Name = Intrinsic::getBaseName(ID).split('.').second;
  return is_contained(Names, Name) ? Name : "";
}

std::optional<std::string> julia::getLibraryFunction(const DeviceModule &DM,
                                                     const Instruction &I) {
  StringRef Name =
      I.getOpcode() == Instruction::FRem ? "fmod" : getTranscendental(I);
  if (Name.empty() || DM.Target.getMathLibrary().empty() || findForeignType(I))
    return std::nullopt;
  return DM.Target.getMathFunction(Name,
                                   I.getType()->getScalarType()->isDoubleTy());
}

void julia::callLibraryFunction(DeviceModule &DM, Instruction &I) {
  std::string Name = *getLibraryFunction(DM, I);
  Type *Ty = I.getType()->getScalarType();
  Type *Working = getWorkingType(Ty);
  expandLanes(I, [&](IRBuilderBase &B, ArrayRef<Value *> Ops) {
    SmallVector<Value *> Args;
    for (Value *V : Ops)
      Args.push_back(B.CreateFPExt(V, Working));
    SmallVector<Type *> Params(Args.size(), Working);
    FunctionCallee Callee = DM.M.getOrInsertFunction(
        Name, FunctionType::get(Working, Params, /*isVarArg=*/false));
    return B.CreateFPTrunc(B.CreateCall(Callee, Args), Ty);
  });
}

std::optional<Finding> julia::checkArithmetic(const DeviceModule &DM,
                                              const Instruction &I) {
  if (Type *Ty = findForeignType(I)) {
    std::string Name;
    raw_string_ostream(Name) << *Ty;
    return refuse("arithmetic on " + Name + " is not supported",
                  "use Float16, Float32 or Float64");
  }
  if (unsigned Width = getConvertedWidth(I); Width > 128)
    return refuse("a conversion between floating point and i" + Twine(Width) +
                      " is not supported",
                  "convert through Int128");

  Intrinsic::ID ID = getIntrinsicID(I);
  if (ID == Intrinsic::not_intrinsic)
    return std::nullopt;
  StringRef Callee = cast<CallInst>(I).getCalledOperand()->getName();
  if (StringRef Name = getTranscendental(I); !Name.empty()) {
    if (DM.Target.selectsMath(Name, I))
      return std::nullopt;
    std::optional<std::string> Function = getLibraryFunction(DM, I);
    return refuse(DM.Target.Name + " has no code for " + Callee,
                  Function
                      ? "link " + DM.Target.getMathLibrary() + ", which has " +
                            *Function + ", with -julia-link=FILE.bc"
                      : Twine());
  }
  if (is_contained({"llvm.modf", "llvm.sincos", "llvm.sincospi"},
                   Intrinsic::getBaseName(ID)))
    return refuse(DM.Target.Name + " has no code for " + Callee,
                  "compute its two results separately");
  return std::nullopt;
}
