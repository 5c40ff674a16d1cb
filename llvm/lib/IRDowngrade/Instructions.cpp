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
  unsigned Bits = Ty->getScalarSizeInBits();
  // A subtraction need not flip the sign of a NaN.
  if (I.hasNoNaNs() && Bits != 16)
    return B.CreateFSubFMF(ConstantFP::getNegativeZero(Ty), I.getOperand(0),
                           &I);
  APInt Sign = APInt::getSignMask(Bits);
  if (Ty->getScalarType()->isPPC_FP128Ty())
    Sign.setBit(63);
  return B.CreateBitCast(B.CreateXor(getBits(B, I.getOperand(0)), Sign), Ty);
}

/// The position of element \p Lane in the integer that has the bits of \p Ty.
static unsigned getLaneShift(const Downgrade &D, const FixedVectorType *Ty,
                             unsigned Lane) {
  if (D.M.getDataLayout().isBigEndian())
    Lane = Ty->getNumElements() - 1 - Lane;
  return Lane * Ty->getScalarSizeInBits();
}

static Value *packVector(const Downgrade &D, IRBuilderBase &B, Value *V,
                         Type *IntTy) {
  auto *Ty = cast<FixedVectorType>(V->getType());
  Value *Result = Constant::getNullValue(IntTy);
  for (unsigned Lane : seq(Ty->getNumElements())) {
    Value *Element = B.CreateExtractElement(V, B.getInt32(Lane));
    // Folding poison would spread it to the other elements.
    if (isa<UndefValue>(Element))
      continue;
    Element = B.CreateZExt(Element, IntTy);
    Result =
        B.CreateOr(B.CreateShl(Element, getLaneShift(D, Ty, Lane)), Result);
  }
  return Result;
}

static Value *unpackVector(const Downgrade &D, IRBuilderBase &B, Value *Bits,
                           FixedVectorType *Ty) {
  Value *Result = PoisonValue::get(Ty);
  for (unsigned Lane : seq(Ty->getNumElements())) {
    Value *Element = B.CreateTrunc(
        B.CreateLShr(Bits, getLaneShift(D, Ty, Lane)), Ty->getElementType());
    Result = B.CreateInsertElement(Result, Element, B.getInt32(Lane));
  }
  return Result;
}

/// Old back ends look for the elements of a packed vector at the wrong places
/// in memory, so it is accessed as an integer.
static Value *expandPackedAccess(Downgrade &D, IRBuilderBase &B,
                                 Instruction &I) {
  Type *Ty = getLoadStoreType(&I);
  if (!isPackedVector(Ty)) {
    if (containsPackedVector(Ty))
      D.refuse(*Ty, "an access of ");
    return nullptr;
  }
  Type *IntTy = B.getIntNTy(D.M.getDataLayout().getTypeStoreSizeInBits(Ty));
  Value *Address = getLoadStorePointerOperand(&I);
  Align Alignment = getLoadStoreAlignment(&I);
  if (isa<StoreInst>(I))
    return B.CreateAlignedStore(packVector(D, B, I.getOperand(0), IntTy),
                                Address, Alignment, I.isVolatile());
  return unpackVector(
      D, B, B.CreateAlignedLoad(IntTy, Address, Alignment, I.isVolatile()),
      cast<FixedVectorType>(Ty));
}

/// An old optimizer would fold the cast into a load or a store.
static Value *expandPackedCast(Downgrade &D, IRBuilderBase &B, Instruction &I) {
  Value *V = I.getOperand(0);
  Type *Ty = I.getType();
  // Elsewhere such a store is right, and the cast is often one instruction.
  bool Packs = D.isPTX() && isPackedVector(V->getType());
  if (!Packs && !isPackedVector(Ty))
    return nullptr;
  Type *IntTy = B.getIntNTy(Ty->getPrimitiveSizeInBits());
  if (Packs)
    return B.CreateBitCast(packVector(D, B, V, IntTy), Ty);
  return unpackVector(D, B, B.CreateBitCast(V, IntTy),
                      cast<FixedVectorType>(Ty));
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
  // The old compilers' own code for NVPTX is inexact or has the wrong sign.
  case Instruction::FRem:
    return D.isPTX() ? callMathLibrary(D, B, I, "fmod") : nullptr;
  case Instruction::Load:
  case Instruction::Store:
    return expandPackedAccess(D, B, I);
  case Instruction::BitCast:
    return expandPackedCast(D, B, I);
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
