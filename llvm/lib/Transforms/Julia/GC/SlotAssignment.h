//===- SlotAssignment.h - Share frame slots among roots ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Colors the roots so that two that are held at the same safepoint differ.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_SLOTASSIGNMENT_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_SLOTASSIGNMENT_H

#include "../Analysis/GCRoots.h"

namespace llvm::julia {

struct SlotAssignment {
  static constexpr unsigned NoColor = ~0u;

  static SlotAssignment compute(const GCRoots &Roots);

  /// Control can come back to a returns_twice call at any later time. So the
  /// slots of what it holds are never shared and never reset.
  bool isPinned(RootId Id) const { return Colors[Id] < NumPinned; }

  /// For each root. NoColor for one that is never held.
  SmallVector<unsigned, 64> Colors;
  unsigned NumColors = 0;
  unsigned NumPinned = 0;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_SLOTASSIGNMENT_H
