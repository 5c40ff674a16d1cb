//===- WriteBarriers.cpp - Object headers and write barriers --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A generational collector must know of each old object that refers to a young
/// one. So a barrier queues its parent if that is old and marked, and a child
/// is not marked.
///
//===----------------------------------------------------------------------===//

#include "WriteBarriers.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// The collector's bits in a header.
enum HeaderBits : unsigned {
  Marked = 1,
  Old = 2,
  InImage = 4,
  InImageRememberedSet = 8,
};
} // namespace

static void nameAfter(Value *V, const Value *Object, StringRef Suffix,
                      const Dialect &D) {
  if (D.mayHave(Feature::NamedLoweredValues))
    V->setName(Object->getName() + Suffix);
}

Value *julia::emitTagAddress(IRBuilderBase &B, Type *HeaderTy, Value *Object,
                             const Dialect &D) {
  Type *Word = B.getIntPtrTy(B.GetInsertBlock()->getDataLayout());
  Value *Address =
      B.CreateInBoundsGEP(HeaderTy, Object, ConstantInt::getSigned(Word, -1));
  if (isa<Instruction>(Address))
    nameAfter(Address, Object, ".tag_addr", D);
  return Address;
}

LoadInst *julia::emitTagLoad(IRBuilderBase &B, Value *Object,
                             const Dialect &D) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  IntegerType *Word = B.getIntPtrTy(DL);
  LoadInst *Tag = B.CreateAlignedLoad(Word, emitTagAddress(B, Word, Object, D),
                                      DL.getPointerABIAlignment(0),
                                      D.has(Feature::VolatileTagLoads));
  nameAfter(Tag, Object, ".tag", D);
  Tag->setOrdering(AtomicOrdering::Unordered);
  setAccessTag(*Tag, AccessTag::Header);
  unsigned Bits = Word->getBitWidth();
  Tag->setMetadata(
      LLVMContext::MD_range,
      MDBuilder(B.getContext())
          .createRange(APInt(Bits, HeapAlignment), APInt::getZero(Bits)));
  return Tag;
}

static bool namesWholeBarrier(const Dialect &D) {
  if (D.mayHave(Feature::BarriersAlwaysNamed))
    return true;
  auto *Level = mdconst::dyn_extract_or_null<ConstantInt>(
      D.getModule().getModuleFlag(md::DebugLevelFlag));
  return Level && Level->uge(2) && D.mayHave(Feature::NamedLoweredValues);
}

/// Expands \p Check, whose barrier begins a block that \p Head falls into.
static CallInst *expand(const BarrierCheck &Check, BasicBlock *Head,
                        bool AllNamed, const Dialect &D) {
  WriteBarrierInst *Barrier = Check.Barrier;
  BasicBlock *Tail = Barrier->getParent();
  Function *F = Tail->getParent();
  LLVMContext &Ctx = F->getContext();
  auto Name = [&](StringRef Text) { return AllNamed ? Text : ""; };
  auto *TestChildren = BasicBlock::Create(Ctx, Name("may_trigger_wb"), F, Tail);
  auto *Trigger = BasicBlock::Create(Ctx, Name("trigger_wb"), F, Tail);
  auto *Join = BasicBlock::Create(Ctx, "", F, Tail);

  Head->getTerminator()->eraseFromParent();
  IRBuilder<> B(Head);
  B.SetCurrentDebugLocation(Barrier->getDebugLoc());
  auto Test = [&](Value *Tag, unsigned Mask, unsigned Expected,
                  StringRef BitsName, StringRef TestName) {
    return B.CreateICmpEQ(B.CreateAnd(Tag, Mask, BitsName),
                          ConstantInt::get(Tag->getType(), Expected), TestName);
  };
  Value *Parent = Barrier->getParentObject();
  Value *ParentTag = emitTagLoad(B, Parent, D);
  B.CreateCondBr(Test(ParentTag, Old | Marked, Old | Marked,
                      Name("parent_bits"), Name("parent_old_marked")),
                 TestChildren, Tail);

  B.SetInsertPoint(TestChildren);
  Value *ParentIsImage = nullptr;
  if (D.has(Feature::ImageRememberedSet))
    ParentIsImage = Test(ParentTag, InImage | InImageRememberedSet, InImage,
                         "parent_in_image", "parent_is_image");
  Value *MustQueue = nullptr;
  for (Value *Child : Check.Children) {
    Value *IsYoung =
        Test(emitTagLoad(B, Child, D), Marked, 0, Name("child_bit"),
             D.mayHave(Feature::NamedLoweredValues) ? "child_not_marked" : "");
    MustQueue = MustQueue ? B.CreateOr(MustQueue, IsYoung) : IsYoung;
  }
  if (ParentIsImage)
    MustQueue = B.CreateOr(ParentIsImage, MustQueue, "should_trigger_wb");
  B.CreateCondBr(MustQueue, Trigger, Join,
                 MDBuilder(Ctx).createBranchWeights(1, 9));

  B.SetInsertPoint(Trigger);
  CallInst *Queue = B.CreateCall(
      FunctionType::get(B.getVoidTy(), Parent->getType(), false),
      declare(*F->getParent(), IntrinsicKind::QueueRoot, D), Parent);
  if (D.mayHave(Feature::Cancellation))
    Queue->setMetadata(md::ResetRegion, Barrier->getMetadata(md::ResetRegion));
  B.CreateBr(Join);

  B.SetInsertPoint(Join);
  B.CreateBr(Tail);
  Barrier->eraseFromParent();
  return Queue;
}

SmallVector<CallInst *>
julia::expandWriteBarriers(ArrayRef<BarrierCheck> Checks, const Dialect &D) {
  if (Checks.empty())
    return {};
  // Splitting from the end moves each instruction only once.
  for (const BarrierCheck &Check : reverse(Checks))
    Check.Barrier->getParent()->splitBasicBlock(Check.Barrier);
  bool AllNamed = namesWholeBarrier(D);
  SmallVector<CallInst *> Queues;
  for (const BarrierCheck &Check : Checks)
    Queues.push_back(
        expand(Check, Check.Barrier->getParent()->getPrevNode(), AllNamed, D));
  return Queues;
}
