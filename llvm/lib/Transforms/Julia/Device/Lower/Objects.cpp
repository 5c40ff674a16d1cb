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
/// with its type tag in the word before it. It goes to the stack if it can, and
/// else to the heap. No collector runs, so whatever serves one is dropped.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/AllocationRemarks.h"
#include "../Analysis/HostAddresses.h"
#include "../Analysis/StackObjects.h"
#include "../DeviceModule.h"
#include "../Placeholders.h"
#include "Heap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr uint64_t TagSize = 8;

static Value *limit(IRBuilderBase &B, Value *Size) {
  Size = B.CreateZExtOrTrunc(Size, B.getInt64Ty());
  Value *Huge = B.getInt64(HugeSize);
  return B.CreateSelect(B.CreateICmpULT(Size, Huge), Size, Huge);
}

static Value *getTagAddress(IRBuilderBase &B, Value *Object) {
  return B.CreateInBoundsPtrAdd(Object, B.getInt64(-TagSize));
}

static bool promisesZeros(const AllocInst &Alloc) {
  Attribute Kind = Alloc.getFnAttr(Attribute::AllocKind);
  return Kind.isValid() &&
         (Kind.getAllocKind() & AllocFnKind::Zeroed) != AllocFnKind::Unknown;
}

/// A Memory holds its length and the address of its data, which follows.
static Value *allocate(AllocInst &Alloc, const Placement &Places,
                       Heap &Memory) {
  IRBuilder<> B(&Alloc);
  auto *Elements = dyn_cast<AllocMemoryInst>(&Alloc);
  Value *Bytes = limit(B, Alloc.getSize());
  Value *Header = B.getInt64(Elements ? getInlineDataOffset(TagSize) : 0);
  Value *Size = B.CreateAdd(Bytes, Header);
  const auto *OnStack = Places.OnStack.find(&Alloc);
  Value *Object =
      OnStack == Places.OnStack.end()
          ? Memory.allocate(B, Size)
          : takeFromStack(B, cast<ConstantInt>(Size)->getZExtValue(),
                          OnStack->second);
  B.CreateAlignedStore(Alloc.getTypeTag(), getTagAddress(B, Object),
                       Align(TagSize));

  Value *Data = Object;
  Value *IsZeroed = B.getInt1(promisesZeros(Alloc));
  if (Elements) {
    Data = B.CreateInBoundsPtrAdd(Object, Header);
    B.CreateStore(B.CreateZExtOrTrunc(Elements->getLength(), B.getInt64Ty()),
                  Object);
    B.CreateStore(B.CreateAddrSpaceCast(Data, B.getPtrTy()),
                  B.CreateInBoundsPtrAdd(Object, B.getInt64(8)));
    IsZeroed = B.CreateOr(B.CreateIsNotNull(Elements->getZeroFlag()), IsZeroed);
  }
  if (IsZeroed != B.getFalse())
    B.CreateMemSet(Data, B.getInt8(0),
                   B.CreateSelect(IsZeroed, Bytes, B.getInt64(0)),
                   Align(HeapAlignment));
  return B.CreateAddrSpaceCast(B.CreateAddrSpaceCast(Object, B.getPtrTy()),
                               Alloc.getType());
}

static void replaceWith(Instruction *Old, Value *New) {
  if (isa<Instruction>(New) && !New->hasName())
    New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

/// The tag of an object on the host is read from a stand-in on the device.
static void lowerTypeTests(DeviceModule &DM) {
  SmallVector<TypeOfInst *> Tests = DM.getCalls<TypeOfInst>();
  if (Tests.empty())
    return;
  HostObjects Objects(DM.M);
  HostAddresses Host(DM, Objects);
  SmallVector<SmallVector<const Value *, 2>> Origins;
  for (TypeOfInst *TypeOf : Tests)
    Origins.push_back(Host.getOrigins(TypeOf->getArgOperandUse(0)));

  DenseMap<uint64_t, Constant *> StandIns;
  for (auto [TypeOf, OnHost] : zip_equal(Tests, Origins)) {
    IRBuilder<> B(TypeOf);
    Value *Given = TypeOf->getObject();
    Value *Readable = Given;
    auto AsGiven = [&](Constant *C) {
      return B.CreateAddrSpaceCast(C, Given->getType());
    };
    for (const Value *Origin : OnHost) {
      // jl-device-check refuses the others.
      const HostObject *Object =
          isa<Constant>(Origin) ? Objects.find(Origin) : nullptr;
      if (!Object)
        continue;
      Constant *&StandIn = StandIns[Object->Tag];
      if (!StandIn)
        StandIn = createConstantObject(DM, "", B.getInt64(Object->Tag), {});
      Value *Address =
          AsGiven(makeLiteralAddress(B.getContext(), Object->Address));
      Readable = B.CreateSelect(B.CreateICmpEQ(Given, Address),
                                AsGiven(StandIn), Readable);
    }
    TypeOf->setArgOperand(0, Readable);
  }
  for (TypeOfInst *TypeOf : Tests) {
    IRBuilder<> B(TypeOf);
    replaceWith(TypeOf,
                B.CreateAlignedLoad(TypeOf->getType(),
                                    getTagAddress(B, TypeOf->getObject()),
                                    Align(TagSize)));
  }
}

static void lowerAllocations(DeviceModule &DM, ArrayRef<AllocInst *> Allocs,
                             const Placement &Places) {
  Heap Memory(DM);
  for (AllocInst *Alloc : Allocs)
    replaceWith(Alloc, allocate(*Alloc, Places, Memory));
  // A callee may now use its caller's stack.
  for (Function &F : DM.M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isMustTailCall())
        Call->setTailCall(false);
  Memory.finish(Places.Givers);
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
  for (WriteBarrierInst *Barrier : DM.getCalls<WriteBarrierInst>())
    Barrier->eraseFromParent();
  for (BlackboxInst *Box : DM.getCalls<BlackboxInst>())
    replaceWith(Box, Box->getObject());
  // Only dead address computations can still use it.
  for (GetPGCStackInst *Getter : DM.getCalls<GetPGCStackInst>())
    replaceWith(Getter, PoisonValue::get(Getter->getType()));
  SmallVector<AllocInst *> Allocs = DM.getCalls<AllocInst>();
  Placement Places = Allocs.empty() ? Placement() : placeObjects(DM, Allocs);
  explainAllocations(DM, Places);
  lowerTypeTests(DM);
  HostObjects::erase(DM.M);
  if (!Allocs.empty())
    lowerAllocations(DM, Allocs, Places);

  for (Function &F : DM.M)
    dropBundles(F);
  forgetInferredEffects(DM.M);
}
