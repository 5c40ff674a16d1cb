//===- UndefinedRoots.cpp - Keep garbage out of a frame -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Optimizers leave undef where a variable has no value on some path:
///
/// \code
///   %v = phi ptr addrspace(10) [ %object, %set ], [ undef, %entry ]
/// \endcode
///
/// This walks back from the stores to the frame, through all that only copies
/// pointers. Each lane of each instruction is visited once.
///
//===----------------------------------------------------------------------===//

#include "UndefinedRoots.h"
#include "../Analysis/BasePointers.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace llvm::julia;

static bool hasPointers(Type *Ty) {
  return Ty->isPtrOrPtrVectorTy() || containsTrackedPointer(Ty);
}

/// \p C with null for each undefined pointer.
static Constant *define(Constant *C) {
  if (!hasPointers(C->getType()))
    return C;
  if (isa<UndefValue>(C))
    return Constant::getNullValue(C->getType());
  if (!isa<ConstantAggregate>(C))
    return C;
  SmallVector<Constant *> Parts;
  for (Value *Part : C->operand_values())
    Parts.push_back(define(cast<Constant>(Part)));
  if (auto *Struct = dyn_cast<StructType>(C->getType()))
    return ConstantStruct::get(Struct, Parts);
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return ConstantArray::get(Array, Parts);
  return ConstantVector::get(Parts);
}

void UndefinedRoots::follow(Use &U, unsigned Lane) {
  if (auto *C = dyn_cast<Constant>(U)) {
    // The other lanes may be overwritten on the way.
    Constant *Part =
        isa<FixedVectorType>(C->getType()) ? C->getAggregateElement(Lane) : C;
    if (!Part || define(Part) == Part)
      return;
    // A phi must have the same input for all edges from one block.
    U.getUser()->replaceUsesOfWith(C, define(C));
  } else if (auto *I = dyn_cast<Instruction>(U);
             I && !isa<LoadInst>(I) && Seen.insert({I, Lane}).second) {
    Worklist.emplace_back(I, Lane);
  }
}

void UndefinedRoots::followAllLanes(Use &U) {
  if (!hasPointers(U->getType()))
    return;
  auto *Vector = dyn_cast<FixedVectorType>(U->getType());
  for (unsigned Lane : seq(Vector ? Vector->getNumElements() : 1))
    follow(U, Lane);
}

void UndefinedRoots::visitShuffle(ShuffleVectorInst &Shuffle, unsigned Lane) {
  auto *Source = dyn_cast<FixedVectorType>(Shuffle.getOperand(0)->getType());
  if (!Source || Lane >= Shuffle.getShuffleMask().size())
    return;
  if (int From = Shuffle.getMaskValue(Lane); From != PoisonMaskElem) {
    unsigned Width = Source->getNumElements();
    return follow(Shuffle.getOperandUse(From / Width), From % Width);
  }
  // A second shuffle takes the undefined lanes from a vector of nulls.
  if (!Filled.insert(&Shuffle).second)
    return;
  SmallVector<int> Mask(Shuffle.getShuffleMask());
  for (auto [Index, From] : enumerate(Mask))
    From = From == PoisonMaskElem ? Mask.size() : Index;
  auto *Second =
      new ShuffleVectorInst(&Shuffle, Constant::getNullValue(Shuffle.getType()),
                            Mask, "", std::next(Shuffle.getIterator()));
  Shuffle.replaceUsesWithIf(Second,
                            [&](Use &U) { return U.getUser() != Second; });
}

void UndefinedRoots::visit(Instruction &I, unsigned Lane) {
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return visitShuffle(*Shuffle, Lane);
  if (auto *Load = dyn_cast<MaskedLoadInst>(&I))
    return follow(Load->getArgOperandUse(Load->arg_size() - 1), Lane);
  if (isa<PHINode, SelectInst, FreezeInst, AddrSpaceCastInst, BitCastInst>(I)) {
    for (Use &Input : I.operands())
      if (hasPointers(Input->getType()))
        follow(Input, Lane);
    return;
  }

  if (isa<ExtractElementInst, InsertElementInst>(I)) {
    if (auto *Index =
            dyn_cast<ConstantInt>(I.getOperand(I.getNumOperands() - 1))) {
      if (isa<ExtractElementInst>(I))
        return follow(I.getOperandUse(0), Index->getLimitedValue(INT32_MAX));
      return Index->equalsInt(Lane) ? follow(I.getOperandUse(1), 0)
                                    : follow(I.getOperandUse(0), Lane);
    }
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    if (Call->getIntrinsicID() == Intrinsic::vector_insert ||
        Call->getIntrinsicID() == Intrinsic::vector_extract)
      for (Use &Input : Call->args())
        followAllLanes(Input);
  } else if (isa<ExtractElementInst, InsertElementInst, ExtractValueInst,
                 InsertValueInst>(I)) {
    for (Use &Input : I.operands())
      followAllLanes(Input);
  }
}

void UndefinedRoots::replaceWithNull(Use &Stored) {
  followAllLanes(Stored);
  while (!Worklist.empty()) {
    auto [I, Lane] = Worklist.pop_back_val();
    visit(*I, Lane);
  }
}
