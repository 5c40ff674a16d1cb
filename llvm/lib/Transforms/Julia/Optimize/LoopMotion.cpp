//===- LoopMotion.cpp - Move instructions out of a loop -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// MemorySSAUpdater renames all that a new definition dominates, and all below
/// the phis that it flows into, which makes moving many calls quadratic or
/// worse. That is needed only where a definition calls for new phis. One at the
/// end of a preheader is seen by the header's phi alone, and one in an exit
/// mostly meets another definition or a phi before paths join. Those links are
/// set directly.
///
//===----------------------------------------------------------------------===//

#include "LoopMotion.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace llvm::julia;

LoopMotion::LoopMotion(Loop &L, LoopStandardAnalysisResults &AR)
    : L(L), Preheader(*L.getLoopPreheader()), SE(AR.SE), MSSA(AR.MSSA) {
  if (MSSA)
    Updater.emplace(MSSA);
}

MemoryUseOrDef *LoopMotion::getAccess(const Instruction &I) const {
  return MSSA ? MSSA->getMemoryAccess(&I) : nullptr;
}

MemoryPhi *LoopMotion::getHeaderPhi() const {
  return MSSA ? MSSA->getMemoryAccess(L.getHeader()) : nullptr;
}

namespace {
/// What would see a new definition at the start of a block.
struct Observers {
  SmallVector<MemoryUseOrDef *, 4> Accesses;
  /// Phis, each with the predecessor by which the definition arrives.
  SmallVector<std::pair<MemoryPhi *, BasicBlock *>, 2> Edges;
};
} // namespace

/// Returns nothing if a definition in \p Exit would reach a join without a phi.
static std::optional<Observers> findObservers(MemorySSA &MSSA,
                                              BasicBlock &Exit) {
  Observers Found;
  auto AddAccessesUpToDef = [&](BasicBlock *BB) {
    if (const MemorySSA::AccessList *Accesses = MSSA.getBlockAccesses(BB))
      for (const MemoryAccess &Access : *Accesses) {
        if (const auto *Plain = dyn_cast<MemoryUseOrDef>(&Access))
          Found.Accesses.push_back(
              MSSA.getMemoryAccess(Plain->getMemoryInst()));
        if (isa<MemoryDef>(Access))
          return true;
      }
    return false;
  };
  // Blocks with one predecessor form a tree, so none is visited twice.
  SmallVector<BasicBlock *, 4> Worklist = {&Exit};
  while (!Worklist.empty()) {
    BasicBlock *BB = Worklist.pop_back_val();
    if (AddAccessesUpToDef(BB))
      continue;
    for (BasicBlock *Succ : successors(BB)) {
      if (MemoryPhi *Phi = MSSA.getMemoryAccess(Succ))
        Found.Edges.push_back({Phi, BB});
      else if (Succ->getSinglePredecessor())
        Worklist.push_back(Succ);
      else
        return std::nullopt;
    }
  }
  return Found;
}

/// The state of memory at the start of \p BB, after its phi.
static MemoryAccess *getIncomingDef(MemorySSA &MSSA, const BasicBlock &BB) {
  if (MemoryPhi *Phi = MSSA.getMemoryAccess(&BB))
    return Phi;
  for (DomTreeNode *Node = MSSA.getDomTree().getNode(&BB)->getIDom(); Node;
       Node = Node->getIDom()) {
    const MemorySSA::DefsList *Defs = MSSA.getBlockDefs(Node->getBlock());
    if (!Defs)
      continue;
    if (const auto *Def = dyn_cast<MemoryDef>(&Defs->back()))
      return MSSA.getMemoryAccess(Def->getMemoryInst());
    return MSSA.getMemoryAccess(Node->getBlock());
  }
  return MSSA.getLiveOnEntryDef();
}

static void setDefiningAccess(MemoryUseOrDef &Access, MemoryAccess *Def) {
  Access.setOperand(0, Def);
  Access.resetOptimized();
}

bool LoopMotion::makeInvariant(Value *V) {
  // Loop::makeLoopInvariant recurses, and does not remember its failures. The
  // search ends because a cycle in reachable code has a phi.
  SmallVector<std::pair<Instruction *, unsigned>, 8> Stack;
  auto Enter = [&](Value *Operand) {
    if (L.isLoopInvariant(Operand))
      return true;
    auto *I = cast<Instruction>(Operand);
    Stack.push_back({I, 0});
    return !Variant.contains(I) && !I->mayReadFromMemory() && !I->isEHPad() &&
           isSafeToSpeculativelyExecute(I);
  };

  bool Possible = Enter(V);
  while (Possible && !Stack.empty()) {
    auto &[I, NextOperand] = Stack.back();
    if (NextOperand != I->getNumOperands()) {
      Possible = Enter(I->getOperand(NextOperand++));
      continue;
    }
    hoist(*I);
    // The metadata may depend on a condition in the loop.
    I->dropUnknownNonDebugMetadata();
    Stack.pop_back();
  }
  for (Instruction *I : make_first_range(Stack))
    Variant.insert(I);
  return Possible;
}

void LoopMotion::hoist(Instruction &I) {
  Changed = true;
  I.moveBefore(Preheader, getHoistPoint()->getIterator());
  SE.forgetValue(&I);
  MemoryUseOrDef *Access = getAccess(I);
  if (!Access)
    return;
  if (!getHeaderPhi())
    return Updater->moveToPlace(Access, &Preheader,
                                MemorySSA::BeforeTerminator);
  Updater->removeMemoryAccess(Access);
  addHoisted(I);
}

void LoopMotion::sink(Instruction &I, BasicBlock &Exit) {
  Changed = true;
  I.moveBefore(Exit, Exit.getFirstInsertionPt());
  SE.forgetValue(&I);
  MemoryUseOrDef *Access = getAccess(I);
  if (!Access)
    return;
  if (!Exit.isEHPad() && !findObservers(*MSSA, Exit))
    return Updater->moveToPlace(Access, &Exit, MemorySSA::Beginning);
  Updater->removeMemoryAccess(Access);
  addSunk(I);
}

void LoopMotion::erase(Instruction &I) {
  Changed = true;
  if (Updater)
    Updater->removeMemoryAccess(&I);
  I.eraseFromParent();
}

/// Finds the definition of \p Access, and renames the uses below it.
static void insertAndRename(MemorySSAUpdater &Updater, MemoryAccess *Access) {
  if (auto *Def = dyn_cast<MemoryDef>(Access))
    Updater.insertDef(Def, /*RenameUses=*/true);
  else
    Updater.insertUse(cast<MemoryUse>(Access), /*RenameUses=*/true);
}

void LoopMotion::addHoisted(Instruction &New) {
  Changed = true;
  if (!MSSA || !New.mayReadOrWriteMemory())
    return;
  MemoryPhi *Phi = getHeaderPhi();
  MemoryAccess *Access = Updater->createMemoryAccessInBB(
      &New, Phi ? Phi->getIncomingValueForBlock(&Preheader) : nullptr,
      &Preheader, MemorySSA::BeforeTerminator);
  if (!Phi)
    insertAndRename(*Updater, Access);
  else if (isa<MemoryDef>(Access))
    Phi->setIncomingValue(Phi->getBasicBlockIndex(&Preheader), Access);
}

void LoopMotion::addSunk(Instruction &New) {
  Changed = true;
  if (!MSSA || !New.mayReadOrWriteMemory())
    return;
  // A catchpad accesses memory, and precedes the first insertion point.
  if (Instruction *Pad = New.getPrevNode())
    if (MemoryUseOrDef *PadAccess = getAccess(*Pad))
      return insertAndRename(
          *Updater, Updater->createMemoryAccessAfter(&New, nullptr, PadAccess));

  BasicBlock *Exit = New.getParent();
  std::optional<Observers> Found = findObservers(*MSSA, *Exit);
  MemoryAccess *Access = Updater->createMemoryAccessInBB(
      &New, getIncomingDef(*MSSA, *Exit), Exit, MemorySSA::Beginning);
  if (!Found)
    return insertAndRename(*Updater, Access);
  if (!isa<MemoryDef>(Access))
    return;
  for (MemoryUseOrDef *Observer : Found->Accesses)
    setDefiningAccess(*Observer, Access);
  for (auto [Phi, Pred] : Found->Edges)
    for (Use &Incoming : Phi->incoming_values())
      if (Phi->getIncomingBlock(Incoming) == Pred)
        Incoming.set(Access);
}

void LoopMotion::addClobberOf(Instruction &Load) {
  // The use may have been optimized to a definition before the new one.
  auto *Use = dyn_cast_if_present<MemoryUse>(getAccess(Load));
  MemoryPhi *Phi = getHeaderPhi();
  if (Use && Phi && !L.contains(Use->getDefiningAccess()->getBlock()))
    setDefiningAccess(*Use, Phi);
}

bool LoopMotion::finish() {
  if (!Changed)
    return false;
  SE.forgetBlockAndLoopDispositions();
  // Inserting the preheader's last definition again renames all that follows.
  if (MemoryPhi *Phi = NeedsRenaming ? getHeaderPhi() : nullptr)
    insertAndRename(*Updater, Phi->getIncomingValueForBlock(&Preheader));
  if (MSSA && VerifyMemorySSA)
    MSSA->verifyMemorySSA();
  return true;
}
