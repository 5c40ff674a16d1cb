//===- Dialect.h - Which Julia wrote a module -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Decides whether a module is Julia's and which Julia wrote it, and turns that
/// into the named features that passes ask for.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DIALECT_H
#define LLVM_TRANSFORMS_JULIA_DIALECT_H

#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Julia/Version.h"
#include <memory>

namespace llvm {
class Module;

namespace julia {

/// What differs between Julia versions.
enum class Feature : uint8_t {
#define JULIA_FEATURE(Name, Releases, Description) Name,
#include "llvm/Transforms/Julia/Features.def"
};

/// The releases that have \p F. Inline, so that asking for a feature by its
/// name is one test of bits.
inline ReleaseSet getReleases(Feature F) {
  static constexpr ReleaseSet Table[] = {
#define JULIA_FEATURE(Name, Releases, Description) ReleaseSet::Releases,
#include "llvm/Transforms/Julia/Features.def"
  };
  return Table[static_cast<size_t>(F)];
}

/// What requireFact remembers about a module.
struct FactMemo;
struct FactsFile;

/// What a driver knows of the Julia at hand. It counts only where neither a
/// pass option nor the module tells, and a fault in it is reported only then.
struct Fallbacks {
  /// As the user spelled it. Empty if it is not known.
  std::string Julia;
  /// Where Julia runs, for a module with no triple or a GPU's.
  std::string HostTriple;

  /// The name of a facts file, and its content or else why it has none.
  std::string FactsName;
  std::shared_ptr<const FactsFile> Facts;
  std::string FactsFault;
};

/// The module flag that marks a module as Julia's. Its value is "1.Minor".
inline constexpr StringLiteral VersionFlag = "julia.version";
/// The module flag that the device pipeline leaves behind.
inline constexpr StringLiteral LoweredFlag = "julia.lowered";

/// The module flag of assumeNewest. Its value is "1.Oldest 1.Newest".
inline constexpr StringLiteral OpenVersionsFlag = "julia.open-versions";

/// From now on, takes \p M to be from the newest of the releases \p Open.
void assumeNewest(Module &M, ReleaseSet Open);

/// Whether \p M has the flag julia.version.
bool isMarked(const Module &M);

/// Whether \p M has the flag julia.lowered.
bool isLowered(const Module &M);

/// Whether \p M calls one of Julia's intrinsics, or uses the special address
/// spaces together with Julia's TBAA root or a Julia compile unit.
bool looksLikeJulia(const Module &M);

/// The releases that can have written \p M, going by its contents alone. Empty
/// if its clues contradict each other.
ReleaseSet detectReleases(const Module &M);

/// The dialect of one module. An unmarked module may leave several releases
/// open; that is an error only once a pass asks something they disagree on.
class Dialect {
public:
  /// Settles the version of \p M from the first of \p Given, the module flag,
  /// \p Fallback and the module's clues. The last takes a scan of \p M.
  /// Reports an error and returns nothing if a stated version is invalid, or if
  /// the pointers of \p M have no usual size.
  static std::optional<Dialect> get(const Module &M,
                                    std::optional<Version> Given,
                                    const Fallbacks &Fallback = {});

  /// Whether this Julia has \p F. If the open releases disagree, asks the user
  /// for the version, once, and answers for the newest. So ask only when the
  /// answer is about to change the result.
  bool has(Feature F) const { return mayHave(F) && (mustHave(F) || guess(F)); }

  /// Whether any of the open releases has \p F. Never reports an error.
  bool mayHave(Feature F) const {
    return Releases.intersects(julia::getReleases(F));
  }

  /// Whether all of the open releases have \p F. Never reports an error.
  bool mustHave(Feature F) const {
    return Releases.isSubsetOf(julia::getReleases(F));
  }

  /// Reports, once, that the open releases disagree on \p Difference.
  void askForVersion(StringRef Difference) const;

  /// The dialect as it was before assumeNewest.
  Dialect withoutAssumption() const {
    return Open.empty() ? *this : Dialect(*M, Open, std::nullopt, Fallback);
  }

  /// The version, if one was stated.
  std::optional<Version> getStatedVersion() const { return Stated; }

  ReleaseSet getReleases() const { return Releases; }
  const Module &getModule() const { return *M; }
  const Fallbacks &getFallbacks() const { return Fallback; }

  /// For requireFact alone. Null until its first call.
  std::shared_ptr<FactMemo> &getFactMemo() const { return Memo; }

private:
  Dialect(const Module &M, ReleaseSet Releases, std::optional<Version> Stated,
          Fallbacks Fallback)
      : M(&M), Releases(Releases), Stated(Stated),
        Fallback(std::move(Fallback)) {}

  /// The answer of has() if the open releases disagree.
  bool guess(Feature F) const;

  const Module *M;
  ReleaseSet Releases;
  std::optional<Version> Stated;
  Fallbacks Fallback;
  /// The releases that the stated one was assumed from, if it was.
  ReleaseSet Open = ~ReleaseSet::all();
  mutable bool AskedForVersion = false;
  mutable std::shared_ptr<FactMemo> Memo;
};

/// Keeps a module's dialect from one function to the next, so that a function
/// or loop pass scans each module only once.
class DialectCache {
public:
  /// Like Dialect::get, but null after an error.
  const Dialect *get(const Module &M, std::optional<Version> Given,
                     const Fallbacks &Fallback = {});

private:
  /// A function of the cached module. It tells that module from a later one at
  /// the same address.
  WeakVH Witness;
  std::optional<Dialect> Cached;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DIALECT_H
