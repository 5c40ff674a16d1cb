//===- Barriers.cpp - Barriers in the arms of a branch --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For a value of a union type, Julia compiles a call once for each type:
///
///   exchange(v)  ->  v isa Float32 ? exchange(v::Float32)
///                                  : exchange(v::Float64)
///
/// A barrier in the callee is then two instructions. The threads of a warp or
/// wave take turns at them, where the hardware expects them all at one.
///
//===----------------------------------------------------------------------===//

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

using namespace llvm;
using namespace llvm::julia;

using BlockSet = SmallSetVector<const BasicBlock *, 16>;
/// For each function, its calls that lead to a barrier.
using SiteMap = MapVector<Function *, SmallVector<CallInst *>>;

static SiteMap findSites(Module &M, function_ref<bool(StringRef)> IsBarrier) {
  SiteMap Sites;
  for (Function &F : M)
    if (F.isDeclaration() && IsBarrier(F.getName()))
      Sites.insert({&F, {}});
  for (size_t Next = 0; Next != Sites.size(); ++Next)
    for (CallInst *Call : getDirectCalls((Sites.begin() + Next)->first))
      Sites[Call->getFunction()].push_back(Call);
  return Sites;
}

/// The blocks on the paths from \p Top to \p Bottom, which it dominates.
static BlockSet getBlocksBetween(const BasicBlock *Top,
                                 const BasicBlock *Bottom) {
  BlockSet Blocks;
  Blocks.insert(Top);
  Blocks.insert(Bottom);
  for (size_t Next = 1; Next != Blocks.size(); ++Next)
    Blocks.insert(pred_begin(Blocks[Next]), pred_end(Blocks[Next]));
  return Blocks;
}

/// The blocks that choose between \p A and \p B. There are none if one of the
/// two can follow the other without that choice being made again.
static BlockSet getChoosingBlocks(const BasicBlock *A, const BasicBlock *B,
                                  const DominatorTree &DT) {
  if (DT.dominates(A, B) || DT.dominates(B, A))
    return {};
  const BasicBlock *Top = DT.findNearestCommonDominator(A, B);
  BlockSet BeforeA = getBlocksBetween(Top, A);
  BlockSet BeforeB = getBlocksBetween(Top, B);
  if (BeforeA.contains(B) || BeforeB.contains(A))
    return {};
  BeforeA.remove_if(
      [&](const BasicBlock *BB) { return !BeforeB.contains(BB); });
  return BeforeA;
}

/// The call that \p I stands for in each function that it was inlined from,
/// outermost first.
static SmallVector<const DILocation *> getInlinedCalls(const Instruction &I) {
  SmallVector<const DILocation *> Calls;
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    Calls.push_back(At);
  std::reverse(Calls.begin(), Calls.end());
  return Calls;
}

/// Whether \p A and \p B may come from one call in the source: they do unless
/// they part at two lines of one function. Julia's debug info does not tell
/// the methods of a function apart, but those of a union split are inlined at
/// the line that chooses between them, \p Choice.
static bool mayBeCopies(const CallInst &A, const CallInst &B,
                        const Instruction &Choice) {
  for (auto [X, Y, Z] :
       zip(getInlinedCalls(A), getInlinedCalls(B), getInlinedCalls(Choice))) {
    if (X->getLine() != Y->getLine())
      return X->getLine() == 0 || Y->getLine() == 0;
    if (X->getLine() != Z->getLine())
      break;
  }
  return true;
}

static bool mayDiverge(Function &F, const BlockSet &Blocks,
                       const TargetMachine &TM) {
  FunctionAnalysisManager FAM;
  FAM.registerPass([] { return PassInstrumentationAnalysis(); });
  FAM.registerPass([] { return DominatorTreeAnalysis(); });
  FAM.registerPass([] { return CycleAnalysis(); });
  FAM.registerPass([] { return UniformityInfoAnalysis(); });
  FAM.registerPass([&] { return TM.getTargetIRAnalysis(); });
  // This GPU's back end does not say which values differ between threads.
  if (!FAM.getResult<TargetIRAnalysis>(F).hasBranchDivergence(&F))
    return true;
  UniformityInfo &Uniformity = FAM.getResult<UniformityInfoAnalysis>(F);
  return any_of(Blocks, [&](const BasicBlock *BB) {
    return Uniformity.hasDivergentTerminator(*BB);
  });
}

void julia::guardBarriers(CodeGenModule &CM,
                          function_ref<bool(StringRef)> IsBarrier,
                          function_ref<bool(CallInst &)> Relax) {
  SiteMap Sites = findSites(CM.M, IsBarrier);
  MapVector<CallInst *, bool> Relaxed;
  auto RelaxAll = [&](CallInst *A, CallInst *B) {
    SmallSetVector<CallInst *, 8> Calls;
    Calls.insert(A);
    Calls.insert(B);
    for (size_t Next = 0; Next != Calls.size(); ++Next) {
      CallInst *Call = Calls[Next];
      auto *Callee = cast<Function>(Call->getCalledOperand());
      for (CallInst *Inner : Sites.find(Callee)->second)
        Calls.insert(Inner);
      if (!Callee->isDeclaration())
        continue;
      auto [It, IsNew] = Relaxed.insert({Call, false});
      if (IsNew)
        It->second = Relax && Relax(*Call);
      if (!It->second)
        return false;
    }
    return true;
  };
  auto FindSplitCall = [&](Function &F,
                           ArrayRef<CallInst *> Calls) -> CallInst * {
    DominatorTree DT(F);
    for (auto [Index, A] : enumerate(Calls)) {
      for (CallInst *B : Calls.take_front(Index)) {
        BlockSet Choice = getChoosingBlocks(A->getParent(), B->getParent(), DT);
        if (!Choice.empty() && !RelaxAll(A, B) &&
            mayBeCopies(*A, *B, *Choice.front()->getTerminator()) &&
            mayDiverge(F, Choice, CM.TM))
          return A;
      }
    }
    return nullptr;
  };

  for (auto &[F, Calls] : Sites)
    if (CallInst *Call = Calls.size() > 1 ? FindSplitCall(*F, Calls) : nullptr)
      CM.refuse(*Call,
                "a barrier is in two arms of a branch on which threads may "
                "disagree",
                "Julia copies a call for each type of a Union; give its "
                "arguments one type, or move the barrier out of it");
  for (auto [Call, IsReplaced] : Relaxed)
    if (IsReplaced)
      Call->eraseFromParent();
}
