//===- Copies.cpp - Wide accesses to memory -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copies.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::julia;

/// The back ends do well on less.
static constexpr uint64_t LargeSize = 128;
/// Up to this many pieces go through registers, with no loop.
static constexpr uint64_t MaxPieces = 16;

/// Whether \p Copy has to start at its end.
static Value *mustGoBackward(IRBuilderBase &B, const MemTransferInst &Copy,
                             const DeviceAddrSpaces &Spaces) {
  if (!isa<MemMoveInst>(Copy) ||
      Copy.getSourceAddressSpace() == Spaces.Constant)
    return B.getFalse();
  auto AsNumber = [&](Value *Address) {
    return B.CreatePtrToInt(
        B.CreateAddrSpaceCast(Address, B.getPtrTy(Spaces.Generic)),
        B.getInt64Ty());
  };
  Value *From = AsNumber(Copy.getRawSource());
  return B.CreateICmpULT(From, AsNumber(Copy.getRawDest()));
}

static void expand(MemTransferInst &Copy, uint64_t Size,
                   const DeviceAddrSpaces &Spaces) {
  const bool HasVectors =
      !Copy.getFunction()->hasFnAttribute(Attribute::NoImplicitFloat);
  const Align Unit = commonAlignment(
      std::min({Copy.getSourceAlign().valueOrOne(),
                Copy.getDestAlign().valueOrOne(), Align(HasVectors ? 16 : 8)}),
      Size);
  const uint64_t Count = Size / Unit.value();
  IRBuilder<> B(&Copy);
  Type *Ty = B.getIntNTy(8 * std::min<uint64_t>(Unit.value(), 8));
  if (Unit == 16)
    Ty = FixedVectorType::get(Ty, 2);
  auto Load = [&](Value *Index) {
    return B.CreateAlignedLoad(
        Ty, B.CreateInBoundsGEP(Ty, Copy.getRawSource(), Index), Unit);
  };
  auto Store = [&](Value *Piece, Value *Index) {
    B.CreateAlignedStore(
        Piece, B.CreateInBoundsGEP(Ty, Copy.getRawDest(), Index), Unit);
  };

  if (Count <= MaxPieces) {
    SmallVector<Value *, MaxPieces> Pieces;
    for (uint64_t Index = 0; Index != Count; ++Index)
      Pieces.push_back(Load(B.getInt64(Index)));
    for (auto [Index, Piece] : enumerate(Pieces))
      Store(Piece, B.getInt64(Index));
  } else {
    Value *Backward = mustGoBackward(B, Copy, Spaces);
    BasicBlock *Before = Copy.getParent();
    BasicBlock *After = Before->splitBasicBlock(Copy.getIterator());
    BasicBlock *Body =
        BasicBlock::Create(B.getContext(), "copy", After->getParent(), After);
    Before->getTerminator()->setSuccessor(0, Body);
    B.SetInsertPoint(Body);
    PHINode *Done = B.CreatePHI(B.getInt64Ty(), 2);
    Value *Index = Done;
    if (Backward != B.getFalse())
      Index = B.CreateSelect(Backward, B.CreateSub(B.getInt64(Count - 1), Done),
                             Done);
    Store(Load(Index), Index);
    Value *Next = B.CreateNUWAdd(Done, B.getInt64(1));
    B.CreateCondBr(B.CreateICmpEQ(Next, B.getInt64(Count)), After, Body);
    Done->addIncoming(B.getInt64(0), Before);
    Done->addIncoming(Next, Body);
  }
  Copy.eraseFromParent();
}

void julia::expandCopies(const DeviceModule &DM, Function &F) {
  for (Instruction *I : listInstructions(F))
    if (auto *Copy = dyn_cast<MemTransferInst>(I); Copy && !Copy->isVolatile())
      if (auto *Size = dyn_cast<ConstantInt>(Copy->getLength());
          Size && Size->getValue().uge(LargeSize))
        expand(*Copy, Size->getZExtValue(), DM.Target.Spaces);
}

void julia::remarkOnUnaligned(Function &F) {
  constexpr const char *PassName = "jl-device-peephole";
  if (!OptimizationRemarkEmitter::allowExtraAnalysis(F, PassName))
    return;
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst, StoreInst>(I))
      continue;
    Type *Ty = getLoadStoreType(&I)->getScalarType();
    const uint64_t Size = F.getDataLayout().getTypeStoreSize(Ty);
    const uint64_t Alignment = getLoadStoreAlignment(&I).value();
    if (Alignment < std::min<uint64_t>(Size, 4) && !Ty->isAggregateType())
      F.getContext().diagnose(
          OptimizationRemarkMissed(PassName, "Unaligned", &I)
          << "an access of " << ore::NV("Size", Size)
          << " bytes has the alignment " << ore::NV("Alignment", Alignment)
          << ", and is made in pieces; unsafe_load and unsafe_store! of a Ptr "
             "promise none");
  }
}
