//===- LoopMotion.h - Move instructions out of a loop -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_LOOPMOTION_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_LOOPMOTION_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include <optional>

namespace llvm::julia {

/// Edits one loop, which has a preheader, and keeps ScalarEvolution and
/// MemorySSA up to date. Whether an edit is legal is for the caller to say.
class LoopMotion {
public:
  LoopMotion(Loop &L, LoopStandardAnalysisResults &AR);

  /// The instruction before which hoisted code goes.
  Instruction *getHoistPoint() const { return Preheader.getTerminator(); }

  /// Hoists what it takes to make \p V invariant, and returns whether it is.
  /// What was hoisted before a failure stays hoisted.
  bool makeInvariant(Value *V);

  void hoist(Instruction &I);
  /// Moves \p I to the first insertion point of \p Exit.
  void sink(Instruction &I, BasicBlock &Exit);
  void erase(Instruction &I);

  /// Takes note of \p New, which was just inserted at the hoist point.
  void addHoisted(Instruction &New);
  /// Takes note of \p New, which was just inserted at the first insertion point
  /// of an exit.
  void addSunk(Instruction &New);

  /// Takes note that an instruction added to the preheader writes what \p Load,
  /// in the loop, may read.
  void addClobberOf(Instruction &Load);
  /// Likewise for any instruction after the loop.
  void addClobberAfterLoop() { NeedsRenaming = true; }

  /// Completes the updates, and returns whether there was any edit.
  bool finish();

private:
  MemoryUseOrDef *getAccess(const Instruction &I) const;
  MemoryPhi *getHeaderPhi() const;

  Loop &L;
  BasicBlock &Preheader;
  ScalarEvolution &SE;
  MemorySSA *MSSA;
  std::optional<MemorySSAUpdater> Updater;
  /// Instructions that cannot be made invariant.
  SmallPtrSet<const Instruction *, 16> Variant;
  bool NeedsRenaming = false;
  bool Changed = false;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_LOOPMOTION_H
