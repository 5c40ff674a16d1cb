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
/// InstCombine also makes such conversions, of Float16(Float32(x << 20)) for
/// one, and folds them in the same run. It cannot if the half is hidden from
/// its extension by a fence.
///
//===----------------------------------------------------------------------===//

#include "HalfConversions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::julia;

static bool isHalf(const Value *V) {
  return V->getType()->getScalarType()->isHalfTy();
}

static bool convertsWideInteger(const Value *V) {
  return isa<SIToFPInst, UIToFPInst>(V) &&
         cast<CastInst>(V)->getSrcTy()->getScalarSizeInBits() > 16;
}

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

void julia::clampIfConversionToHalf(Instruction &I) {
  if (!isHalf(&I))
    return;
  if (convertsWideInteger(&I)) {
    clampOperand(I);
  } else if (isa<FPTruncInst>(I) && convertsWideInteger(I.getOperand(0))) {
    // Other users need the value as it is.
    Instruction *Own =
        IRBuilder<>(&I).Insert(cast<Instruction>(I.getOperand(0))->clone());
    clampOperand(*Own);
    I.setOperand(0, Own);
  }
}

/// The attribute that tells our fences from the program's.
static constexpr StringLiteral OwnFence = "julia.guard";

bool julia::hideIfExtendedHalf(Instruction &I) {
  if (!isa<FPExtInst>(I) || !isHalf(I.getOperand(0)) ||
      !isa<Instruction>(I.getOperand(0)))
    return false;
  Value *Half = I.getOperand(0);
  CallInst *Fence =
      IRBuilder<>(&I).CreateArithmeticFence(Half, Half->getType());
  Fence->addFnAttr(Attribute::get(I.getContext(), OwnFence));
  I.setOperand(0, Fence);
  return true;
}

/// Only zeros at its low end make a large integer look exact.
static bool mayLoseOverflow(const CastInst &Conversion) {
  return computeKnownBits(Conversion.getOperand(0), Conversion.getDataLayout())
             .countMinTrailingZeros() != 0;
}

void julia::revealHalves(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Fence = dyn_cast<IntrinsicInst>(&I);
    if (!Fence || !Fence->hasFnAttr(OwnFence))
      continue;
    Value *Half = Fence->getArgOperand(0);
    if (convertsWideInteger(Half) && mayLoseOverflow(*cast<CastInst>(Half)))
      clampOperand(*cast<Instruction>(Half));
    Fence->replaceAllUsesWith(Half);
    Fence->eraseFromParent();
  }
}
