//===- Choices.cpp - Reading one of several parameters --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For `(c ? t : u)[i]`, Julia copies the chosen tuple to the stack. A kernel's
/// parameters never change, so it is enough to remember which one was copied:
///
///   copy t or u to %slot       ->   %which = phi [0], [1]
///   load %slot[i]                   select %which, (load u[i]), (load t[i])
///
/// A choice between the addresses would make a back end copy them all.
///
//===----------------------------------------------------------------------===//

#include "Copies.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace llvm::julia;

/// Each costs a load, at each read.
static constexpr size_t MaxSources = 4;

namespace {
/// A parameter, and an offset in it.
using Source = std::pair<Argument *, uint64_t>;

/// All that is done with a slot.
struct SlotUses {
  MapVector<Source, SmallVector<MemTransferInst *, 1>> Copies;
  SmallVector<LoadInst *> Loads;
  SmallVector<Instruction *> Markers;
};
} // namespace

/// What \p Copy reads, if that is a parameter and fills all of \p Slot.
static std::optional<Source> getSource(MemTransferInst &Copy,
                                       const AllocaInst &Slot) {
  const DataLayout &DL = Copy.getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Copy.getRawSource()->getType()), 0);
  auto *Param =
      dyn_cast<Argument>(Copy.getRawSource()->stripAndAccumulateConstantOffsets(
          DL, Offset, /*AllowNonInbounds=*/false));
  auto *Size = dyn_cast<ConstantInt>(Copy.getLength());
  if (!Param || !(Param->hasByValAttr() || Param->hasByRefAttr()) ||
      !Param->onlyReadsMemory() || Copy.isVolatile() ||
      Copy.getDest() != &Slot || !Size ||
      Slot.getAllocationSize(DL) != TypeSize::getFixed(Size->getZExtValue()))
    return std::nullopt;
  return Source(Param, Offset.getZExtValue());
}

/// Nothing if \p Slot is used in any other way.
static std::optional<SlotUses> findUses(AllocaInst &Slot) {
  SlotUses Uses;
  SmallVector<Instruction *> Addresses = {&Slot};
  while (!Addresses.empty()) {
    for (User *U : Addresses.pop_back_val()->users()) {
      auto *I = cast<Instruction>(U);
      auto *Copy = dyn_cast<MemTransferInst>(I);
      if (isa<AddrSpaceCastInst, GetElementPtrInst>(I))
        Addresses.push_back(I);
      else if (I->isLifetimeStartOrEnd())
        Uses.Markers.push_back(I);
      else if (auto *Load = dyn_cast<LoadInst>(I); Load && Load->isSimple())
        Uses.Loads.push_back(Load);
      else if (auto From = Copy ? getSource(*Copy, Slot) : std::nullopt)
        Uses.Copies[*From].push_back(Copy);
      else
        return std::nullopt;
    }
  }
  return Uses;
}

/// The distance of \p Address from the start of its slot.
static Value *createOffset(IRBuilderBase &B, Value *Address) {
  Value *Offset = B.getInt64(0);
  for (; !isa<AllocaInst>(Address);
       Address = cast<Instruction>(Address)->getOperand(0))
    if (auto *GEP = dyn_cast<GetElementPtrInst>(Address)) {
      Value *Step = emitGEPOffset(&B, GEP->getDataLayout(), GEP,
                                  /*NoAssumptions=*/true);
      Offset = B.CreateAdd(B.CreateSExtOrTrunc(Step, B.getInt64Ty()), Offset);
    }
  return Offset;
}

/// Returns the variable that takes the place of \p Slot.
static AllocaInst *readSources(AllocaInst &Slot, const SlotUses &Uses) {
  IRBuilder<> B(&Slot);
  AllocaInst *Which = B.CreateAlloca(B.getInt32Ty(), nullptr, "which");
  B.CreateStore(B.getInt32(0), Which);
  SmallVector<Instruction *> Done = Uses.Markers;
  for (auto [Number, Entry] : enumerate(Uses.Copies)) {
    for (MemTransferInst *Copy : Entry.second) {
      IRBuilder<>(Copy).CreateStore(B.getInt32(Number), Which);
      Done.push_back(Copy);
    }
  }
  for (LoadInst *Load : Uses.Loads) {
    B.SetInsertPoint(Load);
    Value *Offset = createOffset(B, Load->getPointerOperand());
    Value *Chosen = B.CreateLoad(B.getInt32Ty(), Which);
    Value *Result = nullptr;
    for (auto [Number, From] : enumerate(make_first_range(Uses.Copies))) {
      auto [Param, Start] = From;
      // An address is only as aligned in the parameter as its start is.
      Align Alignment = std::min(
          {Load->getAlign(), Slot.getAlign(),
           commonAlignment(Param->getParamAlign().valueOrOne(), Start)});
      Value *Part = B.CreateAlignedLoad(
          Load->getType(),
          B.CreatePtrAdd(Param, B.CreateAdd(Offset, B.getInt64(Start))),
          Alignment);
      Result = Result
                   ? B.CreateSelect(B.CreateICmpEQ(Chosen, B.getInt32(Number)),
                                    Part, Result)
                   : Part;
    }
    Load->replaceAllUsesWith(Result);
    Done.push_back(Load);
  }
  SmallVector<WeakTrackingVH> Operands;
  for (Instruction *I : Done) {
    append_range(Operands, I->operand_values());
    I->eraseFromParent();
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
  return Which;
}

void julia::readChosenParameters(Function &Kernel) {
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : Kernel.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      Slots.push_back(Slot);
  SmallVector<AllocaInst *> Variables;
  for (AllocaInst *Slot : Slots)
    if (std::optional<SlotUses> Uses = findUses(*Slot);
        Uses && !Uses->Copies.empty() && Uses->Copies.size() <= MaxSources)
      Variables.push_back(readSources(*Slot, *Uses));
  if (!Variables.empty()) {
    DominatorTree DT(Kernel);
    PromoteMemToReg(Variables, DT);
  }
}
