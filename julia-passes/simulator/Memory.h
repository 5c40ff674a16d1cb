//===- Memory.h - The state spaces of PTX -----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A global address is the host's. Shared and local addresses are offsets,
/// which become generic in windows that no host has. So an address that is used
/// in the wrong space is out of bounds.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_SIMULATOR_MEMORY_H
#define JULIA_PASSES_SIMULATOR_MEMORY_H

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace ptx {

enum class Space : uint8_t { Generic, Global, Const, Shared, Local, Param };

inline constexpr uint64_t WindowSize = uint64_t(1) << 32;
inline constexpr uint64_t SharedWindow = uint64_t(0x51) << 48;
inline constexpr uint64_t LocalWindow = uint64_t(0x52) << 48;
inline constexpr uint64_t SharedStart = 0x1000000;
inline constexpr uint64_t LocalStart = 0x2000000;
inline constexpr uint64_t MaxDynamicShared = 228 << 10;
/// What separates two variables.
inline constexpr uint64_t Gap = 256;
/// What memory holds until it is written.
inline constexpr char Garbage = '\xA5';
/// What a register holds until it is written, and an unspecified result.
inline constexpr uint64_t GarbageWord = 0xA5A5A5A5A5A5A5A5;

/// The size of each valid range of addresses, by its start.
struct Regions : std::map<uint64_t, uint64_t> {
  bool covers(uint64_t Address, uint64_t Size) const {
    auto It = upper_bound(Address);
    if (It == begin())
      return false;
    --It;
    return Size <= It->second && Address - It->first <= It->second - Size;
  }
};

class GlobalMemory {
public:
  /// Returns 0 if there is no room. The address has no more than \p Alignment,
  /// if that is less than the gap.
  uint64_t allocate(uint64_t Size, uint64_t Alignment = Gap);
  /// Returns whether an allocation starts at \p Address.
  bool release(uint64_t Address);
  /// Null unless all the bytes are in one allocation.
  char *find(uint64_t Address, uint64_t Size) const;

private:
  Regions Allocations;
};

} // namespace ptx

#endif // JULIA_PASSES_SIMULATOR_MEMORY_H
