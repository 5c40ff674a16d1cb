//===- Boxes.cpp - Spell out new objects ----------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Rewrites, before optimization, what Julia leaves to its runtime or does for
/// its collector's sake, so that jl-alloc-opt sees plain allocations and
/// stores.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/AllocationRemarks.h"
#include "../Analysis/ExceptionNames.h"
#include "../DeviceModule.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/SmallTags.h"

using namespace llvm;
using namespace llvm::julia;

/// Whether \p Tag, which a type is compared with, is known to be another type
/// than one that the module has no constant for.
static bool isNamedTag(const Value *Tag, const HostObjects &Objects) {
  while (isa<CastInst, PointerFromObjrefInst>(Tag))
    Tag = cast<User>(Tag)->getOperand(0);
  if (isa<TypeOfInst>(Tag))
    return true;
  if (const auto *Number = dyn_cast<ConstantInt>(Tag);
      Number && Number->getValue().ult(SmallTagLimit))
    return true;
  const HostObject *Object = Objects.find(Tag);
  return Object && Object->Kind == HostObject::Type;
}

/// Whether the module might test for a type that it has no constant for.
static bool hasUnnamedTypeTest(const DeviceModule &DM,
                               const HostObjects &Objects) {
  SmallSetVector<const Value *, 8> Tags;
  for (const TypeOfInst *TypeOf : DM.getCalls<TypeOfInst>())
    Tags.insert(TypeOf);
  for (size_t Index = 0; Index != Tags.size(); ++Index) {
    for (const Use &U : Tags[Index]->uses()) {
      const User *Next = U.getUser();
      if (isa<CastInst, PointerFromObjrefInst, PHINode, SelectInst>(Next))
        Tags.insert(Next);
      else if (!isa<ICmpInst>(Next) ||
               !isNamedTag(Next->getOperand(1 - U.getOperandNo()), Objects))
        return true;
    }
  }
  return false;
}

/// The tag of a box of \p Type, such as "int64". Null if it cannot be known.
static Value *getBoxTag(DeviceModule &DM, const HostObjects &Objects,
                        IRBuilderBase &B, StringRef Type, bool MayGuess) {
  static constexpr std::pair<StringLiteral, StringLiteral> Floats[] = {
      {"float16", "Core.Float16"},
      {"float32", "Core.Float32"},
      {"float64", "Core.Float64"}};
  std::optional<uint64_t> Number = getSmallTag(Type, DM.D);
  for (auto [Index, Names] : enumerate(Floats)) {
    if (Names.first != Type)
      continue;
    const HostObject *Known = Objects.find(HostObject::Type, Names.second);
    if (Known && Known->Holder)
      return B.CreateLoad(B.getPtrTy(), Known->Holder);
    if (Known)
      Number = Known->Address;
    else if (MayGuess)
      Number = getUnnamedTag(Index);
  }
  return Number ? B.CreateIntToPtr(B.getInt64(*Number), B.getPtrTy()) : nullptr;
}

static void expandBox(DeviceModule &DM, const HostObjects &Objects,
                      CallInst &Box, StringRef Type, bool MayGuess) {
  PointerType *Tracked = getTrackedPointerType(Box.getContext());
  if (Box.getType() != Tracked || Box.arg_size() != 1 ||
      !Box.getArgOperand(0)->getType()->isSingleValueType())
    return;
  IRBuilder<> B(&Box);
  Value *Tag = getBoxTag(DM, Objects, B, Type, MayGuess);
  if (!Tag)
    return;
  Value *Payload = Box.getArgOperand(0);
  uint64_t Size = DM.M.getDataLayout().getTypeAllocSize(Payload->getType());
  CallInst *Object = createAllocation(B, Size, Tag);
  noteAllocatedType(*Object, getBoxedTypeName(Type));
  B.CreateStore(Payload,
                B.CreateAddrSpaceCast(Object, B.getPtrTy(AddrSpace::Derived)));
  Object->takeName(&Box);
  Box.replaceAllUsesWith(Object);
  Box.eraseFromParent();
}

static void expandZeroing(AllocObjInst &Alloc) {
  IRBuilder<> B(Alloc.getNextNode());
  B.SetCurrentDebugLocation(Alloc.getDebugLoc());
  auto GetField = [&](Value *Offset) {
    return B.CreateInBoundsPtrAdd(
        B.CreateAddrSpaceCast(&Alloc, B.getPtrTy(AddrSpace::Derived)), Offset);
  };
  auto IsInteger = [](const Use &U) { return U->getType()->isIntegerTy(); };
  for (unsigned I = 0, E = Alloc.getNumOperandBundles(); I != E; ++I) {
    OperandBundleUse Bundle = Alloc.getOperandBundleAt(I);
    if (!all_of(Bundle.Inputs, IsInteger))
      continue;
    if (Bundle.getTagName() == bundle::PointerOffsets)
      for (Value *Offset : Bundle.Inputs)
        B.CreateStore(Constant::getNullValue(Alloc.getType()),
                      GetField(Offset));
    if (Bundle.getTagName() == bundle::ZeroInit && Bundle.Inputs.size() == 2)
      B.CreateMemSet(GetField(Bundle.Inputs[0]), B.getInt8(0), Bundle.Inputs[1],
                     Align(1));
  }
}

/// Julia stores references with release ordering and loads them unordered, so
/// that its collector sees whole objects. A user's own release store looks the
/// same, but has an effect only where something acquires a reference.
static void makeCollectorAccessesPlain(Module &M) {
  SmallVector<StoreInst *> Releases;
  bool Acquires = false;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (!I.isAtomic() || isa<FenceInst>(I))
        continue;
      auto *Load = dyn_cast<LoadInst>(&I);
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!containsSpecialPointer(Store ? getLoadStoreType(Store)
                                        : I.getType()))
        continue;
      if (Load && Load->getOrdering() == AtomicOrdering::Unordered)
        Load->setAtomic(AtomicOrdering::NotAtomic);
      else if (!Store)
        Acquires = true;
      else if (Store->getOrdering() == AtomicOrdering::Unordered)
        Store->setAtomic(AtomicOrdering::NotAtomic);
      else if (Store->getOrdering() == AtomicOrdering::Release)
        Releases.push_back(Store);
    }
  }
  if (!Acquires)
    for (StoreInst *Store : Releases)
      Store->setAtomic(AtomicOrdering::NotAtomic);
}

void DeviceBoxesPass::lower(DeviceModule &DM) {
  HostObjects Objects(DM.M);
  bool MayGuess = !hasUnnamedTypeTest(DM, Objects);
  for (AllocObjInst *Alloc : DM.getCalls<AllocObjInst>())
    expandZeroing(*Alloc);
  for (AllocInst *Alloc : DM.getCalls<AllocInst>())
    noteAllocatedType(*Alloc, getAllocatedTypeName(*Alloc, Objects));
  for (Function &F : DM.M)
    if (StringRef Type = getRuntimeName(F); Type.consume_front("box_"))
      for (CallInst *Box : getDirectCalls(&F))
        expandBox(DM, Objects, *Box, Type, MayGuess);
  makeCollectorAccessesPlain(DM.M);
}
