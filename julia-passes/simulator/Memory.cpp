//===- Memory.cpp - The state spaces of PTX -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "llvm/Support/MathExtras.h"
#include <cstdlib>
#include <cstring>

using namespace ptx;

static char *asPointer(uint64_t Address) {
  return llvm::bit_cast<char *>(Address);
}

uint64_t GlobalMemory::allocate(uint64_t Size, uint64_t Alignment) {
  constexpr uint64_t Largest = uint64_t(1) << 32;
  void *Start = Size > Largest
                    ? nullptr
                    : std::aligned_alloc(Gap, llvm::alignTo(Size + Gap, Gap));
  if (!Start)
    return 0;
  uint64_t Address = reinterpret_cast<uint64_t>(Start) + Alignment % Gap;
  std::memset(asPointer(Address), Garbage, Size);
  Allocations[Address] = Size;
  return Address;
}

bool GlobalMemory::release(uint64_t Address) {
  if (!Allocations.erase(Address))
    return false;
  std::free(asPointer(llvm::alignDown(Address, Gap)));
  return true;
}

char *GlobalMemory::find(uint64_t Address, uint64_t Size) const {
  return Allocations.covers(Address, Size) ? asPointer(Address) : nullptr;
}
