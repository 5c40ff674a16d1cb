//===- SlotPromoter.h - Reference slots to SSA values -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SLOTPROMOTER_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SLOTPROMOTER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class AllocaInst;
class DominatorTree;
class Instruction;
class Use;

namespace julia {

/// Promotes allocas one at a time, at less than a pass over the function each.
/// A slot that needs no phis goes at once, and the others wait for flush().
class SlotPromoter {
public:
  explicit SlotPromoter(function_ref<DominatorTree &()> GetDomTree)
      : GetDomTree(GetDomTree) {}

  /// \p Accesses are all users of \p Slot: plain loads and stores of its type,
  /// those of each block in their order.
  void promote(AllocaInst &Slot, ArrayRef<Instruction *> Accesses);

  /// Whether \p U belongs to a store to a slot that is waiting.
  bool isPendingStore(const Use &U) const;

  /// Promotes the slots that are waiting.
  void flush();

private:
  function_ref<DominatorTree &()> GetDomTree;
  SmallSetVector<AllocaInst *, 4> Pending;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SLOTPROMOTER_H
