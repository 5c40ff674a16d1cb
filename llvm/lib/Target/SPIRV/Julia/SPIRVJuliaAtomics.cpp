//===- SPIRVJuliaAtomics.cpp - Atomics for SPIR-V -------------------------===//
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

#include "SPIRVJulia.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Utils/Atomics.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"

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
  Value *toBits(Value *V);
  /// Calls the built-in \p Name on the address, and returns the old value.
  Value *access(StringRef Name, ArrayRef<AtomicOrdering> Orderings,
                ArrayRef<Value *> Operands = {});

  Instruction &I;
  IRBuilder<> B;
};
} // namespace

Value *AtomicExpander::getScope() {
  enum { CrossDevice, Device, Workgroup, Subgroup };
  return B.getInt32(StringSwitch<unsigned>(getScopeName(I))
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

Value *AtomicExpander::toBits(Value *V) {
  return B.CreateBitOrPointerCast(
      V, B.getIntNTy(I.getDataLayout().getTypeSizeInBits(V->getType())));
}

Value *AtomicExpander::access(StringRef Name,
                              ArrayRef<AtomicOrdering> Orderings,
                              ArrayRef<Value *> Operands) {
  const AtomicAccess Access(I);
  Type *WordTy = B.getIntNTy(I.getDataLayout().getTypeSizeInBits(Access.Ty));
  SmallVector<Value *> Args = {Access.Address, getScope()};
  for (AtomicOrdering Ordering : Orderings)
    Args.push_back(getSemantics(Ordering));
  for (Value *Operand : Operands)
    Args.push_back(toBits(Operand));
  const bool IsStore = isa<StoreInst>(I);
  Value *Old = callBuiltin(B, ("__spirv_Atomic" + Name).str(),
                           IsStore ? B.getVoidTy() : WordTy, Args,
                           /*IsSigned=*/true, WordTy);
  return IsStore ? Old : B.CreateBitOrPointerCast(Old, Access.Ty);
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

Value *AtomicExpander::run() {
  if (auto *Fence = dyn_cast<FenceInst>(&I))
    return callBuiltin(B, "__spirv_MemoryBarrier", B.getVoidTy(),
                       {getScope(), getSemantics(Fence->getOrdering())});
  const AtomicOrdering Ordering = AtomicAccess(I).Ordering;
  if (isa<LoadInst>(I))
    return access("Load", Ordering);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return access("Store", Ordering, Store->getValueOperand());
  if (auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return access(getBuiltinName(RMW->getOperation()), Ordering,
                  RMW->getValOperand());
  auto &Exchange = cast<AtomicCmpXchgInst>(I);
  Value *Expected = Exchange.getCompareOperand();
  Value *Found =
      access("CompareExchange", {Ordering, Exchange.getFailureOrdering()},
             {Exchange.getNewValOperand(), Expected});
  Value *Result = B.CreateInsertValue(PoisonValue::get(I.getType()), Found, 0);
  return B.CreateInsertValue(Result, B.CreateICmpEQ(Found, Expected), 1);
}

void spirv::expandAtomics(Module &M) {
  for (Instruction *I : getAtomicAccesses(M))
    if (auto *RMW = dyn_cast<AtomicRMWInst>(I);
        isPartOfWord(*I) ||
        (RMW && getBuiltinName(RMW->getOperation()).empty()))
      expandOnWord(*I);
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.isAtomic())
        replaceInstruction(I, AtomicExpander(I).run());
}
