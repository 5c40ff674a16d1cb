//===- AllocRewriter.cpp - Replace a GC allocation ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AllocRewriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

void julia::foldTypeOf(CallInst &TypeOf, const AllocInst &Alloc) {
  // Unreachable code may allocate an object with its own type.
  Value *Tag = Alloc.getTypeTag();
  TypeOf.replaceAllUsesWith(Tag == &TypeOf ? PoisonValue::get(Tag->getType())
                                           : Tag);
}

ObjectUsers::ObjectUsers(AllocInst &Alloc) {
  Pointers.insert(&Alloc);
  for (size_t I = 0; I != Pointers.size(); ++I)
    for (User *U : Pointers[I]->users())
      (isa<CastInst, GetElementPtrInst>(U) ? Pointers : Others)
          .insert(cast<Instruction>(U));
}

bool ObjectRewriter::rewriteTypeOfOrBarrier(CallInst &Call) {
  if (auto *TypeOf = dyn_cast<TypeOfInst>(&Call);
      TypeOf && Users.isPointer(TypeOf->getObject())) {
    foldTypeOf(Call, Alloc);
    Ctx.Order.erase(Call);
    return true;
  }

  auto *Barrier = match<WriteBarrierInst>(&Call, Ctx.D);
  if (!Barrier)
    return false;
  for (Use &U : Barrier->args()) {
    if (!Users.isPointer(U))
      continue;
    if (!Barrier->isChild(U)) {
      Ctx.Order.erase(Call);
      return true;
    }
    U.set(Constant::getNullValue(U->getType()));
  }
  return none_of(Call.operands(), [&](Value *V) { return Users.isPointer(V); });
}

bool ObjectRewriter::isPreserveOfObject(CallInst &Call) const {
  return isa<PreserveBeginInst>(Call) &&
         any_of(Call.args(), [&](Value *V) { return Users.isPointer(V); });
}

void ObjectRewriter::replaceOperands(CallInst &Call, Value *Root) {
  for (Use &U : Call.operands())
    if (Users.isPointer(U))
      U.set(Root ? Root : Constant::getNullValue(U->getType()));
}

void ObjectRewriter::dropFrom(CallInst &Call) {
  bool IsPreserve = isPreserveOfObject(Call);
  replaceOperands(Call);
  if (!IsPreserve)
    return;
  // An attribute such as nonnull no longer holds.
  Call.setAttributes({});
  if (all_of(Call.operands(), IsaPred<Constant>) &&
      all_of(Call.users(), IsaPred<PreserveEndInst>))
    EmptyPreserves.push_back(&Call);
}

void ObjectRewriter::eraseStore(StoreInst &Store) {
  if (auto *Stored = match<AllocInst>(Store.getValueOperand(), Ctx.D))
    Ctx.Released.push_back(Stored);
  Store.eraseFromParent();
}

void ObjectRewriter::finish() {
  for (CallInst *Begin : EmptyPreserves) {
    while (!Begin->use_empty())
      Ctx.Order.erase(*Begin->user_back());
    Ctx.Order.erase(*Begin);
  }
  for (Instruction *Pointer : reverse(drop_begin(Users.Pointers)))
    Pointer->eraseFromParent();
  assert(Alloc.use_empty() && "a use of the object was not rewritten");
}

Type *ObjectRewriter::getBitsType(uint64_t Size) const {
  LLVMContext &C = Alloc.getContext();
  if (Ctx.D.has(Feature::StackObjectsInWords)) {
    Type *Word = Type::getInt64Ty(C);
    uint64_t Count = divideCeil(Size, 8);
    return Count == 1 ? Word : ArrayType::get(Word, Count);
  }
  if (Ctx.DL.isLegalInteger(Size * 8))
    return Type::getIntNTy(C, Size * 8);
  return ArrayType::get(Type::getInt8Ty(C), Size);
}

MaybeAlign ObjectRewriter::getUniformAlign() const {
  if (!Ctx.D.has(Feature::StackObjectsInWords))
    return std::nullopt;
  return std::max(Align(16), Alloc.getRetAlign().valueOrOne());
}

AllocaInst *ObjectRewriter::createAlloca(Type *Ty, Align Alignment,
                                         Value *Count) {
  return IRBuilder<>(&Prologue).Insert(
      new AllocaInst(Ty, Ctx.DL.getAllocaAddrSpace(), Count, Alignment));
}

bool ObjectRewriter::needsInitialization() const {
  return isa<AllocMemoryInst>(Alloc) ||
         !hasAllocKind(Alloc, AllocFnKind::Uninitialized);
}

void ObjectRewriter::initializeBits(AllocaInst &Slot) {
  if (!needsInitialization() || !Ctx.D.has(Feature::StackObjectsInitialized))
    return;
  IRBuilder<> B(&Alloc);
  Type *Ty = Slot.getAllocatedType();
  if (Ctx.D.has(Feature::StackObjectsInWords)) {
    B.CreateMemSet(&Slot, B.getInt8(0),
                   Ctx.DL.getTypeAllocSize(Ty).getFixedValue(),
                   Slot.getAlign());
    return;
  }
  bool Zeroed = getAllocKind(Alloc) == AllocFnKind::Unknown ||
                hasAllocKind(Alloc, AllocFnKind::Zeroed);
  B.CreateAlignedStore(
      Zeroed ? Constant::getNullValue(Ty) : B.CreateFreeze(UndefValue::get(Ty)),
      &Slot, std::min(Ctx.DL.getABITypeAlign(Ty), Slot.getAlign()));
}

namespace {
class ObjectRemover : ObjectRewriter {
public:
  ObjectRemover(AllocInst &Alloc, RewriteContext &Ctx)
      : ObjectRewriter(Alloc, Ctx) {}

  void run() {
    for (Instruction *I : Users.Others) {
      auto *Call = dyn_cast<CallInst>(I);
      if (!Call)
        eraseStore(*cast<StoreInst>(I));
      else if (Call->getIntrinsicID() != Intrinsic::not_intrinsic)
        Ctx.Order.erase(*Call); // A memset or a lifetime marker.
      else if (!rewriteTypeOfOrBarrier(*Call))
        dropFrom(*Call);
    }
    finish();
  }
};
} // namespace

void julia::removeObject(AllocInst &Alloc, RewriteContext &Ctx) {
  ObjectRemover(Alloc, Ctx).run();
}
