//===- AllocationPools.h - The collector's size classes ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The collector keeps small objects in pools, one for each cell size. They are
/// an array in the thread state, and compiled code picks the pool itself.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_ALLOCATIONPOOLS_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_ALLOCATIONPOOLS_H

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace llvm::julia {
class Dialect;

struct AllocationPool {
  /// The bytes between the first pool and this one.
  unsigned Offset;
  /// The bytes of a cell, which holds the header and the payload.
  unsigned CellSize;
};

/// Whether the pools are known for the pointers and the processor of \p M.
bool hasKnownPools(const Module &M);

/// The pool for \p PayloadSize bytes, which must fit in one.
AllocationPool getAllocationPool(uint64_t PayloadSize, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_ALLOCATIONPOOLS_H
