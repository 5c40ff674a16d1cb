//===- Alignment.cpp - Make alignments true -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia overstates alignments in ways that x86 forgives and a GPU does not.
///
/// Julia 1.10 copies a field with the alignment of one side on both.
/// And a caller's buffer for a returned struct may be less aligned than the
/// callee's parameter claims, after which LLVM widens the callee's stores.
///
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "Layout.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Utils/Signatures.h"

using namespace llvm;
using namespace llvm::julia;

/// Whether Julia's code generator chose the alignment of accesses to \p
/// Address, and not the user.
static bool isJuliaMemory(const Value *Address) {
  if (isSpecialPointer(Address->getType()))
    return true;
  const Value *Object = getUnderlyingObject(Address, /*MaxLookup=*/32);
  if (const auto *Arg = dyn_cast<Argument>(Object))
    return Arg->hasStructRetAttr() || Arg->hasNoAliasAttr();
  const auto *GV = dyn_cast<GlobalVariable>(Object);
  return isa<AllocaInst>(Object) || (GV && GV->isConstant());
}

/// Makes it true that \p Address has the alignment \p Claimed, if it is in an
/// alloca. Returns as much of that as holds.
static Align alignSlot(Value *Address, Align Claimed, const DataLayout &DL) {
  APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
  Value *Base = Address->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true);
  auto *Slot =
      dyn_cast<AllocaInst>(getUnderlyingObject(Base, /*MaxLookup=*/32));
  if (!Slot)
    return Claimed;
  Slot->setAlignment(std::max(Slot->getAlign(), Claimed));
  return Base == Slot ? commonAlignment(Claimed, Offset.getZExtValue())
                      : Claimed;
}

static void alignSlots(MemIntrinsic &Fill) {
  const DataLayout &DL = Fill.getDataLayout();
  if (MaybeAlign Claimed = Fill.getDestAlign())
    Fill.setDestAlignment(alignSlot(Fill.getRawDest(), *Claimed, DL));
  auto *Copy = dyn_cast<MemTransferInst>(&Fill);
  if (MaybeAlign Claimed = Copy ? Copy->getSourceAlign() : std::nullopt)
    Copy->setSourceAlignment(alignSlot(Copy->getRawSource(), *Claimed, DL));
}

/// LLVM finds out again what more is true.
template <typename AccessT> static void capAlignment(AccessT &Access) {
  Align Natural =
      Access.getDataLayout().getABITypeAlign(getLoadStoreType(&Access));
  // That is all that Julia gives an Int128 up to 1.11.
  if (hasPart(getLoadStoreType(&Access), [](Type *Ty) {
        return Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 64;
      }))
    Natural = std::min(Natural, Align(8));
  if (!Access.isAtomic() && Access.getAlign() > Natural &&
      isJuliaMemory(Access.getPointerOperand()))
    Access.setAlignment(Natural);
  Align Real = alignSlot(Access.getPointerOperand(), Access.getAlign(),
                         Access.getDataLayout());
  if (!Access.isAtomic())
    Access.setAlignment(Real);
}

static void setAlignment(Argument &Param, Align Alignment) {
  Param.addAttr(Attribute::getWithAlignment(Param.getContext(), Alignment));
}

/// Aligns the allocas that \p Call passes as its callee expects, or else lowers
/// that expectation.
static void alignBuffers(CallBase &Call, Function &Callee) {
  const DataLayout &DL = Callee.getDataLayout();
  for (auto [Arg, Param] : zip(Call.args(), Callee.args())) {
    if (!Arg->getType()->isPointerTy() || !Param.getType()->isPointerTy() ||
        Param.hasByValAttr())
      continue;
    APInt Offset(DL.getIndexTypeSizeInBits(Arg->getType()), 0);
    auto *Buffer = dyn_cast<AllocaInst>(Arg->stripAndAccumulateConstantOffsets(
        DL, Offset, /*AllowNonInbounds=*/true));
    if (!Buffer)
      continue;
    unsigned ArgNo = Param.getArgNo();
    Align Wanted = std::max(Param.getPointerAlignment(DL),
                            Call.getParamAlign(ArgNo).valueOrOne());
    // The callee's accesses may claim as much as their types' alignment.
    if (Type *Result = Param.getParamStructRetType();
        Result && Result->isSized())
      Buffer->setAlignment(
          std::max(Buffer->getAlign(), DL.getABITypeAlign(Result)));
    Buffer->setAlignment(std::max(Buffer->getAlign(), Wanted));
    if (Align Real = commonAlignment(Wanted, Offset.getZExtValue());
        Real < Wanted) {
      setAlignment(Param, std::min(Real, Param.getPointerAlignment(DL)));
      Call.removeParamAttr(ArgNo, Attribute::Alignment);
    }
  }
}

void julia::repairAlignments(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  // Left to itself, LLVM assumes the target's alignment of the type, which is
  // more than Julia 1.10 gives an i128.
  for (Function &F : M)
    for (Argument &Param : F.args())
      if (Param.hasStructRetAttr() && !Param.getParamAlign())
        setAlignment(Param, std::min(Param.getPointerAlignment(DL), Align(8)));

  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (auto *Load = dyn_cast<LoadInst>(&I))
        capAlignment(*Load);
      else if (auto *Store = dyn_cast<StoreInst>(&I))
        capAlignment(*Store);
      else if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
        alignSlots(*Fill);
      else if (auto *Call = dyn_cast<CallBase>(&I))
        if (auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
            Callee && !Callee->isIntrinsic())
          alignBuffers(*Call, *Callee);
    }
  }
}
