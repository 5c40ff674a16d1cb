//===- ObjectLayout.h - Sizes of Julia's heap objects -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The alignment of objects and the limits of the collector's pools. \p
/// WordSize is always the size of a pointer in the module, which is also the
/// size of an object's header.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_OBJECTLAYOUT_H
#define LLVM_TRANSFORMS_JULIA_OBJECTLAYOUT_H

#include "llvm/Support/MathExtras.h"

namespace llvm::julia {

/// The alignment of heap objects. The header of an object holds its type, with
/// the collector's bits below this.
inline constexpr unsigned HeapAlignment = 16;

/// The largest cell of a pool, header included.
inline constexpr unsigned MaxCellSize = 2032;

/// Whether an object with \p PayloadSize bytes comes from a pool.
inline bool fitsInPool(uint64_t PayloadSize, unsigned WordSize) {
  return SaturatingAdd<uint64_t>(PayloadSize, WordSize) <= MaxCellSize;
}

/// Where a Memory keeps its data if that is inline: after its length and its
/// data pointer.
inline uint64_t getInlineDataOffset(unsigned WordSize) {
  return alignTo(2 * WordSize, HeapAlignment);
}

/// Whether a Memory with \p DataSize bytes is one object from a pool.
inline bool hasInlineData(uint64_t DataSize, unsigned WordSize) {
  return fitsInPool(SaturatingAdd(DataSize, getInlineDataOffset(WordSize)),
                    WordSize);
}

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_OBJECTLAYOUT_H
