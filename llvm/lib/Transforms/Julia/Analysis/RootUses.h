//===- RootUses.h - Uses of roots, and safepoints ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Reduces a function to what liveness needs to know about it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTUSES_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTUSES_H

#include "BasePointers.h"

namespace llvm::julia {

struct RootEvent {
  enum EventKind : uint8_t { Def, Use, Safepoint, PreserveBegin, PreserveEnd };
  EventKind Kind;
  /// The number of a root, a safepoint or a preserve.
  unsigned Id;
};

/// A call during which the collector may run.
struct Safepoint {
  CallBase *Call;
  /// The roots that the callee keeps alive.
  SmallVector<RootId, 2> CalleeRooted = {};
};

/// A region that keeps objects alive, whether or not they are used.
struct Preserve {
  SmallVector<RootId, 2> Roots;
  bool HasEnd = false;
};

/// All lists are in scan order: blocks in layout order, and the instructions of
/// each from last to first.
struct RootUses {
  /// Resolves in \p Bases each value that is used or that defines a root.
  static RootUses compute(Function &F, const Dialect &D, BasePointers &Bases);

  /// The events of the block with the number \p B in layout order.
  ArrayRef<RootEvent> getEvents(unsigned B) const {
    return ArrayRef(Events).slice(BlockStarts[B],
                                  BlockStarts[B + 1] - BlockStarts[B]);
  }

  SmallVector<RootEvent, 64> Events;
  SmallVector<unsigned, 32> BlockStarts;
  /// The inputs of phis, which are used at the end of a predecessor.
  SmallVector<std::pair<const BasicBlock *, RootId>, 8> PhiInputs;
  SmallVector<Safepoint, 8> Safepoints;
  SmallVector<Preserve, 0> Preserves;
  /// The stores and calls that may put a reference into stack memory.
  SmallVector<Instruction *, 16> Writers;
  SmallVector<AllocaInst *, 8> Allocas;
  SmallVector<ReturnInst *, 2> Returns;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ROOTUSES_H
