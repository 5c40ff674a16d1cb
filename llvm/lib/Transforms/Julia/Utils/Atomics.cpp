//===- Atomics.cpp - Expansions of atomic accesses ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Utils/Atomics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::julia;

AtomicAccess::AtomicAccess(const Instruction &I)
    : Address(I.getOperand(isa<StoreInst>(I))), Ty(I.getAccessType()),
      Alignment(
          TypeSwitch<const Instruction *, Align>(&I)
              .Case<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
                  [](auto *Access) { return Access->getAlign(); })),
      Ordering(getAccessOrdering(I)) {}

SmallVector<Instruction *> julia::getAtomicAccesses(Module &M) {
  SmallVector<Instruction *> Found;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (I.isAtomic() && !isa<FenceInst>(I))
        Found.push_back(&I);
  return Found;
}

void julia::makePlain(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(RMW);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
}

Instruction &julia::copyForCase(Instruction &I, Value *Condition) {
  Instruction *Then = nullptr;
  Instruction *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      Condition, I.getIterator(), &Then, &Else,
      MDBuilder(I.getContext()).createUnlikelyBranchWeights());
  Instruction *Copy = IRBuilder<>(Then).Insert(I.clone());
  if (!I.use_empty()) {
    PHINode *Result = IRBuilder<>(&I).CreatePHI(I.getType(), 2);
    I.replaceAllUsesWith(Result);
    Result->addIncoming(Copy, Then->getParent());
    Result->addIncoming(&I, Else->getParent());
  }
  I.moveBefore(*Else->getParent(), Else->getIterator());
  return *Copy;
}

bool julia::isPartOfWord(const Instruction &I) {
  return I.getDataLayout().getTypeSizeInBits(I.getAccessType()) < 32;
}

/// What the atomic access \p I, which writes, leaves in place of \p Old.
static Value *computeNewValue(IRBuilderBase &B, Instruction &I, Value *Old) {
  if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return buildAtomicRMWValue(RMW->getOperation(), B, Old,
                               RMW->getValOperand());
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return B.CreateSelect(B.CreateICmpEQ(Old, Exchange->getCompareOperand()),
                          Exchange->getNewValOperand(), Old);
  return cast<StoreInst>(I).getValueOperand();
}

void julia::expandOnWord(Instruction &I) {
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  const AtomicAccess Access(I);
  const SyncScope::ID Scope = *getAtomicSyncScopeID(&I);
  IRBuilder<> B(&I);
  Type *BitsTy = B.getIntNTy(I.getDataLayout().getTypeSizeInBits(Access.Ty));
  Type *WordTy = BitsTy;
  Value *Address = Access.Address;
  Value *Shift = nullptr;
  if (isPartOfWord(I)) {
    WordTy = B.getInt32Ty();
    Value *Offset = B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), 3);
    Address = B.CreatePtrAdd(Address, B.CreateNeg(Offset));
    Shift = B.CreateShl(B.CreateTrunc(Offset, WordTy), 3);
  }
  auto GetBits = [&](Value *Word) {
    return Shift ? B.CreateTrunc(B.CreateLShr(Word, Shift), BitsTy) : Word;
  };
  const Align Alignment(WordTy->getIntegerBitWidth() / 8);
  LoadInst *First =
      B.CreateAlignedLoad(WordTy, Address, Alignment, I.isVolatile());
  First->setAtomic(isa<LoadInst>(I) ? Access.Ordering : Relaxed, Scope);
  if (isa<LoadInst>(I)) {
    I.replaceAllUsesWith(B.CreateBitOrPointerCast(GetBits(First), Access.Ty));
    I.eraseFromParent();
    return;
  }

  BasicBlock *Before = I.getParent();
  BasicBlock *Loop = SplitBlock(Before, I.getIterator());
  BasicBlock *After = SplitBlock(Loop, I.getIterator());
  Loop->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Expected = B.CreatePHI(WordTy, 2);
  Value *OldBits = GetBits(Expected);
  Value *Old = B.CreateBitOrPointerCast(OldBits, Access.Ty);
  Value *New = B.CreateBitOrPointerCast(computeNewValue(B, I, Old), BitsTy);
  if (Shift) {
    Value *Changed = B.CreateZExt(B.CreateXor(OldBits, New), WordTy);
    New = B.CreateXor(Expected, B.CreateShl(Changed, Shift));
  }
  AtomicCmpXchgInst *Attempt = B.CreateAtomicCmpXchg(
      Address, Expected, New, Alignment,
      isStrongerThanUnordered(Access.Ordering) ? Access.Ordering : Relaxed,
      Relaxed, Scope);
  Attempt->setVolatile(I.isVolatile());
  Expected->addIncoming(First, Before);
  Expected->addIncoming(B.CreateExtractValue(Attempt, 0), Loop);
  B.CreateCondBr(B.CreateExtractValue(Attempt, 1), After, Loop);

  B.SetInsertPoint(&I);
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    Value *Same = B.CreateICmpEQ(Old, Exchange->getCompareOperand());
    Old = B.CreateInsertValue(PoisonValue::get(I.getType()), Old, 0);
    Old = B.CreateInsertValue(Old, Same, 1);
  }
  if (!isa<StoreInst>(I))
    I.replaceAllUsesWith(Old);
  I.eraseFromParent();
}

/// Whether the address of \p Slot can reach an atomic access of this module.
static bool mayReachAtomic(const Value &Slot) {
  SmallSetVector<const Value *, 8> Addresses;
  Addresses.insert(&Slot);
  for (size_t Next = 0; Next != Addresses.size(); ++Next) {
    for (const Use &U : Addresses[Next]->uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(I)) {
        Addresses.insert(I);
      } else if (const auto *Call = dyn_cast<CallBase>(I)) {
        const Function *Callee = Call->getCalledFunction();
        if (!Callee || !Callee->isDeclaration() ||
            Call->getType()->isPointerTy())
          return true;
      } else if (I->isAtomic() || !isa<LoadInst, StoreInst, ICmpInst>(I) ||
                 (isa<StoreInst>(I) && U.getOperandNo() == 0)) {
        return true;
      }
    }
  }
  return false;
}

/// Whether \p F may pass on an address on its stack, or on another module's.
static bool exposesStack(const Function &F) {
  if (F.isDeclaration())
    return false;
  if (!F.hasLocalLinkage() && !hasKernelConvention(F) && !F.arg_empty())
    return true;
  return any_of(F.args(),
                [](const Argument &Arg) {
                  return Arg.hasByValAttr() && mayReachAtomic(Arg);
                }) ||
         any_of(instructions(F), [](const Instruction &I) {
           return isa<AllocaInst>(I) && mayReachAtomic(I);
         });
}

static bool mayBeOnStack(const Value *Address) {
  if (Address->getType()->getPointerAddressSpace() != 0)
    return false;
  const Value *Object = getUnderlyingObject(Address);
  if (const auto *Arg = dyn_cast<Argument>(Object))
    return Arg->hasByValAttr() || !hasKernelConvention(*Arg->getParent());
  return !isa<GlobalValue>(Object);
}

void julia::makePlainOnStack(Module &M, Intrinsic::ID IsStack,
                             bool LoadsAndStores) {
  SmallVector<Instruction *> Accesses = getAtomicAccesses(M);
  erase_if(Accesses, [&](Instruction *I) {
    return (isa<LoadInst, StoreInst>(I) && !LoadsAndStores) ||
           !mayBeOnStack(AtomicAccess(*I).Address);
  });
  if (Accesses.empty() || none_of(M, exposesStack))
    return;
  for (Instruction *I : Accesses) {
    IRBuilder<> B(I);
    Value *OnStack =
        B.CreateIntrinsic(B.getInt1Ty(), IsStack, {AtomicAccess(*I).Address});
    makePlain(copyForCase(*I, OnStack));
  }
}
