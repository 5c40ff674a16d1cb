//===- RootValues.cpp - Roots as IR values --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Shadows refer to each other, in long chains and in cycles. So all are first
/// created without operands, and then completed in any order.
///
//===----------------------------------------------------------------------===//

#include "RootValues.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral ShadowName = "gclift";

/// A shadow of \p Original whose references are yet to be filled in.
static Instruction *createShadow(Instruction &Original, Constant *Null,
                                 const Components &Types) {
  BasicBlock::iterator Where = Original.getIterator();
  if (auto *Phi = dyn_cast<PHINode>(&Original))
    return PHINode::Create(Null->getType(), Phi->getNumIncomingValues(),
                           ShadowName, Where);
  if (auto *Extract = dyn_cast<ExtractElementInst>(&Original)) {
    Type *Ty = FixedVectorType::get(
        Null->getType(), Types.count(Extract->getVectorOperandType()));
    Instruction *Shadow = ExtractElementInst::Create(
        PoisonValue::get(Ty), Extract->getIndexOperand(), ShadowName, Where);
    Shadow->setDebugLoc(Original.getDebugLoc());
    return Shadow;
  }
  return SelectInst::Create(ConstantInt::getTrue(Null->getContext()), Null,
                            Null, ShadowName, Where);
}

RootValues::RootValues(const BasePointers &Bases, const Dialect &D,
                       function_ref<DominatorTree &()> GetDomTree)
    : Bases(Bases), D(D), GetDomTree(GetDomTree),
      Null(ConstantPointerNull::get(
          getTrackedPointerType(D.getModule().getContext()))) {
  ArrayRef<Root> Roots = Bases.roots();
  for (const Root &R : Roots)
    ShadowOf.push_back(R.IsShadow
                           ? createShadow(*R.Def, Null, Bases.getComponents())
                           : nullptr);

  // The roots of one instruction are adjacent.
  for (unsigned First = 0, Count; First != Roots.size(); First += Count) {
    Instruction *Def = Roots[First].Def;
    Count = Roots.drop_front(First)
                .take_while([&](const Root &R) { return R.Def == Def; })
                .size();
    if (!Roots[First].IsShadow)
      continue;
    ArrayRef<Instruction *> Shadows = ArrayRef(ShadowOf).slice(First, Count);
    if (auto *Phi = dyn_cast<PHINode>(Def))
      completePhis(*Phi, Shadows);
    else if (auto *Extract = dyn_cast<ExtractElementInst>(Def))
      completeExtraction(*Extract, *Shadows.front());
    else
      completeSelects(*Choice::match(*Def), Shadows);
  }
}

bool RootValues::maySimplify(const Value *V) const {
  if (!D.has(Feature::SimplifiedExtractions))
    return false;
  // Simplification does not end on a value that is built from itself.
  const auto *I = dyn_cast<Instruction>(V);
  return !I || isa<CallInst, LoadInst, PHINode>(I) ||
         GetDomTree().isReachableFromEntry(I->getParent());
}

Value *RootValues::emitComponent(Value *V, const ComponentPath &Path,
                                 Instruction *Before) {
  auto Extract = [&](IRBuilderBase &B) {
    if (!Path.Indices.empty())
      V = B.CreateExtractValue(V, Path.Indices);
    if (Path.Lane)
      V = B.CreateExtractElement(V, B.getInt32(*Path.Lane));
  };
  if (!V->getType()->isPointerTy()) {
    if (maySimplify(V)) {
      IRBuilder<InstSimplifyFolder> B(
          V->getContext(), InstSimplifyFolder(Before->getDataLayout()));
      B.SetInsertPoint(Before);
      Extract(B);
    } else {
      IRBuilder<NoFolder> B(Before);
      B.SetCurrentDebugLocation({});
      Extract(B);
    }
  }
  // The collector follows whatever is in a slot.
  return isa<UndefValue>(V) ? Null : V;
}

Value *RootValues::emitRoot(RootId Id, Instruction *Before) {
  if (!isRoot(Id))
    return Null;
  if (ShadowOf[Id])
    return ShadowOf[Id];
  const Root &R = Bases.roots()[Id];
  return emitComponent(
      R.Def, Bases.getComponents().locate(R.Def->getType(), R.Component),
      Before);
}

/// The objects behind the first \p Count components of \p V.
SmallVector<Value *, 2> RootValues::emitBases(Value *V, unsigned Count,
                                              Instruction *Before) {
  PointerBase Base = Bases.getBase(V);
  SmallVector<Value *, 2> Objects;
  if (!Base.isScalar()) {
    for (unsigned Component : seq(Count))
      Objects.push_back(emitRoot(Bases.getRoot(V, Component), Before));
  } else if (isTrackedPointer(Base.V->getType()->getScalarType())) {
    Objects.assign(Count, emitComponent(Base.V, {{}, Base.Lane, true}, Before));
  } else {
    Objects.assign(Count, emitRoot(Bases.getRoot(V), Before));
  }
  return Objects;
}

void RootValues::completePhis(PHINode &Phi, ArrayRef<Instruction *> Shadows) {
  // A phi must have the same input for all edges from one block.
  SmallDenseMap<BasicBlock *, SmallVector<Value *, 2>, 4> Inputs;
  for (auto [From, Input] : zip(Phi.blocks(), Phi.incoming_values())) {
    SmallVector<Value *, 2> &Objects = Inputs[From];
    if (Objects.empty())
      Objects = emitBases(Input, Shadows.size(), From->getTerminator());
    for (auto [Shadow, Object] : zip(Shadows, Objects))
      cast<PHINode>(Shadow)->addIncoming(Object, From);
  }
}

void RootValues::completeSelects(const Choice &C,
                                 ArrayRef<Instruction *> Shadows) {
  // The bases take the location of the original, which follows its shadows.
  Instruction *First = Shadows.front();
  First->setDebugLoc(Shadows.back()->getNextNode()->getDebugLoc());
  SmallVector<Value *, 2> IfTrue = emitBases(C.IfTrue, Shadows.size(), First);
  SmallVector<Value *, 2> IfFalse = emitBases(C.IfFalse, Shadows.size(), First);
  First->setDebugLoc({});
  Type *Int32 = Type::getInt32Ty(First->getContext());
  for (auto [Lane, Shadow] : enumerate(Shadows)) {
    auto *Select = cast<SelectInst>(Shadow);
    Value *Condition = C.Condition;
    if (Condition->getType()->isVectorTy())
      Condition = ExtractElementInst::Create(
          Condition, ConstantInt::get(Int32, Lane), "", Select->getIterator());
    Select->setCondition(Condition);
    Select->setTrueValue(IfTrue[Lane]);
    Select->setFalseValue(IfFalse[Lane]);
  }
}

void RootValues::completeExtraction(ExtractElementInst &Extract,
                                    Instruction &Shadow) {
  Value *Vector = Shadow.getOperand(0);
  unsigned Count = cast<FixedVectorType>(Vector->getType())->getNumElements();
  IRBuilder<NoFolder> B(&Shadow);
  SmallVector<Value *, 2> Objects =
      emitBases(Extract.getVectorOperand(), Count, &Shadow);
  for (auto [Lane, Object] : enumerate(Objects))
    Vector = B.CreateInsertElement(Vector, Object, B.getInt64(Lane));
  Shadow.setOperand(0, Vector);
}
