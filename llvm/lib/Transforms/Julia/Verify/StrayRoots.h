//===- StrayRoots.h - Garbage in a frame ------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_VERIFY_STRAYROOTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_VERIFY_STRAYROOTS_H

#include "Frames.h"

namespace llvm::julia::verify {

/// A store that may put an undefined pointer in a slot.
struct StrayRoot {
  const StoreInst *Store;
  /// The instruction that brings the undefined pointer in.
  const Instruction *Source;
};

/// Names each source once.
SmallVector<StrayRoot, 0> findStrayRoots(const DominatorTree &DT,
                                         References &Refs, const Frames &Slots);

} // namespace llvm::julia::verify

#endif // LLVM_LIB_TRANSFORMS_JULIA_VERIFY_STRAYROOTS_H
