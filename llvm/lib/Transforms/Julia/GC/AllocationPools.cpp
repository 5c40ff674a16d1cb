//===- AllocationPools.cpp - The collector's size classes -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AllocationPools.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

AllocationPool julia::getAllocationPool(uint64_t PayloadSize) {
  constexpr unsigned HeaderSize = 8;
  constexpr unsigned PoolDescriptorSize = 24;
  static constexpr uint16_t CellSizes[] = {
      8,    16,   24,   32,   40,   48,   56,   64,   72,         80,
      88,   96,   104,  112,  120,  128,  136,  144,  160,        176,
      192,  208,  224,  240,  256,  272,  288,  304,  336,        368,
      400,  448,  496,  544,  576,  624,  672,  736,  816,        896,
      1008, 1088, 1168, 1248, 1360, 1488, 1632, 1808, MaxCellSize};
  assert(fitsInPool(PayloadSize, HeaderSize) && "a big object");

  // An object without a payload has nothing to align.
  uint64_t Needed =
      PayloadSize ? alignTo(PayloadSize + HeaderSize, 16) : HeaderSize;
  unsigned Index = lower_bound(CellSizes, Needed) - CellSizes;
  return {Index * PoolDescriptorSize, CellSizes[Index]};
}
