//===- Instructions.cpp - Legalizing instructions -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each rewrite takes one step: from a vector to scalars, from a narrow type to
/// a wider one, from an intrinsic to simpler ones. Its output is legalized in
/// the next round. No step leads back, so the rounds end.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;
using namespace llvm::downgrade;

Value *downgrade::rewriteCopy(IRBuilderBase &B, Instruction &I,
                              function_ref<void(Instruction *)> Utility) {
  Instruction *Copy = B.Insert(I.clone());
  // This user sees what replaces the copy.
  Instruction *Witness = B.Insert(new FreezeInst(Copy));
  Utility(Copy);
  Value *Result = Witness->getOperand(0);
  Witness->eraseFromParent();
  return Result;
}

/// Dropping a freeze would let the reader see undef again, and give each use a
/// different value. So a value that may be undefined takes a detour that the
/// optimizer cannot follow.
static Value *expandFreeze(Downgrade &D, IRBuilderBase &B, Instruction &I) {
  Value *V = I.getOperand(0);
  Type *Ty = V->getType();
  if (isa<UndefValue>(V))
    return Constant::getNullValue(Ty);
  if (isGuaranteedNotToBeUndefOrPoison(V))
    return V;
  if (Ty->isVectorTy())
    return scalarize(B, I);
  if (Ty->isAggregateType()) {
    Value *Result = Constant::getNullValue(Ty);
    for (unsigned N = 0; ExtractValueInst::getIndexedType(Ty, N); ++N)
      Result = B.CreateInsertValue(
          Result, B.CreateFreeze(B.CreateExtractValue(V, N)), N);
    return Result;
  }

  unsigned Bits = D.M.getDataLayout().getTypeSizeInBits(Ty);
  if (D.isPTX() && (Bits <= 64 || Ty->isIntegerTy()))
    return freezeInRegisters(B, V, Bits);
  // A load of an odd width would assume that the other bits are zero.
  Type *Stored = Ty->isIntegerTy() ? B.getIntNTy(alignTo(Bits, 8)) : Ty;
  AllocaInst *Slot = createSlot(B, Stored);
  B.CreateStore(B.CreateZExt(V, Stored), Slot, /*isVolatile=*/true);
  return B.CreateTrunc(B.CreateLoad(Stored, Slot, /*isVolatile=*/true), Ty);
}

static Value *expandFNeg(IRBuilderBase &B, Instruction &I) {
  Type *Ty = I.getType();
  // Back ends flip the sign for this subtraction, unless they promote it first.
  if (Ty->getScalarSizeInBits() != 16)
    return B.CreateFSubFMF(ConstantFP::getNegativeZero(Ty), I.getOperand(0),
                           &I);
  return B.CreateBitCast(B.CreateXor(getBits(B, I.getOperand(0)), 0x8000), Ty);
}

/// The widest integers that the reader's back ends divide and convert.
static unsigned getMaxLibcallBits(const Downgrade &D) {
  bool HasNoRuntime = D.isPTX() || D.TT.isAMDGPU() || D.TT.isArch32Bit();
  return HasNoRuntime && D.Target != DowngradeTarget::NVVM ? 64 : 128;
}

static Value *rewrite(Downgrade &D, IRBuilderBase &B, Instruction &I) {
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return legalizeIntrinsic(D, B, *Intrinsic);
  if (I.isAtomic())
    return legalizeAtomic(D, B, I);
  if (Value *V = legalizeSmallFloat(D, B, I))
    return V;
  if (Value *V = D.isLibNVVM() ? legalizeForLibNVVM(D, B, I) : nullptr)
    return V;

  switch (I.getOpcode()) {
  case Instruction::FNeg:
    return expandFNeg(B, I);
  case Instruction::Freeze:
    return expandFreeze(D, B, I);
  // The pointers in a vector are all i8*.
  case Instruction::GetElementPtr:
    return I.getType()->isVectorTy() ? scalarize(B, I) : nullptr;
  case Instruction::ExtractElement:
  case Instruction::InsertElement: {
    // The index used to be an i32.
    Use &Index = I.getOperandUse(I.getNumOperands() - 1);
    if (D.is32())
      Index = B.CreateZExtOrTrunc(Index, B.getInt32Ty());
    return nullptr;
  }
  case Instruction::SDiv:
  case Instruction::SRem:
  case Instruction::UDiv:
  case Instruction::URem:
    if (I.getType()->getScalarSizeInBits() <= getMaxLibcallBits(D))
      return nullptr;
    if (I.getType()->isVectorTy())
      return scalarize(B, I);
    return rewriteCopy(B, I, [](Instruction *Copy) {
      if (is_contained({Instruction::SDiv, Instruction::UDiv},
                       Copy->getOpcode()))
        expandDivision(cast<BinaryOperator>(Copy));
      else
        expandRemainder(cast<BinaryOperator>(Copy));
    });
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    for (Type *Ty : {I.getType(), I.getOperand(0)->getType()})
      if (Ty->isIntOrIntVectorTy() &&
          Ty->getScalarSizeInBits() > getMaxLibcallBits(D))
        D.refuse(*Ty, "'" + Twine(I.getOpcodeName()) + "' with ");
    return nullptr;
  default:
    return nullptr;
  }
}

/// Turns the constant address space casts in functions into instructions.
static void expandConstantCasts(Module &M) {
  SetVector<Constant *> Found;
  auto Search = [&](User &U) {
    for (Value *Op : U.operands())
      if (isa<ConstantExpr, ConstantAggregate>(Op))
        Found.insert(cast<Constant>(Op));
  };
  for (Function &F : M)
    for_each(instructions(F), Search);
  for (size_t N = 0; N != Found.size(); ++N)
    Search(*Found[N]);
  SmallVector<Constant *> Casts(
      make_filter_range(Found, IsaPred<AddrSpaceCastOperator>));
  convertUsersOfConstantsToInstructions(Casts, /*RestrictToFunc=*/nullptr,
                                        /*RemoveDeadConstants=*/false,
                                        /*IncludeSelf=*/true);
  // That makes one copy for each edge, even of edges from the same block.
  for (Function &F : M)
    for (BasicBlock &BB : F)
      for (PHINode &Phi : BB.phis())
        for (Use &Op : Phi.incoming_values())
          Op = Phi.getIncomingValueForBlock(Phi.getIncomingBlock(Op));
}

/// Without its declaration, a scope would hold across the iterations of a loop.
static void dropDeclaredScopes(Function &F) {
  if (none_of(instructions(F), IsaPred<NoAliasScopeDeclInst>))
    return;
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
  }
}

static bool runRound(Downgrade &D, Function &F) {
  bool Changed = false;
  // Backwards, so that splitting a block moves each instruction only once.
  SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
  for (Instruction *I : reverse(All)) {
    D.setPlace(I);
    IRBuilder<> B(I);
    Value *V = rewrite(D, B, *I);
    Changed |= V != nullptr;
    if (!V || V == I)
      continue;
    if (!I->getType()->isVoidTy()) {
      if (isa<Instruction>(V) && !V->hasName())
        V->takeName(I);
      I->replaceAllUsesWith(V);
    }
    I->eraseFromParent();
  }
  return Changed;
}

void downgrade::legalizeInstructions(Downgrade &D) {
  if (D.is32() && D.isPTX())
    expandConstantCasts(D.M);
  for (Function &F : D.M) {
    if (F.empty())
      continue;
    // In unreachable code, an instruction may be its own replacement.
    EliminateUnreachableBlocks(F);
    dropDeclaredScopes(F);
    while (runRound(D, F)) {
    }
  }
}
