//===- AtomicShapes.cpp - Which functions fit an atomicrmw ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AtomicShapes.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

static AtomicRMWInst::BinOp getOperation(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::smax:
    return AtomicRMWInst::Max;
  case Intrinsic::smin:
    return AtomicRMWInst::Min;
  case Intrinsic::umax:
    return AtomicRMWInst::UMax;
  case Intrinsic::umin:
    return AtomicRMWInst::UMin;
  case Intrinsic::maxnum:
    return AtomicRMWInst::FMax;
  case Intrinsic::minnum:
    return AtomicRMWInst::FMin;
  case Intrinsic::usub_sat:
    return getSaturatingSubOperation();
  default:
    return AtomicRMWInst::BAD_BINOP;
  }
}

static AtomicRMWInst::BinOp getOperation(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return getOperation(*Call);
  switch (I.getOpcode()) {
  case Instruction::Add:
    return AtomicRMWInst::Add;
  case Instruction::Sub:
    return AtomicRMWInst::Sub;
  case Instruction::And:
    return AtomicRMWInst::And;
  case Instruction::Or:
    return AtomicRMWInst::Or;
  case Instruction::Xor:
    return AtomicRMWInst::Xor;
  case Instruction::FAdd:
    return AtomicRMWInst::FAdd;
  case Instruction::FSub:
    return AtomicRMWInst::FSub;
  default:
    return AtomicRMWInst::BAD_BINOP;
  }
}

/// Matches \p Key, which has two operands, as \p Operation on \p Old.
static std::optional<AtomicShape> matchBinary(Value *Old, Instruction &Key,
                                              AtomicRMWInst::BinOp Operation) {
  Use &Left = Key.getOperandUse(0);
  Use &Right = Key.getOperandUse(1);
  if (Left == Old && Right != Old)
    return AtomicShape{Operation, Right, &Left};
  if (Right == Old && Left != Old && Key.isCommutative())
    return AtomicShape{Operation, Left, &Right};
  return std::nullopt;
}

std::optional<AtomicShape> julia::matchAtomicShape(Value *Old, Value *New) {
  using namespace PatternMatch;
  if (New == Old)
    return AtomicShape{AtomicRMWInst::Or};
  if (Old->use_empty())
    return AtomicShape{AtomicRMWInst::Xchg, New};
  auto *I = dyn_cast<Instruction>(New);
  if (!I)
    return std::nullopt;

  Instruction *And = nullptr;
  if (PatternMatch::match(I,
                          m_Xor(m_OneUse(m_Instruction(And)), m_AllOnes())) &&
      And->getOpcode() == Instruction::And)
    return matchBinary(Old, *And, AtomicRMWInst::Nand);
  AtomicRMWInst::BinOp Operation = getOperation(*I);
  if (Operation != AtomicRMWInst::BAD_BINOP)
    return matchBinary(Old, *I, Operation);

  if (isa<CallInst>(I) && !isa<IntrinsicInst>(I))
    for (Use &Arg : cast<CallInst>(I)->args())
      if (Arg == Old)
        return AtomicShape{AtomicRMWInst::BAD_BINOP, nullptr, &Arg};
  return std::nullopt;
}

/// Whether an atomic operation in place of \p Key may be reordered with the
/// rest of its function.
static bool mayReorder(const Instruction &Key) {
  const Function &F = *Key.getFunction();
  if (F.hasNoSync() && !Key.mayReadOrWriteMemory())
    return true;
  bool MayRead = F.hasNoSync() && !Key.mayWriteToMemory();
  return none_of(instructions(F), [&](const Instruction &I) {
    return &I != &Key &&
           (I.mayWriteToMemory() || (I.mayReadFromMemory() && !MayRead));
  });
}

/// Whether \p Key may refer to stack memory of its function. It could then not
/// move out of the inlined code.
static bool mayUseStackMemory(const Instruction &Key) {
  const Function &F = *Key.getFunction();
  return Key.mayReadOrWriteMemory() &&
         (any_of(instructions(F), IsaPred<AllocaInst>) ||
          any_of(F.args(), [](const Argument &A) { return A.hasByValAttr(); }));
}

/// Judges by what can happen after \p Key.
static Prospect followPaths(const Instruction &Key) {
  auto MayStop = [](const Instruction &I) {
    return I.mayThrow() || !I.willReturn() || isa<UnreachableInst>(I);
  };
  const BasicBlock *Start = Key.getParent();
  bool Stops = std::any_of(std::next(Key.getIterator()), Start->end(), MayStop);
  SmallVector<const BasicBlock *> Worklist(successors(Start));
  SmallPtrSet<const BasicBlock *, 8> Seen;
  while (!Worklist.empty()) {
    const BasicBlock *BB = Worklist.pop_back_val();
    // An atomicrmw in a cycle would modify the memory more than once.
    if (BB == Start)
      return Prospect::None;
    if (!Seen.insert(BB).second)
      continue;
    Stops = Stops || any_of(*BB, MayStop);
    append_range(Worklist, successors(BB));
  }
  return Stops ? Prospect::AtEnd : Prospect::InPlace;
}

/// Whether a copy of \p F is valid anywhere and needs no further expansion.
static bool mayInline(Function &F) {
  return none_of(instructions(F), IsaPred<AtomicModifyInst>) &&
         isInlineViable(F).isSuccess();
}

/// The value that \p F returns. Null unless it has exactly one return.
static Value *getOnlyResult(Function &F) {
  Value *Result = nullptr;
  for (BasicBlock &BB : F)
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator()))
      if (std::exchange(Result, Return->getReturnValue()))
        return nullptr;
  return Result;
}

Prospect julia::getProspect(Function &F, unsigned ArgNo) {
  if (F.isDeclaration() || F.isInterposable() || ArgNo >= F.arg_size())
    return Prospect::None;
  Argument *Old = F.getArg(ArgNo);
  if (Old->hasByValAttr() || Old->hasNUsesOrMore(2) || !mayInline(F))
    return Prospect::None;
  if (Old->use_empty())
    return Prospect::InPlace;

  Value *New = getOnlyResult(F);
  if (!New || isa<Constant>(New) || !New->hasOneUse())
    return Prospect::None;
  std::optional<AtomicShape> Shape = matchAtomicShape(Old, New);
  if (!Shape)
    return Prospect::None;
  const Instruction *Key = Shape->getKeyInstruction();
  if (!Key)
    return Prospect::InPlace;
  if (!mayReorder(*Key) || mayUseStackMemory(*Key))
    return Prospect::None;
  // Of the two instructions of a nand, either may be the key after inlining.
  if (New != Key && followPaths(*cast<Instruction>(New)) == Prospect::None)
    return Prospect::None;
  return followPaths(*Key);
}
