//===- SPIRVAtomics.cpp - Atomics for SPIR-V ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The back end selects an atomic load or store as a plain one, lets an
/// ordering apply to no kind of memory, and lacks several operations. SPIR-V's
/// built-ins say all of that outright. They take integers of 32 and 64 bits.
/// The rest is a loop of compare and exchange, on the word that holds the
/// value.
///
//===----------------------------------------------------------------------===//

#include "SPIRVLowering.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::spirv;

namespace {
class AtomicExpander {
public:
  explicit AtomicExpander(Instruction &I) : I(I), B(&I) {}

  /// Returns what replaces the instruction.
  Value *run();

private:
  Value *getScope();
  Value *getSemantics(AtomicOrdering Ordering);
  /// Finds the word that holds the \p ValueTy at \p Pointer.
  void locate(Value *Pointer, Type *ValueTy);
  Value *toBits(Value *V);
  Value *fromWord(Value *Word);
  /// Calls the built-in \p Name on the word.
  Value *access(StringRef Name, ArrayRef<AtomicOrdering> Orderings,
                ArrayRef<Value *> Operands = {});
  /// Replaces the value with \p Compute of it, and returns the old one.
  Value *update(AtomicOrdering Ordering,
                function_ref<Value *(Value *)> Compute);
  Value *modify(AtomicRMWInst &RMW);
  Value *exchange(AtomicCmpXchgInst &Exchange);

  Instruction &I;
  IRBuilder<> B;
  Type *Ty = nullptr;
  Type *BitsTy = nullptr;
  Type *WordTy = nullptr;
  Value *Address = nullptr;
  /// Where the value lies in the word. Null if it is all of it.
  Value *Shift = nullptr;
};
} // namespace

Value *AtomicExpander::getScope() {
  enum { CrossDevice, Device, Workgroup, Subgroup };
  SmallVector<StringRef> Names;
  I.getContext().getSyncScopeNames(Names);
  return B.getInt32(StringSwitch<unsigned>(Names[*getAtomicSyncScopeID(&I)])
                        .Case("device", Device)
                        .Case("workgroup", Workgroup)
                        .Case("subgroup", Subgroup)
                        .Default(CrossDevice));
}

Value *AtomicExpander::getSemantics(AtomicOrdering Ordering) {
  constexpr unsigned LocalAndGlobalMemory = 0x300;
  switch (Ordering) {
  case AtomicOrdering::Acquire:
    return B.getInt32(LocalAndGlobalMemory | 0x2);
  case AtomicOrdering::Release:
    return B.getInt32(LocalAndGlobalMemory | 0x4);
  case AtomicOrdering::AcquireRelease:
    return B.getInt32(LocalAndGlobalMemory | 0x8);
  case AtomicOrdering::SequentiallyConsistent:
    return B.getInt32(LocalAndGlobalMemory | 0x10);
  default:
    return B.getInt32(0);
  }
}

void AtomicExpander::locate(Value *Pointer, Type *ValueTy) {
  Ty = ValueTy;
  WordTy = BitsTy = B.getIntNTy(I.getDataLayout().getTypeSizeInBits(Ty));
  Address = Pointer;
  if (BitsTy->getIntegerBitWidth() >= 32)
    return;
  WordTy = B.getInt32Ty();
  Value *Offset = B.CreateAnd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), 3);
  Address = B.CreatePtrAdd(Pointer, B.CreateNeg(Offset));
  Shift = B.CreateShl(B.CreateTrunc(Offset, WordTy), 3);
}

Value *AtomicExpander::toBits(Value *V) {
  return B.CreateBitOrPointerCast(V, BitsTy);
}

Value *AtomicExpander::fromWord(Value *Word) {
  if (Shift)
    Word = B.CreateTrunc(B.CreateLShr(Word, Shift), BitsTy);
  return B.CreateBitOrPointerCast(Word, Ty);
}

Value *AtomicExpander::access(StringRef Name,
                              ArrayRef<AtomicOrdering> Orderings,
                              ArrayRef<Value *> Operands) {
  SmallVector<Value *> Args = {Address, getScope()};
  for (AtomicOrdering Ordering : Orderings)
    Args.push_back(getSemantics(Ordering));
  append_range(Args, Operands);
  return callBuiltin(B, ("__spirv_Atomic" + Name).str(),
                     Name == "Store" ? B.getVoidTy() : WordTy, Args,
                     /*IsSigned=*/true, WordTy);
}

Value *AtomicExpander::update(AtomicOrdering Ordering,
                              function_ref<Value *(Value *)> Compute) {
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  Value *First = access("Load", Relaxed);
  BasicBlock *Before = I.getParent();
  BasicBlock *Loop = SplitBlock(Before, I.getIterator());
  BasicBlock *After = SplitBlock(Loop, I.getIterator());
  Loop->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Expected = B.CreatePHI(WordTy, 2);
  Value *Old = fromWord(Expected);
  Value *New = toBits(Compute(Old));
  if (Shift) {
    Value *Changed = B.CreateZExt(B.CreateXor(toBits(Old), New), WordTy);
    New = B.CreateXor(Expected, B.CreateShl(Changed, Shift));
  }
  Value *Found =
      access("CompareExchange", {Ordering, Relaxed}, {New, Expected});
  Expected->addIncoming(First, Before);
  Expected->addIncoming(Found, Loop);
  B.CreateCondBr(B.CreateICmpEQ(Found, Expected), After, Loop);
  B.SetInsertPoint(&I);
  return Old;
}

static StringRef getBuiltinName(AtomicRMWInst::BinOp Operation) {
  return StringSwitch<StringRef>(AtomicRMWInst::getOperationName(Operation))
      .Case("xchg", "Exchange")
      .Case("add", "IAdd")
      .Case("sub", "ISub")
      .Case("and", "And")
      .Case("or", "Or")
      .Case("xor", "Xor")
      .Case("min", "SMin")
      .Case("max", "SMax")
      .Case("umin", "UMin")
      .Case("umax", "UMax")
      .Default("");
}

Value *AtomicExpander::modify(AtomicRMWInst &RMW) {
  locate(RMW.getPointerOperand(), RMW.getType());
  Value *Operand = RMW.getValOperand();
  if (StringRef Name = getBuiltinName(RMW.getOperation());
      !Name.empty() && !Shift)
    return fromWord(access(Name, RMW.getOrdering(), toBits(Operand)));
  return update(RMW.getOrdering(), [&](Value *Old) {
    return buildAtomicRMWValue(RMW.getOperation(), B, Old, Operand);
  });
}

Value *AtomicExpander::exchange(AtomicCmpXchgInst &Exchange) {
  Value *New = Exchange.getNewValOperand();
  locate(Exchange.getPointerOperand(), New->getType());
  Value *Expected = toBits(Exchange.getCompareOperand());
  AtomicOrdering Ordering = Exchange.getMergedOrdering();
  auto Choose = [&](Value *Old) {
    return B.CreateSelect(B.CreateICmpEQ(Old, Expected), New, Old);
  };
  Value *Found =
      Shift ? update(Ordering, Choose)
            : fromWord(access("CompareExchange",
                              {Ordering, Exchange.getFailureOrdering()},
                              {toBits(New), Expected}));
  Value *Result = B.CreateInsertValue(PoisonValue::get(I.getType()), Found, 0);
  return B.CreateInsertValue(Result, B.CreateICmpEQ(toBits(Found), Expected),
                             1);
}

Value *AtomicExpander::run() {
  if (auto *Fence = dyn_cast<FenceInst>(&I))
    return callBuiltin(B, "__spirv_MemoryBarrier", B.getVoidTy(),
                       {getScope(), getSemantics(Fence->getOrdering())});
  if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return modify(*RMW);
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return exchange(*Exchange);
  locate(getLoadStorePointerOperand(&I), getLoadStoreType(&I));
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return fromWord(access("Load", Load->getOrdering()));
  AtomicOrdering Ordering = cast<StoreInst>(I).getOrdering();
  Value *New = I.getOperand(0);
  return Shift ? update(Ordering, [&](Value *) { return New; })
               : access("Store", Ordering, toBits(New));
}

void spirv::expandAtomics(Function &F) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    if (I->isAtomic())
      replaceInstruction(*I, AtomicExpander(*I).run());
}
