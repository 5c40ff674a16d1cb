//===- AllocMove.cpp - Move an object to the stack whole ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object with accesses at unknown offsets, or whose address is taken, keeps
/// its layout. It holds either bits alone, or references alone: then its alloca
/// is an array of references, which root placement moves into the GC frame.
///
//===----------------------------------------------------------------------===//

#include "AllocRewriter.h"
#include "MemoryHeader.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

/// Finds the overload of the intrinsic \p Call for an object on the stack.
static bool findStackOverload(CallInst &Call, const ObjectUsers &Users,
                              const DataLayout &DL,
                              SmallVectorImpl<Type *> &Overloads) {
  Type *StackTy = PointerType::get(Call.getContext(), DL.getAllocaAddrSpace());
  SmallVector<Type *, 4> Params;
  for (Value *Arg : Call.args())
    Params.push_back(Users.isPointer(Arg)
                         ? Arg->getType()->getWithNewType(StackTy)
                         : Arg->getType());
  return !Call.getFunctionType()->isVarArg() &&
         Intrinsic::getIntrinsicSignature(
             Call.getIntrinsicID(),
             FunctionType::get(Call.getType(), Params, /*isVarArg=*/false),
             Overloads);
}

/// Whether the intrinsic \p Call may move references into or out of memory, or
/// hand on a pointer to the object.
static bool carriesPointers(CallInst &Call, const ObjectUsers &Users) {
  if (containsSpecialPointer(Call.getType()))
    return true;
  return any_of(Call.args(), [&](Use &U) {
    if (U->getType()->isPointerTy())
      return false;
    if (!Users.isPointer(U))
      return containsTrackedPointer(U->getType());
    // A vector of pointers into the object, which must serve as addresses.
    Intrinsic::ID ID = Call.getIntrinsicID();
    return ID != Intrinsic::masked_gather &&
           (ID != Intrinsic::masked_scatter || U.getOperandNo() == 0);
  });
}

bool julia::canMoveObject(AllocInst &Alloc, const DataLayout &DL) {
  ObjectUsers Users(Alloc);
  return all_of(Users.Others, [&](Instruction *I) {
    auto *Call = dyn_cast<CallInst>(I);
    if (!Call || Call->getIntrinsicID() == Intrinsic::not_intrinsic)
      return true;
    SmallVector<Type *, 4> Overloads;
    // An element-wise atomic intrinsic is invalid without its alignments.
    return !(isa<AnyMemIntrinsic>(Call) && !isa<MemIntrinsic>(Call)) &&
           !carriesPointers(*Call, Users) &&
           findStackOverload(*Call, Users, DL, Overloads);
  });
}

namespace {
class ObjectMover : ObjectRewriter {
public:
  ObjectMover(AllocInst &Alloc, const EscapeInfo &Info, RewriteContext &Ctx)
      : ObjectRewriter(Alloc, Ctx), Info(Info) {}

  void run(uint64_t Size);

private:
  Align getAlignment(uint64_t Size) const;
  void createCopy(uint64_t Size);
  void rewritePointers();
  void rewriteCall(CallInst &Call);
  void rewriteIntrinsic(CallInst &Call);
  /// The stack pointer for \p Pointer as a \p Ty, for use at \p At.
  Value *getRawPointer(Value *Pointer, Type *Ty, Instruction &At);

  const EscapeInfo &Info;
  AllocaInst *Copy = nullptr;
  SmallDenseMap<Value *, Value *, 16> StackPointers;
};
} // namespace

Align ObjectMover::getAlignment(uint64_t Size) const {
  if (MaybeAlign Uniform = getUniformAlign())
    return *Uniform;
  Align Alignment(Size <= 1 ? 1 : std::min<uint64_t>(16, NextPowerOf2(Size)));
  // Those at a variable offset are not among Info.Accesses.
  for (Instruction *I : Users.Others)
    if (isa<LoadInst, StoreInst>(I))
      Alignment = std::max(Alignment, getLoadStoreAlignment(I));
  for (const ObjectAccess &Access : Info.Accesses)
    Alignment = std::max(Alignment, Access.Alignment);
  return Alignment;
}

void ObjectMover::createCopy(uint64_t Size) {
  IRBuilder<> B(Alloc.getContext());
  if (Size == 0) {
    Copy = createAlloca(B.getInt8Ty(), Align(1), B.getInt64(0));
  } else if (Info.HasRefs) {
    Type *RefTy = getTrackedPointerType(B.getContext());
    uint64_t RefSize = Ctx.DL.getTypeAllocSize(RefTy);
    // Only a memset can reach a last part that is too small for a reference.
    bool IsFilled =
        any_of(Users.Others, [](Instruction *I) { return isa<MemSetInst>(I); });
    uint64_t Count = IsFilled ? divideCeil(Size, RefSize) : Size / RefSize;
    Copy = createAlloca(RefTy, getAlignment(Size), B.getInt64(Count));
  } else {
    Copy = createAlloca(getBitsType(Size), getAlignment(Size));
  }
  Copy->takeName(&Alloc);
  Copy->copyMetadata(Alloc);
  // These are valid on a call, but not on an alloca.
  for (unsigned Kind :
       {LLVMContext::MD_tbaa, LLVMContext::MD_prof, LLVMContext::MD_memprof,
        LLVMContext::MD_callsite, LLVMContext::MD_mmra, LLVMContext::MD_range})
    Copy->setMetadata(Kind, nullptr);

  Lifetime Life = Ctx.Lifetimes.compute(Alloc, Info);
  Ctx.Lifetimes.mark(*Copy, Size, Life);
  if (Size != 0 && !Info.HasRefs)
    initializeBits(*Copy);
}

void ObjectMover::rewritePointers() {
  StackPointers[&Alloc] = Copy;
  for (Instruction *I : drop_begin(Users.Pointers)) {
    Value *New = StackPointers.lookup(I->getOperand(0));
    if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
      SmallVector<Value *, 4> Indices(GEP->indices());
      auto *NewGEP = GetElementPtrInst::Create(GEP->getSourceElementType(), New,
                                               Indices, "", GEP->getIterator());
      NewGEP->setIsInBounds(GEP->isInBounds());
      NewGEP->takeName(GEP);
      NewGEP->copyMetadata(*GEP);
      New = NewGEP;
    }
    StackPointers[I] = New;
  }
}

Value *ObjectMover::getRawPointer(Value *Pointer, Type *Ty, Instruction &At) {
  Ctx.ExposedStackMemory = true;
  Value *New = StackPointers.lookup(Pointer);
  return IRBuilder<>(New == Copy ? &Prologue : &At)
      .CreateAddrSpaceCast(New, Ty);
}

void ObjectMover::rewriteIntrinsic(CallInst &Call) {
  SmallVector<Type *, 4> Overloads;
  [[maybe_unused]] bool Found =
      findStackOverload(Call, Users, Ctx.DL, Overloads);
  assert(Found && "canMoveObject was not asked");
  SmallVector<Value *, 4> Args;
  for (Value *Arg : Call.args())
    Args.push_back(Users.isPointer(Arg) ? StackPointers.lookup(Arg) : Arg);

  // Bundles and parameter attributes may describe the heap object, so only
  // those that the call is invalid without are kept. It is no tail call either.
  SmallVector<OperandBundleDef, 1> Bundles;
  for (unsigned Tag :
       {LLVMContext::OB_funclet, LLVMContext::OB_convergencectrl})
    if (std::optional<OperandBundleUse> Bundle = Call.getOperandBundle(Tag))
      Bundles.emplace_back(*Bundle);
  CallInst *New = IRBuilder<>(&Call).CreateCall(
      declareIntrinsic(*Call.getModule(), Call.getIntrinsicID(), Overloads),
      Args, Bundles);
  AttributeList Attrs = Call.getAttributes();
  New->setAttributes(AttributeList::get(Call.getContext(), Attrs.getFnAttrs(),
                                        Attrs.getRetAttrs(), {}));
  for (unsigned I = 0, E = Call.arg_size(); I != E; ++I)
    if (Attrs.hasParamAttr(I, Attribute::ElementType))
      New->addParamAttr(I, Attrs.getParamAttr(I, Attribute::ElementType));
  if (Call.isNoTailCall())
    New->setTailCallKind(CallInst::TCK_NoTail);
  Ctx.Order.replace(Call, *New);
}

void ObjectMover::rewriteCall(CallInst &Call) {
  if (Call.getIntrinsicID() != Intrinsic::not_intrinsic)
    return rewriteIntrinsic(Call);
  if (rewriteTypeOfOrBarrier(Call))
    return;

  if (auto *Address = dyn_cast<PointerFromObjrefInst>(&Call);
      Address && Users.isPointer(Address->getObject())) {
    Call.replaceAllUsesWith(
        getRawPointer(Address->getObject(), Call.getType(), Call));
    Ctx.Order.erase(Call);
  } else if (auto *Loaded = match<GCLoadedInst>(&Call, Ctx.D)) {
    for (Use &U : Loaded->args())
      if (Loaded->isData(U) && Users.isPointer(U))
        U.set(getRawPointer(U, U->getType(), Call));
    dropFrom(Call);
  } else if (Info.HasRefs) {
    replaceOperands(Call, Copy);
  } else {
    dropFrom(Call);
  }
}

void ObjectMover::run(uint64_t Size) {
  std::optional<MemoryHeader> Header;
  if (auto *Memory = dyn_cast<AllocMemoryInst>(&Alloc))
    Header.emplace(*Memory, Ctx.D);

  createCopy(Size);
  rewritePointers();
  for (Instruction *I : Users.Others) {
    if (auto *Call = dyn_cast<CallInst>(I)) {
      rewriteCall(*Call);
      continue;
    }
    for (Use &U : I->operands())
      if (Users.isPointer(U))
        U.set(StackPointers.lookup(U));
  }
  finish();

  if (Header) {
    Header->materialize(*Copy, Ctx.Order);
    Ctx.ExposedStackMemory = true;
  }
}

void julia::moveObject(AllocInst &Alloc, uint64_t Size, const EscapeInfo &Info,
                       RewriteContext &Ctx) {
  ObjectMover(Alloc, Info, Ctx).run(Size);
}
