//===- MergeThrows.cpp - One block for equal throws -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MergeThrows.h"
#include "../Placeholders.h"
#include "../Prepare/ThrowEffects.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace llvm::julia;

/// Moves what only computes the operands of \p Throw to the top of its block,
/// so that the blocks of a kind of throw end alike.
static void hoistOperands(ThrowInst &Throw) {
  BasicBlock &BB = *Throw.getParent();
  SmallPtrSet<const Value *, 8> Needed(Throw.arg_begin(), Throw.arg_end());
  SmallVector<Instruction *> Moved;
  for (Instruction &I :
       reverse(make_range(BB.getFirstInsertionPt(), Throw.getIterator()))) {
    if (!Needed.contains(&I))
      continue;
    if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst>(I) ||
        I.isIntDivRem())
      return;
    Needed.insert(I.value_op_begin(), I.value_op_end());
    Moved.push_back(&I);
  }
  for (Instruction *I : Moved)
    if (BasicBlock::iterator Top = BB.getFirstInsertionPt(); I != &*Top)
      I->moveBefore(BB, Top);
}

static void merge(ArrayRef<ThrowInst *> Throws) {
  Function &F = *Throws.front()->getFunction();
  BasicBlock *Common = BasicBlock::Create(F.getContext(), "throw", &F);
  IRBuilder<> B(Common);
  Instruction *Merged = Throws.front()->clone();
  for (Use &Arg : cast<CallInst>(Merged)->args()) {
    auto Of = [&](ThrowInst *T) { return T->getOperand(Arg.getOperandNo()); };
    if (isa<Constant, MetadataAsValue>(Arg) && all_equal(map_range(Throws, Of)))
      continue;
    PHINode *Phi = B.CreatePHI(Arg->getType(), Throws.size());
    for (ThrowInst *Throw : Throws)
      Phi->addIncoming(Of(Throw), Throw->getParent());
    Arg.set(Phi);
  }
  Merged->insertInto(Common, Common->end());
  B.CreateUnreachable();
  for (ThrowInst *Throw : Throws) {
    Merged->applyMergedLocation(Merged->getDebugLoc(), Throw->getDebugLoc());
    hoistOperands(*Throw);
    BasicBlock *BB = Throw->getParent();
    BB->erase(Throw->getIterator(), BB->end());
    IRBuilder<>(BB).CreateBr(Common);
  }
  // A client may note the exception's kind before it throws.
  simplifyCFG(Common, TargetTransformInfo(F.getDataLayout()), /*DTU=*/nullptr,
              SimplifyCFGOptions().sinkCommonInsts(true));
}

void julia::mergeThrows(Function &F) {
  using Kind = std::tuple<StringRef, std::string, unsigned>;
  MapVector<Kind, SmallVector<ThrowInst *>, std::map<Kind, unsigned>> Kinds;
  for (BasicBlock &BB : F)
    if (auto *Throw =
            dyn_cast_if_present<ThrowInst>(BB.getTerminator()->getPrevNode());
        Throw && isa<UnreachableInst>(BB.getTerminator()))
      Kinds[{Throw->getException(), Throw->getText().Format, Throw->arg_size()}]
          .push_back(Throw);
  for (ArrayRef<ThrowInst *> Throws : make_second_range(Kinds))
    if (Throws.size() > 1)
      merge(Throws);
}

void julia::mergeTraps(Function &F) {
  Instruction *Kept = nullptr;
  for (BasicBlock &BB : make_early_inc_range(drop_begin(F))) {
    Instruction &Trap = BB.front();
    if (!isTrap(&Trap) || !isa<UnreachableInst>(Trap.getNextNode()) ||
        BB.hasAddressTaken())
      continue;
    if (!Kept) {
      Kept = &Trap;
      continue;
    }
    Kept->applyMergedLocation(Kept->getDebugLoc(), Trap.getDebugLoc());
    BB.replaceAllUsesWith(Kept->getParent());
    BB.eraseFromParent();
  }
}
