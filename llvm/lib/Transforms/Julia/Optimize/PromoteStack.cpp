//===- PromoteStack.cpp - Get arrays off the stack ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A GPU's stack is as slow as its main memory, and it has registers to spare.
/// Julia's loops over tuples and small static arrays have constant lengths, but
/// the unroller does not know what it would gain.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PromoteStack.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// More than this would not fit a thread's registers.
static constexpr uint64_t MaxBytes = 512;
/// The instructions of a nest of loops, once it is unrolled.
static constexpr uint64_t MaxUnrolledSize = 4096;

static std::optional<uint64_t> getSlotSize(const Value &V,
                                           const DataLayout &DL) {
  if (const auto *Arg = dyn_cast<Argument>(&V); Arg && Arg->hasByValAttr())
    return DL.getTypeAllocSize(Arg->getParamByValType()).getFixedValue();
  const auto *Slot = dyn_cast<AllocaInst>(&V);
  std::optional<TypeSize> Size =
      Slot ? Slot->getAllocationSize(DL) : std::nullopt;
  if (!Size || Size->isScalable())
    return std::nullopt;
  return Size->getFixedValue();
}

/// Whether \p I accesses a small slot at a place that the counter of \p L
/// decides.
static bool walksSlot(Instruction &I, const Loop &L, ScalarEvolution &SE) {
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address || getSlotSize(*getUnderlyingObject(Address), I.getDataLayout())
                          .value_or(UINT64_MAX) > MaxBytes)
    return false;
  // ScalarEvolution does not see through a cast to Julia's address spaces.
  for (auto *GEP = dyn_cast<GEPOperator>(Address->stripPointerCasts()); GEP;
       GEP = dyn_cast<GEPOperator>(GEP->getOperand(0)->stripPointerCasts()))
    if (SE.isSCEVable(GEP->getType()) &&
        SCEVExprContains(SE.getSCEV(GEP), [&](const SCEV *S) {
          const auto *Counter = dyn_cast<SCEVAddRecExpr>(S);
          return Counter && Counter->getLoop() == &L;
        }))
      return true;
  return false;
}

/// Returns the size that \p L will have.
static uint64_t markLoops(Loop &L, const LoopInfo &LI, ScalarEvolution &SE) {
  uint64_t Size = 0;
  for (Loop *Inner : L)
    Size += markLoops(*Inner, LI, SE);
  for (const BasicBlock *BB : L.blocks())
    Size += LI.getLoopFor(BB) == &L ? BB->size() : 0;
  const uint64_t Unrolled = Size * SE.getSmallConstantMaxTripCount(&L);
  if (Unrolled == 0 || Unrolled > MaxUnrolledSize ||
      hasUnrollTransformation(&L) != TM_Unspecified ||
      none_of(L.blocks(), [&](BasicBlock *BB) {
        return any_of(*BB, [&](Instruction &I) { return walksSlot(I, L, SE); });
      }))
    return Size;
  // Unlike a request to unroll fully, a count also serves a loop with exits.
  addStringMetadataToLoop(&L, "llvm.loop.unroll.count",
                          SE.getSmallConstantMaxTripCount(&L));
  return Unrolled;
}

/// Julia's `iterate` tests for the end, and the loop then tests its answer. The
/// counter is undefined in between, which hides the number of iterations. This
/// leaves \p L at the first test. JumpThreading would, but not on a GPU.
static bool leaveAtFirstTest(Loop &L, DominatorTree &DT, LoopInfo &LI) {
  BasicBlock *Latch = L.getLoopLatch();
  Value *Done = nullptr;
  BasicBlock *Arms[2];
  if (!Latch || Latch == L.getHeader() || !Latch->hasNPredecessors(2) ||
      !match(&*Latch->getFirstNonPHIIt(),
             m_Br(m_Value(Done), m_BasicBlock(Arms[0]), m_BasicBlock(Arms[1]))))
    return false;
  const unsigned Out = Arms[0] == L.getHeader();
  BasicBlock *Exit = Arms[Out];
  auto Test = find_if(predecessors(Latch), [&](BasicBlock *BB) {
    return match(BB->getTerminator(),
                 m_Br(m_Specific(Done), m_BasicBlock(Arms[0]),
                      m_BasicBlock(Arms[1]))) &&
           Arms[Out] == Latch && L.contains(Arms[!Out]) && Arms[!Out] != Latch;
  });
  if (Test == pred_end(Latch) || L.contains(Exit) ||
      (isa<PHINode>(Done) && cast<PHINode>(Done)->getParent() == Latch))
    return false;
  BasicBlock *From = *Test;
  formLCSSARecursively(L, DT, &LI, /*SE=*/nullptr);
  for (PHINode &Phi : Exit->phis())
    Phi.addIncoming(
        Phi.getIncomingValueForBlock(Latch)->DoPHITranslation(Latch, From),
        From);
  Latch->removePredecessor(From);
  From->getTerminator()->setSuccessor(Out, Exit);
  DT.applyUpdates({{DominatorTree::Insert, From, Exit},
                   {DominatorTree::Delete, From, Latch}});
  return true;
}

PreservedAnalyses PromoteStackPass::run(Function &F,
                                        FunctionAnalysisManager &AM) {
  bool HasSlots =
      any_of(F.args(), [](const Argument &A) { return A.hasByValAttr(); });
  for (Instruction &I : F.getEntryBlock()) {
    if (std::optional<uint64_t> Size = getSlotSize(I, F.getDataLayout())) {
      auto &Slot = cast<AllocaInst>(I);
      Slot.setAlignment(
          std::max(Slot.getAlign(), commonAlignment(Align(8), *Size)));
      HasSlots = true;
    }
  }
  if (!HasSlots)
    return PreservedAnalyses::all();
  LoopInfo &LI = AM.getResult<LoopAnalysis>(F);
  DominatorTree &DT = AM.getResult<DominatorTreeAnalysis>(F);
  bool Threaded = false;
  for (Loop *L : LI.getLoopsInPreorder())
    Threaded |= L->isInnermost() && leaveAtFirstTest(*L, DT, LI);
  if (Threaded)
    AM.invalidate(F, PreservedAnalyses::none());
  const LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops)
    markLoops(*L, Loops, AM.getResult<ScalarEvolutionAnalysis>(F));
  if (Threaded)
    return PreservedAnalyses::none();
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}
