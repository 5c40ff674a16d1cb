//===- Objects.cpp - Lower objects on a GPU -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object that survives optimization keeps Julia's layout: aligned to 16,
/// with its type tag in the word before it. Its memory comes from gpu_malloc if
/// the module defines that, and else from an arena. Nothing is ever freed, so
/// whatever serves the collector is dropped.
///
//===----------------------------------------------------------------------===//

#include "AllocationRemarks.h"
#include "DeviceModule.h"
#include "Hooks.h"
#include "HostAddresses.h"
#include "Placeholders.h"
#include "Symbols.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr uint64_t TagSize = 8;
static constexpr StringLiteral CounterName = "julia_heap_used";

namespace {
class Heap {
public:
  explicit Heap(DeviceModule &DM) : DM(DM), Malloc(getHook(DM, hook::Malloc)) {}

  /// Emits an allocation with \p Size bytes of payload, which throws if it
  /// fails.
  Value *allocate(IRBuilderBase &B, Value *Size, Value *Tag);

private:
  Value *takeFromArena(IRBuilderBase &B, Value *Size);
  Value *takeFromMalloc(IRBuilderBase &B, Value *Size);
  void createArena();

  DeviceModule &DM;
  Function *Malloc;
  GlobalVariable *Arena = nullptr;
  GlobalVariable *Counter = nullptr;
};
} // namespace

static constexpr StringLiteral OutOfMemory = "OutOfMemoryError";

static void throwIf(IRBuilderBase &B, Value *Failed, StringRef Exception) {
  Instruction *Rest = &*B.GetInsertPoint();
  DebugLoc Location = B.getCurrentDebugLocation();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Failed, Rest->getIterator(), /*Unreachable=*/true,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.SetCurrentDebugLocation(Location);
  ThrowInst::create(B, Exception);
  B.SetInsertPoint(Rest);
  B.SetCurrentDebugLocation(Location);
}

static Value *limit(IRBuilderBase &B, Value *Size) {
  Size = B.CreateZExtOrTrunc(Size, B.getInt64Ty());
  Value *Huge = B.getInt64(HugeSize);
  return B.CreateSelect(B.CreateICmpULT(Size, Huge), Size, Huge);
}

void Heap::createArena() {
  LLVMContext &Ctx = DM.M.getContext();
  Arena =
      DM.createGlobal(Constant::getNullValue(ArrayType::get(
                          Type::getInt8Ty(Ctx),
                          std::max<uint64_t>(DM.Opts.HeapSize, HeapAlignment))),
                      /*IsConstant=*/false, Align(HeapAlignment), "julia_heap");
  Counter = DM.M.getNamedGlobal(CounterName);
  if (Counter && !Counter->isDeclaration() && !Counter->isConstant() &&
      Counter->getValueType()->isIntegerTy(64))
    return;
  Counter = DM.createGlobal(ConstantInt::get(Type::getInt64Ty(Ctx), 0),
                            /*IsConstant=*/false, Align(8), CounterName);
  // The user's code may declare the counter, to read it.
  if (GlobalVariable *Declared = DM.M.getNamedGlobal(CounterName);
      Declared && Declared->isDeclaration()) {
    Counter->takeName(Declared);
    Declared->replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
        Counter, Declared->getType()));
    Declared->eraseFromParent();
  }
  exportSymbol(*Counter);
  Counter->setExternallyInitialized(true);
}

/// The counter moves by whole multiples of 16. An object starts 16 bytes after
/// the counter's old value, and so may end 8 bytes after its new one, where the
/// next object has nothing.
Value *Heap::takeFromArena(IRBuilderBase &B, Value *Size) {
  if (!Arena)
    createArena();
  Value *Step =
      B.CreateAnd(B.CreateAdd(Size, B.getInt64(TagSize + HeapAlignment - 1)),
                  -uint64_t(HeapAlignment));
  Value *Used = B.CreateAtomicRMW(
      AtomicRMWInst::Add, Counter, Step, Align(8), AtomicOrdering::Monotonic,
      B.getContext().getOrInsertSyncScopeID(DM.Target.DeviceScope));
  Value *Start = B.CreateAdd(Used, B.getInt64(HeapAlignment));
  throwIf(
      B,
      B.CreateICmpUGT(B.CreateAdd(Start, Size), B.getInt64(DM.Opts.HeapSize)),
      OutOfMemory);
  return B.CreateInBoundsPtrAdd(Arena, Start);
}

/// Assumes no more than that gpu_malloc aligns to 8.
Value *Heap::takeFromMalloc(IRBuilderBase &B, Value *Size) {
  Value *Block =
      callHook(B, *Malloc, B.CreateAdd(Size, B.getInt64(HeapAlignment)));
  if (Block->getType()->isIntegerTy())
    Block = B.CreateIntToPtr(Block, B.getPtrTy(DM.Target.GenericAddrSpace));
  throwIf(B, B.CreateIsNull(Block), OutOfMemory);
  Value *Misalignment =
      B.CreateAnd(B.CreatePtrToInt(Block, B.getInt64Ty()), HeapAlignment - 1);
  return B.CreateInBoundsPtrAdd(
      Block, B.CreateSub(B.getInt64(HeapAlignment), Misalignment));
}

static Value *getTagAddress(IRBuilderBase &B, Value *Object) {
  return B.CreateInBoundsPtrAdd(Object, B.getInt64(-TagSize));
}

Value *Heap::allocate(IRBuilderBase &B, Value *Size, Value *Tag) {
  Value *Object = Malloc ? takeFromMalloc(B, Size) : takeFromArena(B, Size);
  B.CreateAlignedStore(Tag, getTagAddress(B, Object), Align(TagSize));
  return Object;
}

/// A Memory holds its length and the address of its data, which follows.
static Value *allocateMemory(IRBuilderBase &B, Heap &Objects,
                             AllocMemoryInst &Alloc) {
  const uint64_t HeaderSize = getInlineDataOffset(TagSize);
  Value *Bytes = limit(B, Alloc.getSize());
  Value *Memory = Objects.allocate(
      B, B.CreateAdd(Bytes, B.getInt64(HeaderSize)), Alloc.getTypeTag());
  Value *Data = B.CreateInBoundsPtrAdd(Memory, B.getInt64(HeaderSize));
  B.CreateStore(B.CreateZExtOrTrunc(Alloc.getLength(), B.getInt64Ty()), Memory);
  B.CreateStore(B.CreateAddrSpaceCast(Data, B.getPtrTy()),
                B.CreateInBoundsPtrAdd(Memory, B.getInt64(8)));
  Value *Zeroed =
      B.CreateSelect(B.CreateIsNull(Alloc.getZeroFlag()), B.getInt64(0), Bytes);
  B.CreateMemSet(Data, B.getInt8(0), Zeroed, Align(HeapAlignment));
  return Memory;
}

static void replaceWith(Instruction *Old, Value *New) {
  if (isa<Instruction>(New) && !New->hasName())
    New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

/// A function that tells whether an object is one of \p Objects. Null if there
/// are none.
static Function *createMembershipTest(Module &M, ArrayRef<Constant *> Objects) {
  if (Objects.empty())
    return nullptr;
  IRBuilder<> B(M.getContext());
  Function *F =
      Function::Create(FunctionType::get(B.getInt1Ty(), {B.getPtrTy()}, false),
                       GlobalValue::InternalLinkage, "julia_is_on_host", M);
  // A call for each type test, and not a comparison for each object too.
  if (Objects.size() <= 4)
    F->addFnAttr(Attribute::AlwaysInline);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  SmallVector<Value *> Matches;
  for (Constant *Object : Objects)
    Matches.push_back(B.CreateICmpEQ(
        F->getArg(0), B.CreateAddrSpaceCast(Object, B.getPtrTy())));
  B.CreateRet(B.CreateOr(Matches));
  return F;
}

/// An object on the host that has come through memory escapes jl-device-check.
/// The IR does not tell its type, but a throw is better than a wild read.
static void lowerTypeOf(TypeOfInst &TypeOf, Function *IsOnHost) {
  IRBuilder<> B(&TypeOf);
  Value *Object = TypeOf.getObject();
  if (IsOnHost)
    throwIf(
        B, B.CreateCall(IsOnHost, B.CreateAddrSpaceCast(Object, B.getPtrTy())),
        "the type of an object on the host is not known; test with === first");
  replaceWith(&TypeOf,
              B.CreateAlignedLoad(TypeOf.getType(), getTagAddress(B, Object),
                                  Align(TagSize)));
}

/// There is no collector to let run during a call, and jl-device-boxes has
/// spelled out the zeroing.
static void dropBundles(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    for (StringRef Tag :
         {bundle::Transition, bundle::PointerOffsets, bundle::ZeroInit}) {
      std::optional<OperandBundleUse> Bundle =
          Call ? Call->getOperandBundle(Tag) : std::nullopt;
      if (!Bundle)
        continue;
      auto *New = cast<CallInst>(CallBase::removeOperandBundle(
          Call, Bundle->getTagID(), Call->getIterator()));
      New->copyMetadata(*Call);
      replaceWith(std::exchange(Call, New), New);
    }
  }
}

void DeviceObjectsPass::lower(DeviceModule &DM) {
  explainAllocations(DM);
  for (WriteBarrierInst *Barrier : DM.getCalls<WriteBarrierInst>())
    Barrier->eraseFromParent();
  for (BlackboxInst *Box : DM.getCalls<BlackboxInst>())
    replaceWith(Box, Box->getObject());
  // Only dead address computations can still use it.
  for (GetPGCStackInst *Getter : DM.getCalls<GetPGCStackInst>())
    replaceWith(Getter, PoisonValue::get(Getter->getType()));
  Function *IsOnHost =
      createMembershipTest(DM.M, findEscapingHostObjects(DM.M));
  for (TypeOfInst *TypeOf : DM.getCalls<TypeOfInst>())
    lowerTypeOf(*TypeOf, IsOnHost);

  Heap Objects(DM);
  for (AllocInst *Alloc : DM.getCalls<AllocInst>()) {
    IRBuilder<> B(Alloc);
    auto *Memory = dyn_cast<AllocMemoryInst>(Alloc);
    Value *Object = Memory ? allocateMemory(B, Objects, *Memory)
                           : Objects.allocate(B, limit(B, Alloc->getSize()),
                                              Alloc->getTypeTag());
    replaceWith(Alloc, B.CreateAddrSpaceCast(Object, Alloc->getType()));
  }
  for (Function &F : DM.M)
    dropBundles(F);
  forgetInferredEffects(DM.M);
}
