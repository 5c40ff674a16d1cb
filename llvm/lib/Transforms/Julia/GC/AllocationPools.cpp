//===- AllocationPools.cpp - The collector's size classes -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AllocationPools.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::hasKnownPools(const Module &M) {
  unsigned WordSize = M.getDataLayout().getPointerSize();
  if (WordSize != 4)
    return WordSize == 8;
  Triple T = getTriple(M);
  return T.getArch() == Triple::x86 || T.isARM() || T.isThumb();
}

/// Whether a 32-bit Julia aligns no field to more than 4 bytes, and so has a
/// pool whose cells have 12.
static bool hasOnlyWordAlignment(const Dialect &D) {
  Triple T = getTriple(D.getModule());
  return T.isX86() && !T.isOSWindows() && !D.has(Feature::Int128Align16);
}

AllocationPool julia::getAllocationPool(uint64_t PayloadSize,
                                        const Dialect &D) {
  // Smaller cells come first, and depend on the platform.
  static constexpr uint16_t CellSizes[] = {
      16,   24,   32,   40,   48,   56,   64,   72,         80,  88,
      96,   104,  112,  120,  128,  136,  144,  160,        176, 192,
      208,  224,  240,  256,  272,  288,  304,  336,        368, 400,
      448,  496,  544,  576,  624,  672,  736,  816,        896, 1008,
      1088, 1168, 1248, 1360, 1488, 1632, 1808, MaxCellSize};
  unsigned WordSize = D.getModule().getDataLayout().getPointerSize();
  assert(fitsInPool(PayloadSize, WordSize) && "a big object");
  uint64_t Size = PayloadSize + WordSize;
  auto GetPool = [&](unsigned Index, unsigned CellSize) {
    // A pool is described by three words.
    return AllocationPool{Index * 3 * WordSize, CellSize};
  };

  // The cells of 4 bytes that a 32-bit Julia starts with are never chosen.
  unsigned Index = WordSize == 4;
  bool HasCellsOf12 = WordSize == 4 && hasOnlyWordAlignment(D);
  if (HasCellsOf12 && Size >= 8 && Size <= 12)
    return GetPool(Index + 1, 12);
  if (Size <= 8)
    return GetPool(Index, 8);
  const uint16_t *Cell = lower_bound(CellSizes, alignTo(Size, HeapAlignment));
  return GetPool(Index + 1 + HasCellsOf12 + (Cell - CellSizes), *Cell);
}
