//===- SPIRVJuliaBarriers.cpp - Throws that would miss a barrier ----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A thread that throws returns from its kernel. OpenCL leaves undefined what
/// the rest of its group then does at a barrier, and a GPU may wait forever.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"

using namespace llvm;
using namespace llvm::julia;

using FunctionSet = SmallSetVector<Function *, 8>;
using BlockSet = df_iterator_default_set<const BasicBlock *>;

bool spirv::isBarrier(StringRef Name) {
  return Name == "_Z7barrierj" || Name.contains("work_group_barrier") ||
         Name.contains("__spirv_ControlBarrier");
}

/// Whether a call of one of \p Callees can come after \p I in its function.
static bool isFollowedBy(const Instruction &I, const FunctionSet &Callees) {
  auto Matches = [&](const Instruction &Next) {
    const auto *Call = dyn_cast<CallInst>(&Next);
    return Call && Callees.contains(Call->getCalledFunction());
  };
  if (std::any_of(std::next(I.getIterator()), I.getParent()->end(), Matches))
    return true;
  BlockSet Seen;
  for (const BasicBlock *Successor : successors(&I.getParent()->back()))
    for (const BasicBlock *BB : depth_first_ext(Successor, Seen))
      if (any_of(*BB, Matches))
        return true;
  return false;
}

/// Whether the threads of a group all come to \p BB, or none does: each branch
/// on the way is decided by the kernel's parameters and the group's position.
static bool isReachedTogether(const BasicBlock &BB) {
  static constexpr StringLiteral GroupFunctions[] = {
      "_Z12get_group_idj",   "_Z12get_work_dimv",    "_Z14get_local_sizej",
      "_Z14get_num_groupsj", "_Z15get_global_sizej", "_Z17get_global_offsetj"};
  if (BB.getParent()->getCallingConv() != CallingConv::SPIR_KERNEL)
    return false;
  SmallSetVector<const Instruction *, 16> Deciding;
  for (const BasicBlock *Before : inverse_depth_first(&BB))
    Deciding.insert(Before->getTerminator());
  for (size_t Next = 0; Next != Deciding.size(); ++Next) {
    const Instruction *I = Deciding[Next];
    if (const auto *Call = dyn_cast<CallBase>(I)) {
      const Function *Callee = Call->getCalledFunction();
      if (!Callee ||
          !(Callee->isIntrinsic()
                ? !Callee->isTargetIntrinsic() && Callee->doesNotAccessMemory()
                : is_contained(GroupFunctions, Callee->getName())))
        return false;
    } else if (isa<AllocaInst>(I) || I->mayWriteToMemory()) {
      return false;
    }
    for (const Value *Operand : I->operand_values())
      if (const auto *Source = dyn_cast<Instruction>(Operand))
        Deciding.insert(Source);
  }
  return true;
}

/// The branches at which a thread is bound for \p End, or could still return.
static SmallVector<const Instruction *> getLastChoices(const BasicBlock &End) {
  BlockSet Seen;
  for (const BasicBlock &BB : *End.getParent())
    if (isa<ReturnInst>(BB.getTerminator()))
      Seen.insert(idf_begin(&BB), idf_end(&BB));
  SmallVector<const Instruction *> Choices;
  // Each block that is left has no way to a return.
  for (const BasicBlock *Bound : inverse_depth_first_ext(&End, Seen))
    for (const BasicBlock *Before : predecessors(Bound))
      Choices.push_back(Before->getTerminator());
  return Choices;
}

bool spirv::mayMissBarrier(Instruction &Throw) {
  FunctionSet Waiting;
  for (Function &F : *Throw.getModule())
    if (F.isDeclaration() && isBarrier(F.getName()))
      Waiting.insert(&F);
  addCallers(Waiting);
  if (Waiting.empty() || isReachedTogether(*Throw.getParent()))
    return false;
  auto Waits = [&](const Instruction *I) { return isFollowedBy(*I, Waiting); };
  FunctionSet Throwing;
  Throwing.insert(Throw.getFunction());
  addCallers(Throwing);
  return any_of(getLastChoices(*Throw.getParent()), Waits) ||
         any_of(Throwing,
                [&](Function *F) { return any_of(getDirectCalls(F), Waits); });
}
