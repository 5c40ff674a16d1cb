//===- AllocSplit.cpp - Split an object into its fields -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Every access of the object has a known offset, so each field can live in a
/// slot of its own. References become SSA values, which root placement sees
/// like any other. The slots with bits are left for SROA.
///
//===----------------------------------------------------------------------===//

#include "AllocRewriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct Slot {
  const ObjectField *Field;
  AllocaInst *Memory = nullptr;
  /// The loads and stores of a reference slot, as they are emitted.
  SmallVector<Instruction *, 4> Accesses = {};

  uint64_t begin() const { return Field->Offset; }
  uint64_t end() const { return Field->Offset + Field->Size; }
};

class ObjectSplitter : ObjectRewriter {
public:
  ObjectSplitter(AllocInst &Alloc, const EscapeInfo &Info, RewriteContext &Ctx)
      : ObjectRewriter(Alloc, Ctx), Info(Info), B(&Alloc) {}

  void run(ArrayRef<ObjectField> Fields);

private:
  void createSlots(ArrayRef<ObjectField> Fields);
  void rewriteAccess(Instruction &I);
  void rewriteAtomic(Instruction &I, Slot &S, Value *Address, Align Limit);
  void rewriteMemSet(MemSetInst &MemSet, uint64_t Offset);
  void rewritePreserve(CallInst &Begin);
  void rewriteRootsBundle(CallInst &Call);

  Value *getAddress(const Slot &S, const ObjectAccess &Access);
  Constant *getFilledRef(const APInt &Byte);
  /// \p Old without the object and constants, then the object's references.
  SmallVector<Value *, 8> getRoots(ArrayRef<Use> Old);

  static void note(Slot &S, Instruction *Access) {
    if (S.Field->isRef())
      S.Accesses.push_back(Access);
  }

  const EscapeInfo &Info;
  IRBuilder<> B;
  /// By offset.
  SmallVector<Slot, 4> Slots;
  SmallVector<Slot *, 4> RefSlots;
  /// Lacks the stores to fields without a slot.
  SmallDenseMap<Instruction *, std::pair<Slot *, const ObjectAccess *>, 16>
      Targets;
};
} // namespace

void ObjectSplitter::createSlots(ArrayRef<ObjectField> Fields) {
  for (const ObjectField &Field : Fields)
    if (Field.Read || (Field.isRef() && Info.Preserved))
      Slots.push_back({&Field});

  for (Slot &S : Slots) {
    for (const ObjectAccess *Access : S.Field->Accesses)
      Targets[Access->Inst] = {&S, Access};
    if (!S.Field->isRef())
      continue;
    // Promotion will leave no trace of the slot, so it needs no markers.
    RefSlots.push_back(&S);
    Type *Ty = S.Field->UniformType;
    S.Memory = createAlloca(Ty, Ctx.DL.getPrefTypeAlign(Ty));
    if (needsInitialization())
      note(S, B.CreateStore(Constant::getNullValue(Ty), S.Memory));
  }
  if (RefSlots.size() == Slots.size())
    return;

  Lifetime Life = Ctx.Lifetimes.compute(Alloc, Info);
  for (Slot &S : Slots) {
    if (S.Field->isRef())
      continue;
    Type *Ty = S.Field->UniformType;
    if (!Ty)
      Ty = getBitsType(S.Field->Size);
    S.Memory = createAlloca(
        Ty, getUniformAlign().value_or(Ctx.DL.getPrefTypeAlign(Ty)));
    Ctx.Lifetimes.mark(*S.Memory, S.Field->Size, Life);
    initializeBits(*S.Memory);
  }
}

Value *ObjectSplitter::getAddress(const Slot &S, const ObjectAccess &Access) {
  uint64_t Distance = Access.Offset - S.begin();
  if (Distance == 0)
    return S.Memory;
  uint64_t Stride = Ctx.DL.getTypeAllocSize(Access.Ty).getFixedValue();
  if (Stride != 0 && Distance % Stride == 0)
    return B.CreateConstInBoundsGEP1_32(Access.Ty, S.Memory, Distance / Stride);
  return B.CreateConstInBoundsGEP1_32(B.getInt8Ty(), S.Memory, Distance);
}

void ObjectSplitter::rewriteAccess(Instruction &I) {
  auto [S, Access] = Targets.lookup(&I);
  if (!S)
    return eraseStore(cast<StoreInst>(I));

  Value *Address = getAddress(*S, *Access);
  Align Limit =
      commonAlignment(S->Memory->getAlign(), Access->Offset - S->begin());
  Align Alignment = std::min(Access->Alignment, Limit);
  if (isa<LoadInst>(I)) {
    LoadInst *Load = B.CreateAlignedLoad(Access->Ty, Address, Alignment);
    note(*S, Load);
    I.replaceAllUsesWith(Load);
    I.eraseFromParent();
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    note(*S,
         B.CreateAlignedStore(Store->getValueOperand(), Address, Alignment));
    eraseStore(*Store);
  } else {
    rewriteAtomic(I, *S, Address, Limit);
  }
}

/// No other thread can see the slot.
void ObjectSplitter::rewriteAtomic(Instruction &I, Slot &S, Value *Address,
                                   Align Limit) {
  Instruction *Previous = I.getPrevNode();
  Instruction *Next = I.getNextNode();
  if (auto *CmpXchg = dyn_cast<AtomicCmpXchgInst>(&I)) {
    I.setOperand(AtomicCmpXchgInst::getPointerOperandIndex(), Address);
    lowerAtomicCmpXchgInst(CmpXchg);
  } else {
    I.setOperand(AtomicRMWInst::getPointerOperandIndex(), Address);
    lowerAtomicRMWInst(cast<AtomicRMWInst>(&I));
  }

  auto Adopt = [&](auto *Access) {
    Access->setAlignment(std::min(Access->getAlign(), Limit));
    note(S, Access);
  };
  for (Instruction *New = Previous ? Previous->getNextNode()
                                   : &Next->getParent()->front();
       New != Next; New = New->getNextNode()) {
    if (auto *Load = dyn_cast<LoadInst>(New))
      Adopt(Load);
    else if (auto *Store = dyn_cast<StoreInst>(New))
      Adopt(Store);
  }
}

Constant *ObjectSplitter::getFilledRef(const APInt &Byte) {
  PointerType *RefTy = getTrackedPointerType(B.getContext());
  if (Byte.isZero())
    return ConstantPointerNull::get(RefTy);
  Constant *Bits = B.getInt(APInt::getSplat(
      Ctx.DL.getTypeStoreSizeInBits(RefTy).getFixedValue(), Byte));
  return ConstantExpr::getAddrSpaceCast(
      ConstantExpr::getIntToPtr(Bits, B.getPtrTy()), RefTy);
}

void ObjectSplitter::rewriteMemSet(MemSetInst &MemSet, uint64_t Offset) {
  auto *Byte = cast<ConstantInt>(MemSet.getValue());
  uint64_t End = Offset + cast<ConstantInt>(MemSet.getLength())->getZExtValue();
  for (Slot *S = partition_point(
           Slots, [&](const Slot &Other) { return Other.end() <= Offset; });
       S != Slots.end() && S->begin() < End; ++S) {
    uint64_t From = std::max(Offset, S->begin());
    uint64_t To = std::min(End, S->end());
    if (From == To)
      continue;
    if (S->Field->isRef()) {
      note(*S, B.CreateStore(getFilledRef(Byte->getValue()), S->Memory));
      continue;
    }
    Value *Address = S->Memory;
    if (From != S->begin())
      Address = B.CreateConstInBoundsGEP1_32(B.getInt8Ty(), Address,
                                             From - S->begin());
    B.CreateMemSet(Address, Byte, To - From, MaybeAlign());
  }
  Ctx.Order.erase(MemSet);
}

SmallVector<Value *, 8> ObjectSplitter::getRoots(ArrayRef<Use> Old) {
  SmallVector<Value *, 8> Roots;
  for (Value *V : Old)
    if (!isa<Constant>(V) && !Users.isPointer(V))
      Roots.push_back(V);
  for (Slot *S : RefSlots) {
    LoadInst *Load = B.CreateLoad(S->Field->UniformType, S->Memory);
    note(*S, Load);
    Roots.push_back(Load);
  }
  return Roots;
}

void ObjectSplitter::rewritePreserve(CallInst &Begin) {
  SmallVector<Value *, 8> Roots =
      getRoots({Begin.arg_begin(), Begin.arg_end()});
  Ctx.Order.replace(Begin, *B.CreateCall(Begin.getFunctionType(),
                                         Begin.getCalledOperand(), Roots));
}

void ObjectSplitter::rewriteRootsBundle(CallInst &Call) {
  SmallVector<OperandBundleDef, 2> Bundles;
  bool Rebuilt = false;
  for (unsigned I = 0, E = Call.getNumOperandBundles(); I != E; ++I) {
    OperandBundleUse Bundle = Call.getOperandBundleAt(I);
    if (Bundle.getTagName() == bundle::Roots && !std::exchange(Rebuilt, true))
      Bundles.emplace_back(bundle::Roots.str(), getRoots(Bundle.Inputs));
    else
      Bundles.emplace_back(Bundle);
  }
  CallInst *New = CallInst::Create(&Call, Bundles, Call.getIterator());
  New->copyMetadata(Call);
  // The object may also be in a second bundle of roots.
  replaceOperands(*New);
  Ctx.Order.replace(Call, *New);
}

void ObjectSplitter::run(ArrayRef<ObjectField> Fields) {
  createSlots(Fields);

  // Promotion needs the accesses of each block in order.
  SmallVector<std::pair<unsigned, ObjectUse>, 16> Uses;
  for (const ObjectUse &U : Info.Uses)
    if (Users.Others.contains(U.Inst))
      Uses.push_back({Ctx.Order.getPosition(*U.Inst), U});
  sort(Uses, less_first());

  for (auto [I, Offset] : make_second_range(Uses)) {
    B.SetInsertPoint(I);
    auto *Call = dyn_cast<CallInst>(I);
    if (!Call)
      rewriteAccess(*I);
    else if (auto *MemSet = dyn_cast<MemSetInst>(Call))
      rewriteMemSet(*MemSet, *Offset);
    else if (Call->isLifetimeStartOrEnd())
      Ctx.Order.erase(*Call);
    else if (isPreserveOfObject(*Call))
      rewritePreserve(*Call);
    else if (!rewriteTypeOfOrBarrier(*Call))
      rewriteRootsBundle(*Call);
  }
  finish();

  for (Slot *S : RefSlots)
    Ctx.Promoter.promote(*S->Memory, S->Accesses);
}

void julia::splitObject(AllocInst &Alloc, const EscapeInfo &Info,
                        ArrayRef<ObjectField> Fields, RewriteContext &Ctx) {
  ObjectSplitter(Alloc, Info, Ctx).run(Fields);
}
