//===- DemoteFloat16.cpp - Compute 16-bit floats in float -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A back end without 16-bit arithmetic computes in float, and may skip the
/// rounding between two operations. Julia promises the result of rounding after
/// each one, so this pass spells the rounding out.
///
//===----------------------------------------------------------------------===//

#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Arithmetic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

static bool hasNativeHalf(const Function &F, const PassOptions &Opts) {
  StringRef Features;
  if (Attribute Own = F.getFnAttribute("target-features"); Own.isValid())
    Features = Own.getValueAsString();
  else if (Opts.JITFeatures && Opts.TargetFeatures)
    Features = *Opts.TargetFeatures;

  Triple Target = getTriple(*F.getParent());
  if (Target.isAArch64())
    return Features.contains("+fp16fml") || Features.contains("+fullfp16");
  return Target.getArch() == Triple::x86_64 && Features.contains("+avx512fp16");
}

static bool keepsHalf(const Function &F, const Dialect &D,
                      const PassOptions &Opts) {
  Attribute Claim = F.getFnAttribute(attr::HasFP16);
  bool KeptByDefault = Claim.isValid() ? Claim.getValueAsString() == "true"
                                       : !getTriple(*F.getParent()).isPPC();
  bool KeptIfNative = Claim.isValid() || hasNativeHalf(F, Opts);
  if (KeptByDefault == KeptIfNative)
    return KeptByDefault;
  return D.has(Feature::Float16NativeByDefault) ? KeptByDefault : KeptIfNative;
}

static bool keepsBFloat(const Function &F, const Dialect &D) {
  Attribute Claim = F.getFnAttribute(attr::HasBF16);
  if (!Claim.isValid())
    return D.has(Feature::Float16NativeByDefault) ||
           !D.has(Feature::BFloatDemotion);
  return Claim.getValueAsString() == "true" ||
         !D.has(Feature::Float16NativeByDefault);
}

static bool isArithmetic(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::FNeg:
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::FRem:
  case Instruction::FCmp:
    return true;
  default:
    return false;
  }
}

static void demote(Instruction &I) {
  IRBuilder<> B(&I);
  Type *WideTy = I.getOperand(0)->getType()->getWithNewType(B.getFloatTy());
  SmallVector<Value *, 2> Operands;
  for (Value *Operand : I.operands())
    Operands.push_back(B.CreateFPExt(Operand, WideTy));

  auto *Compare = dyn_cast<FCmpInst>(&I);
  Value *Result =
      Compare ? B.CreateFCmp(Compare->getPredicate(), Operands[0], Operands[1])
              : B.CreateNAryOp(I.getOpcode(), Operands);
  if (auto *Wide = dyn_cast<Instruction>(Result)) {
    Wide->copyMetadata(I);
    Wide->copyFastMathFlags(&I);
  }
  if (!Compare)
    Result = B.CreateFPTrunc(Result, I.getType());

  if (isa<Instruction>(Result))
    Result->takeName(&I);
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

PreservedAnalyses DemoteFloat16Pass::run(Function &F,
                                         FunctionAnalysisManager &) {
  // Settles "auto" on first need, since that may take the version.
  FloatPolicy Half = Opts.FP16, BFloat = Opts.BF16;
  auto IsDemoted = [&](const Type *Ty) {
    FloatPolicy &Policy = Ty->isHalfTy() ? Half : BFloat;
    if (Policy == FloatPolicy::Auto) {
      const Dialect *D = getDialect(*F.getParent());
      bool Keep =
          !D || (Ty->isHalfTy() ? keepsHalf(F, *D, Opts) : keepsBFloat(F, *D));
      Policy = Keep ? FloatPolicy::Keep : FloatPolicy::Demote;
    }
    return Policy == FloatPolicy::Demote;
  };

  bool Changed = false;
  for (BasicBlock &BB : F) {
    for (Instruction &I : make_early_inc_range(BB)) {
      if (!isArithmetic(I))
        continue;
      Type *Ty = I.getOperand(0)->getType()->getScalarType();
      if (!Ty->is16bitFPTy() || I.isFast() || !IsDemoted(Ty))
        continue;
      demote(I);
      Changed = true;
    }
  }
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                 : PreservedAnalyses::all();
}
