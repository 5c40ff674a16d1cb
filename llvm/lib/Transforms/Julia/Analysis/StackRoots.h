//===- StackRoots.h - References in stack memory ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds the stack memory that holds references. The collector scans only GC
/// frames, so a static alloca of nothing but references moves into the frame,
/// and a reference that is stored into any other gets a copy there.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_STACKROOTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_STACKROOTS_H

#include "RootUses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace llvm::julia {

struct StackRoots {
  static StackRoots compute(Function &F, const RootUses &Uses,
                            const Components &Types, const Dialect &D,
                            SmallVectorImpl<Obstacle> &Obstacles);

  bool empty() const { return Moved.empty() && Mirrored.empty(); }

  /// The allocas that move, each with its number of slots.
  SmallMapVector<AllocaInst *, uint64_t, 4> Moved;
  /// The stores that may write references into those.
  SmallVector<StoreInst *, 4> FrameStores;
  /// The stores whose references are copied, in scan order.
  SmallSetVector<StoreInst *, 4> Mirrored;
  /// An alloca and the number of its words.
  using Span = std::pair<AllocaInst *, uint64_t>;
  /// The mirrored stores that may write another place on each turn of a loop,
  /// with the allocas that they may write. One copy would keep only the last
  /// reference alive, so each word of those has its own.
  SmallDenseMap<StoreInst *, SmallVector<Span, 1>, 1> Roaming;
  /// The stores that made an alloca move, and the calls that return references
  /// in memory.
  SmallPtrSet<const Instruction *, 4> Triggers;
  /// The lifetime markers of the allocas that move.
  SmallVector<Instruction *, 4> LifetimeMarkers;
};

/// Whether \p Alloca is a static `alloca ptr addrspace(10), N`.
bool isReferenceAlloca(const AllocaInst &Alloca);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_STACKROOTS_H
