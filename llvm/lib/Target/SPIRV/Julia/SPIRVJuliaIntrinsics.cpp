//===- SPIRVJuliaIntrinsics.cpp - Intrinsics for SPIR-V -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Expands the intrinsics that the back end cannot select, those of illegal
/// integers, and those that it gets wrong: it takes llvm.minimum for fmin, and
/// a negative product for an overflow.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::spirv;

/// These go by name, because LLVM 19 does not have all of them.
static StringRef getName(Intrinsic::ID ID) {
  return Intrinsic::getBaseName(ID).split('.').second;
}

/// Whether a call of \p ID only tells the optimizers something.
static bool isHint(Intrinsic::ID ID) {
  StringRef Name = getName(ID);
  return is_contained({"assume", "dbg", "debugtrap", "donothing", "lifetime",
                       "prefetch", "sideeffect"},
                      Name.split('.').first) ||
         ID == Intrinsic::experimental_noalias_scope_decl;
}

bool spirv::isKnownIntrinsic(Intrinsic::ID ID) {
  static constexpr StringLiteral Families[] = {
      "abs",     "acos",    "asin",     "atan",       "atan2",     "bitreverse",
      "bswap",   "ceil",    "copysign", "cos",        "cosh",      "ctlz",
      "ctpop",   "cttz",    "exp",      "exp10",      "exp2",      "expect",
      "fabs",    "floor",   "fma",      "fmuladd",    "fptosi",    "fptoui",
      "frexp",   "fshl",    "fshr",     "is",         "ldexp",     "log",
      "log10",   "log2",    "maximum",  "maximumnum", "maxnum",    "memcpy",
      "memmove", "memset",  "minimum",  "minimumnum", "minnum",    "nearbyint",
      "pow",     "ptrmask", "rint",     "round",      "roundeven", "sadd",
      "scmp",    "sin",     "sinh",     "smax",       "smin",      "sqrt",
      "sshl",    "ssub",    "tan",      "tanh",       "trap",      "trunc",
      "uadd",    "ucmp",    "umax",     "umin",       "ushl",      "usub"};
  StringRef Name = getName(ID);
  return isHint(ID) || is_contained(Families, Name.split('.').first) ||
         Name.ends_with(".with.overflow") || Name.starts_with("vector.reduce.");
}

/// The wrapped result of \p I, and whether it is not the true one.
static std::pair<Value *, Value *> computeOverflow(IRBuilderBase &B,
                                                   BinaryOpIntrinsic &I) {
  Value *X = I.getLHS();
  Value *Y = I.getRHS();
  Value *Result = B.CreateBinOp(I.getBinaryOp(), X, Y);
  if (I.getBinaryOp() == Instruction::Mul) {
    Type *Ty = X->getType()->getExtendedType();
    auto Widen = [&](Value *V) { return B.CreateIntCast(V, Ty, I.isSigned()); };
    Value *WideX = Widen(X);
    Value *Product = B.CreateMul(WideX, Widen(Y));
    return {Result, B.CreateICmpNE(Product, Widen(Result))};
  }
  bool IsAdd = I.getBinaryOp() == Instruction::Add;
  if (!I.isSigned())
    return {Result, IsAdd ? B.CreateICmpULT(Result, X) : B.CreateICmpULT(X, Y)};
  Value *Moved =
      IsAdd ? B.CreateICmpSLT(Result, X) : B.CreateICmpSGT(Result, X);
  return {Result, B.CreateXor(Moved, B.CreateIsNeg(Y))};
}

/// The limit of the type of \p X on the side of its sign.
static Value *getSignedLimit(IRBuilderBase &B, Value *X) {
  unsigned Width = X->getType()->getScalarSizeInBits();
  return B.CreateXor(B.CreateAShr(X, Width - 1),
                     APInt::getSignedMaxValue(Width));
}

static Value *expandBinaryOp(IRBuilderBase &B, BinaryOpIntrinsic &I) {
  auto [Result, Overflows] = computeOverflow(B, I);
  if (isa<WithOverflowInst>(I))
    return B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(I.getType()), Result, 0),
        Overflows, 1);
  Value *Limit = I.isSigned() ? getSignedLimit(B, I.getLHS())
                 : I.getBinaryOp() == Instruction::Add
                     ? Constant::getAllOnesValue(I.getType())
                     : Constant::getNullValue(I.getType());
  return B.CreateSelect(Overflows, Limit, Result);
}

/// Reverses the order of the groups of \p Bits bits in \p X.
static Value *reverseGroups(IRBuilderBase &B, Value *X, unsigned Bits) {
  unsigned Width = X->getType()->getScalarSizeInBits();
  Value *Result = Constant::getNullValue(X->getType());
  for (unsigned From = 0; From != Width; From += Bits) {
    Value *Group =
        B.CreateAnd(B.CreateLShr(X, From), APInt::getLowBitsSet(Width, Bits));
    Result = B.CreateOr(B.CreateShl(Group, Width - Bits - From), Result);
  }
  return Result;
}

static Value *expandFunnelShift(IRBuilderBase &B, IntrinsicInst &I) {
  const bool IsLeft = I.getIntrinsicID() == Intrinsic::fshl;
  unsigned Bits = I.getType()->getScalarSizeInBits();
  Constant *Width = ConstantInt::get(I.getType(), Bits);
  Value *Amount = isPowerOf2_32(Bits) ? B.CreateAnd(I.getOperand(2), Bits - 1)
                                      : B.CreateURem(I.getOperand(2), Width);
  Value *Rest = B.CreateSub(Width, Amount);
  Value *High = B.CreateShl(I.getOperand(0), IsLeft ? Amount : Rest);
  Value *Low = B.CreateLShr(I.getOperand(1), IsLeft ? Rest : Amount);
  Value *Both = B.CreateOr(High, Low);
  return B.CreateSelect(B.CreateIsNull(Amount), I.getOperand(!IsLeft), Both);
}

/// ctpop, ctlz or cttz, word by word.
static Value *countBits(IRBuilderBase &B, Intrinsic::ID ID, Value *X) {
  const int64_t Width = X->getType()->getIntegerBitWidth();
  const int64_t Last = (Width - 1) / 64 * 64;
  Value *Count = B.getInt64(ID == Intrinsic::ctpop ? 0 : Width);
  for (int64_t Step = 0; Step <= Last; Step += 64) {
    // The word that decides comes last.
    int64_t Start = ID == Intrinsic::cttz ? Last - Step : Step;
    Value *Word = B.CreateZExtOrTrunc(B.CreateLShr(X, Start), B.getInt64Ty());
    if (ID == Intrinsic::ctpop) {
      Count = B.CreateAdd(Count, B.CreateUnaryIntrinsic(ID, Word));
      continue;
    }
    Value *Zeros = B.CreateAdd(
        B.CreateBinaryIntrinsic(ID, Word, B.getTrue()),
        B.getInt64(ID == Intrinsic::cttz ? Start : Width - Start - 64));
    Count = B.CreateSelect(B.CreateIsNull(Word), Count, Zeros);
  }
  return B.CreateZExtOrTrunc(Count, X->getType());
}

/// llvm.fptosi.sat or llvm.fptoui.sat to fewer than 64 bits.
static Value *convertAndClamp(IRBuilderBase &B, IntrinsicInst &I) {
  Value *X = I.getOperand(0);
  unsigned Width = I.getType()->getScalarSizeInBits();
  Type *Ty = I.getType()->getWithNewBitWidth(64);
  Value *Wide = B.CreateIntrinsic(I.getIntrinsicID(), {Ty, X->getType()}, {X});
  auto Limit = [&](Intrinsic::ID ID, int64_t Bound) {
    Wide = B.CreateBinaryIntrinsic(ID, Wide, ConstantInt::getSigned(Ty, Bound));
  };
  if (I.getIntrinsicID() == Intrinsic::fptoui_sat) {
    Limit(Intrinsic::umin, maxUIntN(Width));
  } else {
    Limit(Intrinsic::smin, maxIntN(Width));
    Limit(Intrinsic::smax, minIntN(Width));
  }
  return B.CreateTrunc(Wide, I.getType());
}

/// Null if the back end takes \p I as it is.
static Value *expandInteger(IRBuilderBase &B, IntrinsicInst &I) {
  const Intrinsic::ID ID = I.getIntrinsicID();
  Value *X = I.getArgOperand(0);
  Value *Y = I.arg_size() > 1 ? I.getArgOperand(1) : nullptr;
  switch (ID) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return X;
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return reverseGroups(B, X, ID == Intrinsic::bswap ? 8 : 1);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return expandFunnelShift(B, I);
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat: {
    bool IsSigned = ID == Intrinsic::sshl_sat;
    Value *Result = B.CreateShl(X, Y);
    Value *Back = IsSigned ? B.CreateAShr(Result, Y) : B.CreateLShr(Result, Y);
    Value *Limit = IsSigned ? getSignedLimit(B, X)
                            : Constant::getAllOnesValue(I.getType());
    return B.CreateSelect(B.CreateICmpEQ(Back, X), Result, Limit);
  }
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    auto Less = ID == Intrinsic::scmp ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    Value *Above = B.CreateZExt(B.CreateICmp(Less, Y, X), I.getType());
    return B.CreateSub(Above,
                       B.CreateZExt(B.CreateICmp(Less, X, Y), I.getType()));
  }
  default:
    break;
  }

  if (!isa<WithOverflowInst>(I) && !isIllegalInteger(I.getType()) &&
      !I.getType()->isIntOrIntVectorTy(1))
    return nullptr;
  if (auto *Binary = dyn_cast<BinaryOpIntrinsic>(&I))
    return expandBinaryOp(B, *Binary);
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I))
    return B.CreateSelect(B.CreateICmp(Extreme->getPredicate(), X, Y), X, Y);
  switch (ID) {
  case Intrinsic::abs: {
    Value *Negated = B.CreateNeg(X);
    return B.CreateSelect(B.CreateIsNeg(X), Negated, X);
  }
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
    return I.getType()->isVectorTy() ? nullptr : countBits(B, ID, X);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return I.getType()->getScalarSizeInBits() < 64 ? convertAndClamp(B, I)
                                                   : nullptr;
  default:
    return nullptr;
  }
}

/// The minimum or maximum in which -0 is less than 0.
static Value *expandExtremum(IRBuilderBase &B, IntrinsicInst &I, bool IsMin,
                             bool KeepsNaN) {
  Value *X = I.getOperand(0);
  Value *Y = I.getOperand(1);
  Type *Bits = I.getType()->getWithNewType(
      B.getIntNTy(I.getType()->getScalarSizeInBits()));
  Value *Negative = B.CreateIsNeg(B.CreateBitCast(X, Bits));
  Value *Tied = B.CreateSelect(Negative, IsMin ? X : Y, IsMin ? Y : X);
  Value *Result = B.CreateBinaryIntrinsic(
      IsMin ? Intrinsic::minnum : Intrinsic::maxnum, X, Y);
  Result = B.CreateSelect(B.CreateFCmpOEQ(X, Y), Tied, Result);
  return KeepsNaN ? B.CreateSelect(B.CreateFCmpUNO(X, Y),
                                   ConstantFP::getNaN(I.getType()), Result)
                  : Result;
}

static Value *expandValue(IRBuilderBase &B, IntrinsicInst &I) {
  StringRef Name = getName(I.getIntrinsicID());
  SmallVector<Value *> Args(I.args());
  if (Name.starts_with("minimum") || Name.starts_with("maximum"))
    return expandExtremum(B, I, Name.starts_with("min"),
                          !Name.ends_with("num"));
  if (Name == "exp10" || Name == "ldexp")
    return callBuiltin(B, Name, I.getType(), Args);
  if (Name == "frexp") {
    Value *Slot = B.CreateAlloca(B.getInt32Ty());
    Value *Fraction = callBuiltin(B, Name, Args[0]->getType(), {Args[0], Slot},
                                  /*IsSigned=*/true, B.getInt32Ty());
    Value *Exponent = B.CreateSExtOrTrunc(B.CreateLoad(B.getInt32Ty(), Slot),
                                          I.getType()->getContainedType(1));
    return B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(I.getType()), Fraction, 0),
        Exponent, 1);
  }
  if (Name == "ptrmask")
    return B.CreateIntToPtr(
        B.CreateAnd(B.CreatePtrToInt(Args[0], Args[1]->getType()), Args[1]),
        I.getType());
  return Args.empty() ? nullptr : expandInteger(B, I);
}

/// Makes a loop of \p Move, which the back end may take for a memcpy.
static void expandMove(MemMoveInst &Move) {
  unsigned To = Move.getDestAddressSpace();
  unsigned From = Move.getSourceAddressSpace();
  IRBuilder<> B(&Move);
  Type *Common = B.getPtrTy(To == From ? To : GenericAddrSpace);
  if (From == ConstantAddrSpace) {
    B.CreateMemCpy(Move.getRawDest(), Move.getDestAlign(), Move.getRawSource(),
                   Move.getSourceAlign(), Move.getLength(), Move.isVolatile());
  } else {
    Value *Dest = B.CreateAddrSpaceCast(Move.getRawDest(), Common);
    auto *Same = cast<MemMoveInst>(B.CreateMemMove(
        Dest, Move.getDestAlign(),
        B.CreateAddrSpaceCast(Move.getRawSource(), Common),
        Move.getSourceAlign(), Move.getLength(), Move.isVolatile()));
    expandMemMoveAsLoop(Same, TargetTransformInfo(Move.getDataLayout()));
    Same->eraseFromParent();
  }
  Move.eraseFromParent();
}

void spirv::expandIntrinsics(Function &F) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    auto *Call = dyn_cast<IntrinsicInst>(I);
    if (!Call || !Call->getIntrinsicID())
      continue;
    IRBuilder<> B(Call);
    if (isHint(Call->getIntrinsicID())) {
      Call->eraseFromParent();
    } else if (auto *Move = dyn_cast<MemMoveInst>(Call)) {
      expandMove(*Move);
    } else if (auto *Set = dyn_cast<MemSetInst>(Call)) {
      expandMemSetAsLoop(Set);
      Set->eraseFromParent();
    } else if (Value *New = expandValue(B, *Call)) {
      replaceInstruction(*Call, New);
    }
  }
}
