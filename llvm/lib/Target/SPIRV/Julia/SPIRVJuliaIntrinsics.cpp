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
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ExpandIntrinsics.h"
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
  const bool HasType =
      !isIllegalInteger(I.getType()) && !I.getType()->isIntOrIntVectorTy(1);
  switch (Intrinsic::ID ID = I.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return I.getArgOperand(0);
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return reverseGroups(B, I.getArgOperand(0), ID == Intrinsic::bswap ? 8 : 1);
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
    return HasType ? nullptr : resizeBitIntrinsic(B, I);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return HasType || I.getType()->getScalarSizeInBits() > 64
               ? nullptr
               : convertAndClamp(B, I);
  default:
    // OpenCL has functions for these.
    if (HasType &&
        (isa<MinMaxIntrinsic, SaturatingInst>(I) || ID == Intrinsic::abs))
      return nullptr;
    return expandIntegerArithmetic(B, I);
  }
}

static Value *expandValue(IRBuilderBase &B, IntrinsicInst &I) {
  StringRef Name = getName(I.getIntrinsicID());
  SmallVector<Value *> Args(I.args());
  if (Name.starts_with("minimum") || Name.starts_with("maximum"))
    return expandFPMinMax(B, Args[0], Args[1], Name.starts_with("min"),
                          /*PropagatesNaN=*/!Name.ends_with("num"));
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
  // The back end would bitcast the bools to an integer.
  if (Name.starts_with("vector.reduce.") && I.getType()->isIntegerTy(1))
    return B.CreateIsNotNull(B.CreateAnd(
        B.CreateUnaryIntrinsic(
            I.getIntrinsicID(),
            B.CreateSExt(Args[0], Args[0]->getType()->getWithNewBitWidth(8))),
        1));
  return expandInteger(B, I);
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

/// Returns whether \p Call has been replaced.
static bool expand(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  // SPIR-V forbids a copy of no bytes.
  auto *Copy = dyn_cast<MemCpyInst>(&Call);
  if (isHint(Call.getIntrinsicID()) ||
      (Copy &&
       PatternMatch::match(Copy->getLength(), PatternMatch::m_Zero()))) {
    Call.eraseFromParent();
  } else if (auto *Move = dyn_cast<MemMoveInst>(&Call)) {
    expandMove(*Move);
  } else if (auto *Set = dyn_cast<MemSetInst>(&Call)) {
    expandMemSetAsLoop(Set);
    Set->eraseFromParent();
  } else if (Value *New = expandValue(B, Call)) {
    replaceInstruction(Call, New);
  } else {
    return false;
  }
  return true;
}

void spirv::expandIntrinsics(Function &F) {
  // A count of bits may be padded, and then halved several times.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      if (auto *Call = dyn_cast<IntrinsicInst>(I);
          Call && Call->getIntrinsicID())
        Changed |= expand(*Call);
}
