//===- Atomics.cpp - Legalizing atomic operations -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The old atomicrmw takes integers only, so the other operations become loops
/// around a cmpxchg. The old compilers for NVPTX also ignore orderings, and
/// have no fence, no atomic load or store, and nothing narrower than a word.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::downgrade;

/// Widens a scope that the reader does not know.
static void legalizeScope(Downgrade &D, Instruction &I) {
  StringRef Name = getScopeName(I);
  Name.consume_back("-one-as");
  bool Known = Name == "singlethread" ||
               (D.TT.isAMDGPU() && !D.is32() &&
                is_contained({"agent", "wavefront", "workgroup"}, Name));
  setScope(I, I.getContext().getOrInsertSyncScopeID(Known ? Name : ""));
}

static Value *callMembar(Downgrade &D, IRBuilderBase &B, StringRef Scope) {
  if (Scope == "singlethread")
    return callAsm(B, "", B.getVoidTy());
  StringRef Level = Scope == "block"                          ? "cta"
                    : Scope == "cluster" || Scope == "device" ? "gl"
                                                              : "sys";
  return D.callOldIntrinsic(B, "llvm.nvvm.membar." + Level, B.getVoidTy(), {});
}

static IntegerType *getIntegerFor(const Downgrade &D, Type *Ty) {
  return Type::getIntNTy(Ty->getContext(),
                         D.M.getDataLayout().getTypeSizeInBits(Ty));
}

/// Atomically replaces the value of type \p Ty that \p I accesses with what
/// \p Update makes of it. Returns the previous value.
static Value *emitLoop(Downgrade &D, IRBuilderBase &B, Instruction &I, Type *Ty,
                       function_ref<Value *(Value *)> Update) {
  Value *Address = I.getOperand(0);
  IntegerType *FieldTy = getIntegerFor(D, Ty), *WordTy = FieldTy;
  Value *Shift = nullptr;
  if (D.isPTX() && FieldTy->getBitWidth() < 32) {
    WordTy = B.getInt32Ty();
    Value *Offset = B.CreateAnd(B.CreatePtrToInt(Address, WordTy), 3);
    Address = B.CreatePtrAdd(Address, B.CreateNeg(Offset));
    Shift = B.CreateShl(Offset, 3);
  }
  Align Alignment(WordTy->getBitWidth() / 8);
  // Only a guess, which the exchange checks.
  Value *First =
      B.CreateAlignedLoad(WordTy, Address, Alignment, /*isVolatile=*/true);

  BasicBlock *Before = I.getParent();
  BasicBlock *Loop = Before->splitBasicBlock(&I, "atomic.loop");
  BasicBlock *After = Loop->splitBasicBlock(&I, "atomic.done");
  Loop->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Word = B.CreatePHI(WordTy, 2);
  Value *Field =
      Shift ? B.CreateTrunc(B.CreateLShr(Word, Shift), FieldTy) : Word;
  Value *Previous = B.CreateBitOrPointerCast(Field, Ty);
  Value *Next = B.CreateBitOrPointerCast(Update(Previous), FieldTy);
  if (Shift)
    Next = B.CreateXor(
        Word,
        B.CreateShl(B.CreateZExt(B.CreateXor(Field, Next), WordTy), Shift));
  AtomicOrdering Ordering = getAccessOrdering(I);
  AtomicCmpXchgInst *CAS = B.CreateAtomicCmpXchg(
      Address, Word, Next, Alignment, Ordering,
      AtomicCmpXchgInst::getStrongestFailureOrdering(Ordering),
      *getAtomicSyncScopeID(&I));
  CAS->setVolatile(I.isVolatile());
  Word->addIncoming(First, Before);
  Word->addIncoming(B.CreateExtractValue(CAS, 0), Loop);
  B.CreateCondBr(B.CreateExtractValue(CAS, 1), After, Loop);
  B.SetInsertPoint(&I);
  return Previous;
}

/// The instructions of PTX that old readers reach through intrinsics.
static Value *callPTXAtomic(Downgrade &D, IRBuilderBase &B,
                            AtomicRMWInst &RMW) {
  Type *Ty = RMW.getType();
  Value *Address = RMW.getPointerOperand(), *Operand = RMW.getValOperand();
  AtomicRMWInst::BinOp Op = RMW.getOperation();
  std::string Name;
  if (Op == AtomicRMWInst::FAdd || Op == AtomicRMWInst::FSub) {
    if (!Ty->isFloatTy() &&
        !(Ty->isDoubleTy() && D.Target == DowngradeTarget::NVVM))
      return nullptr;
    Name = "add" + getSuffix(Ty);
    if (Op == AtomicRMWInst::FSub)
      Operand = B.CreateFNeg(Operand);
  } else if (Ty->isIntegerTy(32) && Op == AtomicRMWInst::UIncWrap) {
    Name = "inc.32";
  } else if (Ty->isIntegerTy(32) && Op == AtomicRMWInst::UDecWrap) {
    Name = "dec.32";
  } else {
    return nullptr;
  }
  return D.callOldIntrinsic(
      B, "llvm.nvvm.atomic.load." + Name + getSuffix(Address->getType(), Ty),
      Ty, {Address, Operand}, Ty);
}

static Value *legalizeRMW(Downgrade &D, IRBuilderBase &B, AtomicRMWInst &RMW) {
  Type *Ty = RMW.getType();
  IntegerType *IntTy = getIntegerFor(D, Ty);
  AtomicRMWInst::BinOp Op = RMW.getOperation();
  if (Op == AtomicRMWInst::Xchg && Ty != IntTy) {
    AtomicRMWInst *Exchange = B.CreateAtomicRMW(
        Op, RMW.getPointerOperand(),
        B.CreateBitOrPointerCast(RMW.getValOperand(), IntTy), RMW.getAlign(),
        RMW.getOrdering(), RMW.getSyncScopeID());
    Exchange->setVolatile(RMW.isVolatile());
    return B.CreateBitOrPointerCast(Exchange, Ty);
  }

  bool IsOld = Op <= AtomicRMWInst::UMin;
  if (D.isPTX()) {
    if (Value *Call = callPTXAtomic(D, B, RMW))
      return Call;
    IsOld &= Op != AtomicRMWInst::Nand &&
             is_contained({32U, 64U}, IntTy->getBitWidth());
  }
  if (IsOld)
    return nullptr;
  return emitLoop(D, B, RMW, Ty, [&](Value *Previous) {
    return buildAtomicRMWValue(Op, B, Previous, RMW.getValOperand());
  });
}

static Value *legalizeCmpXchg(Downgrade &D, IRBuilderBase &B,
                              AtomicCmpXchgInst &CAS) {
  // Failure could not be ordered more strongly than success. In LLVM 3.2 it
  // has no ordering of its own.
  CAS.setSuccessOrdering(CAS.getMergedOrdering());

  Value *Expected = CAS.getCompareOperand(), *Next = CAS.getNewValOperand();
  Type *Ty = Next->getType();
  IntegerType *IntTy = getIntegerFor(D, Ty);
  Value *Previous, *Success;
  if (Ty != IntTy && (D.is32() || D.isPTX())) {
    AtomicCmpXchgInst *Copy = B.CreateAtomicCmpXchg(
        CAS.getPointerOperand(), B.CreatePtrToInt(Expected, IntTy),
        B.CreatePtrToInt(Next, IntTy), CAS.getAlign(), CAS.getSuccessOrdering(),
        CAS.getFailureOrdering(), CAS.getSyncScopeID());
    Copy->setVolatile(CAS.isVolatile());
    Previous = B.CreateIntToPtr(B.CreateExtractValue(Copy, 0), Ty);
    Success = B.CreateExtractValue(Copy, 1);
  } else if (D.isPTX() && IntTy->getBitWidth() < 32) {
    Previous = emitLoop(D, B, CAS, Ty, [&](Value *Found) {
      Success = B.CreateICmpEQ(Found, Expected);
      return B.CreateSelect(Success, Next, Found);
    });
  } else {
    return nullptr;
  }
  Value *Pair =
      B.CreateInsertValue(PoisonValue::get(CAS.getType()), Previous, 0);
  return B.CreateInsertValue(Pair, Success, 1);
}

static Value *legalizeLoadOrStore(Downgrade &D, IRBuilderBase &B,
                                  Instruction &I) {
  Type *Ty = getLoadStoreType(&I);
  IntegerType *IntTy = getIntegerFor(D, Ty);
  bool IsLoad = isa<LoadInst>(I);
  if (Ty->isVectorTy() && Ty->isPtrOrPtrVectorTy()) {
    D.refuse(*Ty, "an atomic access of ");
    return nullptr;
  }
  if (Ty != IntTy && (Ty->isVectorTy() || D.is32())) {
    Instruction *Copy = I.clone();
    if (IsLoad)
      Copy->mutateType(IntTy);
    else
      Copy->setOperand(0, B.CreateBitOrPointerCast(I.getOperand(0), IntTy));
    Copy->dropUnknownNonDebugMetadata();
    B.Insert(Copy);
    return IsLoad ? B.CreateBitOrPointerCast(Copy, Ty) : Copy;
  }
  if (!D.isPTX() || IntTy->getBitWidth() > 64)
    return nullptr;
  // In PTX, a volatile access is a relaxed one.
  TypeSwitch<Instruction *>(&I).Case<LoadInst, StoreInst>([](auto *Access) {
    Access->setAtomic(AtomicOrdering::NotAtomic);
    Access->setVolatile(true);
  });
  return &I;
}

/// Whether the reader, which assumes natural alignment, may do \p I.
static bool checkAccess(Downgrade &D, Instruction &I) {
  Align Alignment =
      TypeSwitch<Instruction *, Align>(&I)
          .Case<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
              [](auto *Access) { return Access->getAlign(); });
  uint64_t Size = D.M.getDataLayout().getTypeStoreSize(I.getAccessType());
  if (Alignment < Size) {
    D.refuse("an atomic access of " + Twine(Size) +
             " bytes that is aligned to " + Twine(Alignment.value()));
    return false;
  }
  if (D.isPTX() && Size > (D.Target == DowngradeTarget::NVVM ? 16 : 8)) {
    D.refuse("an atomic access of " + Twine(Size) + " bytes");
    return false;
  }
  return true;
}

Value *downgrade::legalizeAtomic(Downgrade &D, IRBuilderBase &B,
                                 Instruction &I) {
  if (isa<FenceInst>(I)) {
    if (D.isPTX())
      return callMembar(D, B, getScopeName(I));
    legalizeScope(D, I);
    return nullptr;
  }
  // No other thread sees local memory, and PTX has no atomics for it.
  if (D.isPTX() && isa<AtomicRMWInst, AtomicCmpXchgInst>(I) &&
      I.getOperand(0)->getType()->getPointerAddressSpace() == PTXLocal)
    return rewriteCopy(B, I, [](Instruction *Copy) {
      if (auto *RMW = dyn_cast<AtomicRMWInst>(Copy))
        lowerAtomicRMWInst(RMW);
      else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(Copy));
    });
  if (!checkAccess(D, I))
    return nullptr;
  if (D.isPTX() && isStrongerThanMonotonic(getAccessOrdering(I))) {
    makeFencesExplicit(I);
    return &I;
  }
  legalizeScope(D, I);
  if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return legalizeRMW(D, B, *RMW);
  if (auto *CAS = dyn_cast<AtomicCmpXchgInst>(&I))
    return legalizeCmpXchg(D, B, *CAS);
  return legalizeLoadOrStore(D, B, I);
}
