//===- LoopMotion.cpp - Move instructions out of a loop -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// MemorySSAUpdater renames all that a new definition dominates, which makes
/// moving many calls quadratic. It is needed only where a definition may call
/// for new phis. At the end of a preheader, a definition is seen by the
/// header's phi alone; at the start of a block that has another, by that one
/// and the uses before it. Those links are set directly.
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

/// The first definition of \p BB other than its phi, or null.
static MemoryDef *getFirstDef(MemorySSA &MSSA, const BasicBlock &BB) {
  if (const MemorySSA::DefsList *Defs = MSSA.getBlockDefs(&BB))
    for (const MemoryAccess &Access : *Defs)
      if (const auto *Def = dyn_cast<MemoryDef>(&Access))
        return cast<MemoryDef>(MSSA.getMemoryAccess(Def->getMemoryInst()));
  return nullptr;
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
  if (!getFirstDef(*MSSA, Exit) && !Exit.isEHPad())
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

/// Inserts an access that has no definition yet, and renames the uses below it.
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
  MemoryDef *Next = getFirstDef(*MSSA, *Exit);
  MemoryAccess *Access = Updater->createMemoryAccessInBB(
      &New, Next ? Next->getDefiningAccess() : nullptr, Exit,
      MemorySSA::Beginning);
  if (!Next)
    return insertAndRename(*Updater, Access);
  if (isa<MemoryDef>(Access))
    for (MemoryAccess &Later : make_range(std::next(Access->getIterator()),
                                          std::next(Next->getIterator())))
      setDefiningAccess(cast<MemoryUseOrDef>(Later), Access);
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
