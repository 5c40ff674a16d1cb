//===- NVPTXJuliaFastMath.cpp - Approximate Float64 division and roots ----===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// NVPTX selects the exact instructions, which ptxas turns into calls, whatever
/// the flags allow: always for double, and in LLVM 19 for float too.
///
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// The steps below make a NaN of an infinity.
static bool mayApproximate(const Value *V) {
  const auto *Op = dyn_cast<FPMathOperator>(V);
  return Op && V->getType()->isDoubleTy() && Op->hasApproxFunc() &&
         Op->hasNoInfs();
}

static Value *call(IRBuilderBase &B, Intrinsic::ID ID, Value *X) {
  return B.CreateCall(declareIntrinsic(*B.GetInsertBlock()->getModule(), ID),
                      X);
}

/// The instruction gives some 20 bits, and each of Newton's steps doubles them.
static Value *createReciprocal(IRBuilderBase &B, Value *X) {
  auto Fuse = [&](Value *Left, Value *Right, Value *Addend) {
    return B.CreateIntrinsic(Intrinsic::fma, X->getType(),
                             {Left, Right, Addend});
  };
  Value *Guess = call(B, Intrinsic::nvvm_rcp_approx_ftz_d, X);
  Value *Negated = B.CreateFNeg(X);
  for (unsigned Step = 0; Step != 2; ++Step)
    Guess = Fuse(Fuse(Negated, Guess, ConstantFP::get(X->getType(), 1)), Guess,
                 Guess);
  return Guess;
}

static Value *approximateFloat(Instruction &I) {
  if (!isa<FPMathOperator>(I) || !I.hasApproxFunc())
    return nullptr;
  const bool Flushes =
      I.getFunction()->getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
  IRBuilder<> B(&I);
  if (match(&I, m_Sqrt(m_Value())))
    return call(B,
                Flushes ? Intrinsic::nvvm_sqrt_approx_ftz_f
                        : Intrinsic::nvvm_sqrt_approx_f,
                I.getOperand(0));
  if (I.getOpcode() != Instruction::FDiv)
    return nullptr;
  return B.CreateCall(
      declareIntrinsic(*I.getModule(), Flushes
                                           ? Intrinsic::nvvm_div_approx_ftz_f
                                           : Intrinsic::nvvm_div_approx_f),
      {I.getOperand(0), I.getOperand(1)});
}

Value *julia::approximateForPTX(Instruction &I) {
  if (LLVM_VERSION_MAJOR < 22 && I.getType()->isFloatTy())
    return approximateFloat(I);
  Value *Dividend = nullptr;
  Value *X = nullptr;
  if (!mayApproximate(&I))
    return nullptr;
  IRBuilder<> B(&I);
  if (match(&I, m_Sqrt(m_Value(X)))) {
    Value *Root = B.CreateFMul(X, call(B, Intrinsic::nvvm_rsqrt_approx_d, X));
    return B.CreateSelect(B.CreateFCmpOEQ(X, ConstantFP::getZero(X->getType())),
                          X, Root);
  }
  if (!match(&I, m_FDiv(m_Value(Dividend), m_Value(X))))
    return nullptr;
  Value *Square = nullptr;
  Value *Inverse = mayApproximate(X) && match(X, m_Sqrt(m_Value(Square)))
                       ? call(B, Intrinsic::nvvm_rsqrt_approx_d, Square)
                       : createReciprocal(B, X);
  return match(Dividend, m_FPOne()) ? Inverse : B.CreateFMul(Dividend, Inverse);
}
