//===- MemoryHeader.cpp - A Memory on the stack ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemoryHeader.h"
#include "InstructionOrder.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

uint64_t MemoryHeader::getDataOffset(const DataLayout &DL) {
  return getInlineDataOffset(DL.getPointerSize());
}

uint64_t MemoryHeader::getMaxDataSize(const DataLayout &DL) {
  return MaxCellSize - std::min<uint64_t>(MaxCellSize, DL.getPointerSize() +
                                                           getDataOffset(DL));
}

MemoryHeader::MemoryHeader(AllocMemoryInst &Alloc, const Dialect &D)
    : Alloc(Alloc), D(D), DL(D.getModule().getDataLayout()) {
  // Each pointer is followed through one of its operands, so none comes twice.
  Worklist.push_back({&Alloc, 0});
  while (!Worklist.empty()) {
    auto [Pointer, Offset] = Worklist.pop_back_val();
    for (Use &U : Pointer->uses())
      visit(U, Offset);
  }
  MayChange |= any_of(PointerStores, [&](StoreInst *Store) {
    return !DataAddressStores.contains(Store);
  });
  MayBeRead |= DataAddressStores.size() > PointerStores.size();
}

bool MemoryHeader::touchesPointer(ObjectOffset Offset,
                                  std::optional<uint64_t> Size) const {
  uint64_t Begin = DL.getPointerSize();
  if (!Offset)
    return true;
  if (*Offset >= 2 * Begin)
    return false;
  return !Size ||
         (*Size != 0 && SaturatingAdd<uint64_t>(*Offset, *Size) > Begin);
}

void MemoryHeader::visit(Use &U, ObjectOffset Offset) {
  auto &I = *cast<Instruction>(U.getUser());
  if (Type *Ty = getTypeAccessedThrough(U))
    visitAccess(I, Ty, Offset);
  else if (isa<AddrSpaceCastInst, BitCastInst>(I))
    Worklist.push_back({&I, Offset});
  else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    Worklist.push_back({&I, getOffsetAfter(*GEP, Offset, DL)});
  else if (auto *Call = dyn_cast<CallInst>(&I))
    visitCall(*Call, U, Offset);
  else if (!isa<StoreInst>(I))
    MayChange = true;
  else if (Offset == getDataOffset(DL))
    DataAddressStores.insert(cast<StoreInst>(&I));
  else
    MayBeRead = true;
}

void MemoryHeader::visitAccess(Instruction &I, Type *Ty, ObjectOffset Offset) {
  std::optional<uint64_t> Size;
  if (!Ty->isScalableTy())
    Size = DL.getTypeStoreSize(Ty).getFixedValue();
  if (!touchesPointer(Offset, Size))
    return;
  bool IsExact = Offset == DL.getPointerSize() &&
                 isPointerIn(Ty, AddrSpace::Generic) && !I.isVolatile();
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    if (IsExact)
      PointerLoads.push_back(Load);
    else
      MayBeRead = true;
  } else if (IsExact && !I.isAtomic()) {
    PointerStores.push_back(cast<StoreInst>(&I));
  } else {
    MayChange = true;
  }
}

void MemoryHeader::visitCall(CallInst &Call, Use &U, ObjectOffset Offset) {
  if (Call.isBundleOperand(&U) || Call.isLifetimeStartOrEnd())
    return;
  if (isa<MemSetInst, MemTransferInst>(Call)) {
    auto &Mem = cast<MemIntrinsic>(Call);
    std::optional<uint64_t> Size;
    if (auto *Length = dyn_cast<ConstantInt>(Mem.getLength()))
      Size = Length->getLimitedValue();
    if (touchesPointer(Offset, Size))
      (&U == &Mem.getRawDestUse() ? MayChange : MayBeRead) = true;
    return;
  }
  switch (classify(&Call, D)) {
  case IntrinsicKind::GCLoaded:
    if (cast<GCLoadedInst>(Call).isData(U))
      Worklist.push_back({&Call, Offset});
    break;
  case IntrinsicKind::PointerFromObjref:
    Worklist.push_back({&Call, Offset});
    break;
  case IntrinsicKind::TypeOf:
  case IntrinsicKind::WriteBarrier:
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
  case IntrinsicKind::PreserveBegin:
    break;
  default:
    MayChange = true;
  }
}

void MemoryHeader::materialize(AllocaInst &Copy, InstructionOrder &Order) {
  IRBuilder<> B(&Alloc);
  Type *IntPtrTy = B.getIntPtrTy(DL);
  auto GetAddress = [&](uint64_t Offset) {
    return B.CreateInBoundsPtrAdd(&Copy, ConstantInt::get(IntPtrTy, Offset));
  };
  Align WordAlign = DL.getPointerABIAlignment(AddrSpace::Generic);
  B.CreateAlignedStore(Alloc.getLength(), GetAddress(0), WordAlign);
  Value *Data =
      B.CreateAddrSpaceCast(GetAddress(getDataOffset(DL)), B.getPtrTy());
  if (MayChange || MayBeRead)
    B.CreateAlignedStore(Data, GetAddress(DL.getPointerSize()), WordAlign);
  else
    for (StoreInst *Store : PointerStores)
      Store->eraseFromParent();
  if (MayChange)
    return;

  SmallSetVector<GCLoadedInst *, 4> Wrappers;
  for (LoadInst *Load : PointerLoads) {
    for (Use &U : Load->uses())
      if (auto *Loaded = match<GCLoadedInst>(U.getUser(), D);
          Loaded && Loaded->isData(U))
        Wrappers.insert(Loaded);
    Load->replaceAllUsesWith(Data);
    Load->eraseFromParent();
  }
  // LLVM would merge two casts into one from the stack's own address space,
  // which the GC invariants forbid for data pointers.
  if (Copy.getType() != Data->getType())
    return;
  // Stack memory has no owner to keep alive.
  for (GCLoadedInst *Loaded : Wrappers) {
    B.SetInsertPoint(Loaded);
    Loaded->replaceAllUsesWith(B.CreateAddrSpaceCast(Data, Loaded->getType()));
    Order.erase(*Loaded);
  }
}
