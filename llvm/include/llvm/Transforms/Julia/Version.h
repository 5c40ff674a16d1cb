//===- Version.h - Julia versions -------------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia's version numbers, and sets of the releases that they select.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_VERSION_H
#define LLVM_TRANSFORMS_JULIA_VERSION_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <cstdint>
#include <optional>
#include <string>

namespace llvm::julia {

/// A supported version of Julia: 1.Minor or 1.Minor.Patch.
struct Version {
  unsigned Minor;
  std::optional<unsigned> Patch;

  /// Parses "1.12", "1.12.5" or a prerelease such as "1.14.0-beta1", which
  /// counts as the release that it leads to.
  static Expected<Version> parse(StringRef Text);

  std::string str() const;
};

/// A set of the rows of Releases.def.
class ReleaseSet {
  struct Release {
    unsigned Minor;
    unsigned FirstPatch;
    bool IsDefault;
  };
  static constexpr Release Releases[] = {
#define JULIA_RELEASE(Minor, FirstPatch, IsDefault)                            \
  {Minor, FirstPatch, IsDefault},
#include "llvm/Transforms/Julia/Releases.def"
  };

  uint32_t Bits = 0;

  explicit constexpr ReleaseSet(uint32_t Bits) : Bits(Bits) {}

public:
  constexpr ReleaseSet() = default;

  static constexpr ReleaseSet all() { return since(0); }

  /// Julia 1.Minor.Patch and all that follow.
  static constexpr ReleaseSet since(unsigned Minor, unsigned Patch = 0) {
    uint32_t Bits = 0;
    uint32_t Bit = 1;
    for (const Release &R : Releases) {
      if (R.Minor > Minor || (R.Minor == Minor && R.FirstPatch >= Patch))
        Bits |= Bit;
      Bit <<= 1;
    }
    return ReleaseSet(Bits);
  }

  static constexpr ReleaseSet before(unsigned Minor, unsigned Patch) {
    return ~since(Minor, Patch);
  }

  /// Every patch release of Julia 1.Minor and all that precede.
  static constexpr ReleaseSet upTo(unsigned Minor) { return ~since(Minor + 1); }

  static constexpr ReleaseSet between(unsigned First, unsigned Last) {
    return since(First) & upTo(Last);
  }

  static constexpr ReleaseSet only(unsigned Minor) {
    return between(Minor, Minor);
  }

  /// The one release that \p V selects. A version newer than any known one
  /// selects the newest.
  static ReleaseSet of(Version V);

  constexpr ReleaseSet operator&(ReleaseSet Other) const {
    return ReleaseSet(Bits & Other.Bits);
  }
  constexpr ReleaseSet operator|(ReleaseSet Other) const {
    return ReleaseSet(Bits | Other.Bits);
  }
  constexpr ReleaseSet operator~() const {
    return ReleaseSet(all().Bits & ~Bits);
  }
  constexpr bool operator==(ReleaseSet Other) const {
    return Bits == Other.Bits;
  }

  constexpr bool empty() const { return Bits == 0; }
  constexpr bool intersects(ReleaseSet Other) const {
    return !(*this & Other).empty();
  }
  constexpr bool isSubsetOf(ReleaseSet Other) const {
    return (*this & Other) == *this;
  }

  /// Keeps one release of each minor version: its default one if that is a
  /// member.
  ReleaseSet withoutPatchVariants() const;

  /// The oldest and the newest member. The set must not be empty.
  Version getOldest() const;
  Version getNewest() const;

  /// "1.12", or "1.10 to 1.13".
  std::string str() const;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_VERSION_H
