//===- UnderalignedLoads.cpp - Loads of packed aggregates -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnderalignedLoads.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;

/// Loads a \p Ty in parts that each have a true alignment.
static Value *loadInParts(IRBuilderBase &B, Type *Ty, Value *Address,
                          Align Alignment, const DataLayout &DL) {
  if (!Ty->isAggregateType() || Alignment >= DL.getABITypeAlign(Ty))
    return B.CreateAlignedLoad(Ty, Address, Alignment);
  Value *Whole = PoisonValue::get(Ty);
  const unsigned Count =
      Ty->isStructTy() ? Ty->getStructNumElements() : Ty->getArrayNumElements();
  for (unsigned Index = 0; Index != Count; ++Index) {
    const uint64_t Offset =
        DL.getIndexedOffsetInType(Ty, {B.getInt32(0), B.getInt32(Index)});
    Value *Part = loadInParts(
        B, ExtractValueInst::getIndexedType(Ty, Index),
        B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Address, Offset),
        commonAlignment(Alignment, Offset), DL);
    Whole = B.CreateInsertValue(Whole, Part, Index);
  }
  return Whole;
}

bool julia::splitIfUnderaligned(LoadInst &Load) {
  const DataLayout &DL = Load.getDataLayout();
  Type *Ty = Load.getType();
  if (!Load.isSimple() || !Ty->isAggregateType() || Ty->isScalableTy() ||
      Load.getAlign() >= DL.getABITypeAlign(Ty) || exceedsLimits(Load))
    return false;
  IRBuilder<> B(&Load);
  Value *Whole =
      loadInParts(B, Ty, Load.getPointerOperand(), Load.getAlign(), DL);
  Whole->takeName(&Load);
  Load.replaceAllUsesWith(Whole);
  Load.eraseFromParent();
  return true;
}
