//===- VectorIntrinsics.cpp - Expanding vector intrinsics -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "LLVMCompat.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::downgrade;

static unsigned getLength(const Type *Ty) {
  return cast<FixedVectorType>(Ty)->getNumElements();
}

Value *downgrade::scalarize(IRBuilderBase &B, Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  // The result is a vector, or a struct of vectors.
  auto *Struct = dyn_cast<StructType>(I.getType());
  SmallVector<Value *> Results;
  SmallVector<Type *> Scalars;
  Type *Whole = I.getType();
  for (Type *Ty : Struct ? Struct->elements() : ArrayRef(Whole)) {
    Results.push_back(PoisonValue::get(Ty));
    Scalars.push_back(Ty->getScalarType());
  }
  Type *Ty = Struct ? StructType::get(B.getContext(), Scalars) : Scalars[0];

  for (uint64_t Lane : seq(getLength(Results[0]->getType()))) {
    SmallVector<Value *> Ops(Call ? Call->args() : I.operands());
    for (Value *&Op : Ops)
      if (Op->getType()->isVectorTy())
        Op = B.CreateExtractElement(Op, B.getInt32(Lane));
    Instruction *Scalar;
    if (Call) {
      Scalar =
          cast<Instruction>(B.CreateIntrinsic(Ty, Call->getIntrinsicID(), Ops));
    } else {
      Scalar = B.Insert(I.clone());
      Scalar->mutateType(Ty);
      for (auto [N, Op] : enumerate(Ops))
        Scalar->setOperand(N, Op);
    }
    for (auto [N, Result] : enumerate(Results))
      Result = B.CreateInsertElement(
          Result, Struct ? B.CreateExtractValue(Scalar, N) : Scalar,
          B.getInt32(Lane));
  }
  if (!Struct)
    return Results[0];
  Value *Fields = PoisonValue::get(Struct);
  for (auto [N, Result] : enumerate(Results))
    Fields = B.CreateInsertValue(Fields, Result, N);
  return Fields;
}

/// Combines the elements in order, which every reduction allows.
static Value *expandReduction(IRBuilderBase &B, IntrinsicInst &I,
                              StringRef Name) {
  auto Opcode = StringSwitch<std::optional<Instruction::BinaryOps>>(Name)
                    .Case("add", Instruction::Add)
                    .Case("and", Instruction::And)
                    .Case("fadd", Instruction::FAdd)
                    .Case("fmul", Instruction::FMul)
                    .Case("mul", Instruction::Mul)
                    .Case("or", Instruction::Or)
                    .Case("xor", Instruction::Xor)
                    .Default(std::nullopt);
  auto ID = StringSwitch<Intrinsic::ID>(Name)
                .Case("fmax", Intrinsic::maxnum)
                .Case("fmaximum", Intrinsic::maximum)
                .Case("fmin", Intrinsic::minnum)
                .Case("fminimum", Intrinsic::minimum)
                .Case("smax", Intrinsic::smax)
                .Case("smin", Intrinsic::smin)
                .Case("umax", Intrinsic::umax)
                .Case("umin", Intrinsic::umin)
                .Default(Intrinsic::not_intrinsic);
  if (!Opcode && !ID)
    return nullptr;
  Value *Vector = I.getArgOperand(I.arg_size() - 1);
  Value *Result = I.arg_size() == 2 ? I.getArgOperand(0) : nullptr;
  for (unsigned Lane : seq(getLength(Vector->getType()))) {
    Value *Element = B.CreateExtractElement(Vector, B.getInt32(Lane));
    Result = !Result  ? Element
             : Opcode ? B.CreateBinOp(*Opcode, Result, Element)
                      : B.CreateBinaryIntrinsic(ID, Result, Element);
  }
  return Result;
}

/// Accesses each enabled element in a block of its own.
static Value *expandMaskedAccess(IRBuilderBase &B, IntrinsicInst &I,
                                 bool IsStore, bool IsPacked) {
  unsigned AddressIndex = IsStore ? 1 : 0;
  bool HasAlignment = MaskedAccessHasAlignmentOperand && !IsPacked;
  Value *Address = I.getArgOperand(AddressIndex);
  Value *Mask = I.getArgOperand(AddressIndex + (HasAlignment ? 2 : 1));
  Value *Data = I.getArgOperand(IsStore ? 0 : I.arg_size() - 1);
  Type *Ty = Data->getType()->getScalarType();
  const DataLayout &DL = I.getModule()->getDataLayout();
  uint64_t Size = DL.getTypeAllocSize(Ty);
  // Such elements lie closer together in a vector than in an array.
  if (DL.getTypeSizeInBits(Ty) != 8 * Size)
    return nullptr;
  MaybeAlign Given = HasAlignment
                         ? cast<ConstantInt>(I.getArgOperand(AddressIndex + 1))
                               ->getMaybeAlignValue()
                         : I.getParamAlign(AddressIndex);
  Align Alignment = commonAlignment(Given.valueOrOne(), Size);

  for (unsigned N : seq(getLength(Data->getType()))) {
    Value *Lane = B.getInt32(N);
    Value *Enabled = B.CreateExtractElement(Mask, Lane);
    Value *Place = Address;
    if (Address->getType()->isVectorTy())
      Place = B.CreateExtractElement(Address, Lane);
    else if (IsPacked)
      Address = B.CreateGEP(Ty, Address, B.CreateZExt(Enabled, B.getInt32Ty()));
    else
      Place = B.CreateGEP(Ty, Address, Lane);

    BasicBlock *Before = I.getParent();
    B.SetInsertPoint(SplitBlockAndInsertIfThen(Enabled, I.getIterator(),
                                               /*Unreachable=*/false));
    if (IsStore) {
      B.CreateAlignedStore(B.CreateExtractElement(Data, Lane), Place,
                           Alignment);
      B.SetInsertPoint(&I);
      continue;
    }
    auto *Loaded = cast<Instruction>(B.CreateInsertElement(
        Data, B.CreateAlignedLoad(Ty, Place, Alignment), Lane));
    B.SetInsertPoint(&I);
    PHINode *Merged = B.CreatePHI(Data->getType(), 2);
    Merged->addIncoming(Loaded, Loaded->getParent());
    Merged->addIncoming(Data, Before);
    Data = Merged;
  }
  return Data;
}

static Value *expandShuffle(IRBuilderBase &B, IntrinsicInst &I,
                            StringRef Name) {
  Value *X = I.getArgOperand(0);
  unsigned Length = getLength(X->getType());
  if (Name == "reverse")
    return B.CreateVectorReverse(X);
  if (Name == "interleave2")
    return B.CreateShuffleVector(X, I.getArgOperand(1),
                                 createInterleaveMask(Length, 2));
  if (Name == "deinterleave2") {
    Value *Result = PoisonValue::get(I.getType());
    for (unsigned N : {0, 1})
      Result = B.CreateInsertValue(
          Result, B.CreateShuffleVector(X, createStrideMask(N, 2, Length / 2)),
          N);
    return Result;
  }

  auto *Operand = dyn_cast<ConstantInt>(I.getArgOperand(I.arg_size() - 1));
  if (!Operand || Operand->getValue().abs().ugt(Length))
    return nullptr;
  int Index = Operand->getSExtValue();
  if (Name == "extract")
    return B.CreateShuffleVector(
        X, createSequentialMask(Index, getLength(I.getType()), 0));
  if (Name == "insert") {
    Value *Part = I.getArgOperand(1);
    for (unsigned N : seq(getLength(Part->getType())))
      X = B.CreateInsertElement(X, B.CreateExtractElement(Part, B.getInt32(N)),
                                B.getInt32(Index + N));
    return X;
  }
  if (!is_contained({"splice", "splice.left", "splice.right"}, Name))
    return nullptr;
  if (Index < 0 || Name == "splice.right")
    Index = Length - std::abs(Index);
  return B.CreateShuffleVector(X, I.getArgOperand(1),
                               createSequentialMask(Index, Length, 0));
}

Value *downgrade::expandVectorIntrinsic(IRBuilderBase &B, IntrinsicInst &I) {
  StringRef Name = getBaseName(I);
  if (Name.consume_front("vector.reduce."))
    return expandReduction(B, I, Name);
  if (Name.consume_front("vector."))
    return expandShuffle(B, I, Name);
  if (Name == "stepvector" || Name == "experimental.stepvector")
    return B.CreateStepVector(I.getType());
  if (Name == "get.active.lane.mask") {
    unsigned Length = getLength(I.getType());
    Value *Base = B.CreateVectorSplat(Length, I.getArgOperand(0));
    Value *Lanes = B.CreateBinaryIntrinsic(Intrinsic::uadd_sat, Base,
                                           B.CreateStepVector(Base->getType()));
    return B.CreateICmpULT(Lanes,
                           B.CreateVectorSplat(Length, I.getArgOperand(1)));
  }
  if (!Name.consume_front("masked.") ||
      !is_contained(
          {"compressstore", "expandload", "gather", "load", "scatter", "store"},
          Name))
    return nullptr;
  return expandMaskedAccess(B, I, /*IsStore=*/I.getType()->isVoidTy(),
                            Name == "compressstore" || Name == "expandload");
}
