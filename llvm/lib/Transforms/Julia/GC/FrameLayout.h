//===- FrameLayout.h - Slots of a GC frame ----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Decides whether a function has a GC frame, and what goes where in it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMELAYOUT_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMELAYOUT_H

#include "SlotAssignment.h"

namespace llvm::julia {

/// Slots are counted from 0, after the header of the frame.
struct FrameLayout {
  /// Nothing if \p F needs no frame. Adds to the obstacles of \p Roots if it
  /// cannot have the frame that it needs.
  static std::optional<FrameLayout> compute(Function &F, GCRoots &Roots,
                                            const Dialect &D);

  unsigned getSlot(RootId Id) const { return FirstRootSlot + Slots.Colors[Id]; }
  unsigned size() const { return FirstRootSlot + Slots.NumColors; }

  /// Each alloca that moves with its first slot, in ascending order.
  SmallVector<std::pair<AllocaInst *, unsigned>, 4> Allocas;
  /// The components of the mirrored stores follow each other from here.
  unsigned FirstMirrorSlot = 0;
  unsigned FirstRootSlot = 0;
  SlotAssignment Slots;
  /// The largest alignment of an alloca.
  Align Alignment;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMELAYOUT_H
