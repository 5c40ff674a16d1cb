//===- ConstantUses.cpp - Uses through constants --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConstantUses.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace llvm::julia;

/// Extends \p Step, which ends at an operand of a constant, to that constant.
static void stepOut(HeldUse &Step, const DataLayout &DL) {
  const User *Outer = Step.Operand->getUser();
  Type *InnerTy = Step.Operand->get()->getType();
  unsigned Index = Step.Operand->getOperandNo();
  if (const auto *Struct = dyn_cast<ConstantStruct>(Outer)) {
    Step.Offset += DL.getStructLayout(Struct->getType())
                       ->getElementOffset(Index)
                       .getKnownMinValue();
  } else if (isa<ConstantAggregate>(Outer)) {
    Step.Offset += DL.getTypeAllocSize(InnerTy).getKnownMinValue() * Index;
  } else if (const auto *Expr = dyn_cast<ConstantExpr>(Outer)) {
    if (!Expr->isCast() ||
        DL.getTypeSizeInBits(InnerTy) != DL.getTypeSizeInBits(Expr->getType()))
      Step.Path = std::max(Step.Path, HeldUse::Computed);
  } else {
    Step.Path = HeldUse::Opaque;
  }
  if (Step.Path != HeldUse::Exact)
    Step.Offset = 0;
}

ConstantUses::ConstantUses(Constant &C, const DataLayout &DL)
    : Root(C), DL(DL) {
  // A depth-first walk in use-list order. An entry is the next use to visit.
  SmallVector<HeldUse, 8> Stack;
  auto Enter = [&](Constant &Container, HeldUse Step) {
    Containers.insert(&Container);
    if (!Container.use_empty())
      Stack.push_back({&*Container.use_begin(), Step.Path, Step.Offset});
  };
  DenseSet<std::tuple<const Constant *, unsigned, uint64_t>> Seen;
  Enter(C, {nullptr, HeldUse::Exact, 0});
  while (!Stack.empty()) {
    HeldUse Step = Stack.pop_back_val();
    if (Use *Next = Step.Operand->getNext())
      Stack.push_back({Next, Step.Path, Step.Offset});

    auto *Outer = dyn_cast<Constant>(Step.Operand->getUser());
    if (!Outer || isa<GlobalValue>(Outer)) {
      Uses.push_back(Step);
    } else if (!isa<BlockAddress>(Outer)) {
      stepOut(Step, DL);
      if (Seen.insert({Outer, Step.Path, Step.Offset}).second)
        Enter(*Outer, Step);
    }
  }
}

static Instruction *insertBefore(Instruction *I, Instruction &Before) {
  I->insertInto(Before.getParent(), Before.getIterator());
  return I;
}

static Constant *getAggregate(Type *Ty, ArrayRef<Constant *> Parts) {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return ConstantStruct::get(Struct, Parts);
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    return ConstantArray::get(Array, Parts);
  return ConstantVector::get(Parts);
}

/// Turns one level of \p C into instructions, and adds to \p Inner those of
/// their operands that are containers.
Instruction *ConstantUses::expandOuter(Constant &C, Instruction &Before,
                                       SmallVectorImpl<Use *> &Inner) const {
  if (auto *Expr = dyn_cast<ConstantExpr>(&C)) {
    Instruction *I = insertBefore(Expr->getAsInstruction(), Before);
    for (Use &Operand : reverse(I->operands()))
      if (Containers.contains(Operand))
        Inner.push_back(&Operand);
    return I;
  }

  SmallVector<Constant *, 8> Parts;
  for (Value *Part : C.operands())
    Parts.push_back(Containers.contains(Part) ? UndefValue::get(Part->getType())
                                              : cast<Constant>(Part));
  Value *Whole = getAggregate(C.getType(), Parts);
  IntegerType *Word = DL.getIntPtrType(C.getContext());
  for (Use &Part : C.operands()) {
    if (!Containers.contains(Part))
      continue;
    unsigned Index = Part.getOperandNo();
    Instruction *I;
    if (isa<ConstantVector>(C))
      I = InsertElementInst::Create(Whole, Part, ConstantInt::get(Word, Index));
    else
      I = InsertValueInst::Create(Whole, Part, Index);
    Inner.push_back(&I->getOperandUse(1));
    Whole = insertBefore(I, Before);
  }
  return cast<Instruction>(Whole);
}

Instruction *
ConstantUses::expand(Constant &Operand, Instruction &Before,
                     function_ref<Instruction *()> Replacement) const {
  // Each instruction goes right before its user, so inner ones end up first.
  SmallVector<Use *, 4> Inner;
  auto Expand = [&](Constant &C, Instruction &User) {
    return &C == &Root ? insertBefore(Replacement(), User)
                       : expandOuter(C, User, Inner);
  };
  Instruction *Result = Expand(Operand, Before);
  while (!Inner.empty()) {
    Use *U = Inner.pop_back_val();
    U->set(Expand(*cast<Constant>(*U), *cast<Instruction>(U->getUser())));
  }
  return Result;
}
