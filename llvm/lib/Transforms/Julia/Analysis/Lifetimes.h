//===- Lifetimes.h - Loads of long-lived objects ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Tells from the address and metadata of a load how long its result lives.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_LIFETIMES_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_LIFETIMES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

/// How long an object is known to live without a root, longest first.
enum class Lifetime : uint8_t {
  Permanent, ///< It is never collected.
  External,  ///< The caller or the task keeps it alive.
  Unknown,
};

/// Node Dependent lives no longer than node Support.
struct LifetimeBound {
  unsigned Support;
  unsigned Dependent;
};

/// Shortens \p Lifetimes as little as \p Bounds demand, so a cycle does not
/// shorten anything by itself. Reorders \p Bounds.
void propagateLifetimes(MutableArrayRef<Lifetime> Lifetimes,
                        MutableArrayRef<LifetimeBound> Bounds);

/// Strips GEPs and casts, in linear time for all pointers on one long chain.
class OffsetStripper {
public:
  enum StripKind : bool { InBounds, AnyOffset };

  explicit OffsetStripper(StripKind Kind) : Kind(Kind) {}
  Value *strip(Value *V);

private:
  StripKind Kind;
  DenseMap<Value *, Value *> LongChains;
};

/// Remembers its answers, so the IR must not change while it is in use.
class LoadLifetimes {
public:
  explicit LoadLifetimes(const Dialect &D) : D(D) {}

  /// Whether the memory that \p Load reads holds the same value for as long as
  /// its object lives.
  bool isStable(const LoadInst &Load);

  /// The lifetime of what \p Load reads through a chain of stable loads from a
  /// global, the task or an argument. Unknown for any other load.
  Lifetime getGlobalLifetime(LoadInst &Load);

  /// Whether \p Load reads through a read-only argument that is an ordinary
  /// pointer. Any other may be a user's Ptr{Any}, whose content can be
  /// replaced.
  bool readsArgument(LoadInst &Load);

private:
  bool hasStableType(const LoadInst &Load);
  Lifetime examine(Value *V, SmallVectorImpl<Value *> &Supports);

  const Dialect &D;
  OffsetStripper Stripper{OffsetStripper::InBounds};
  SmallDenseMap<const MDNode *, bool, 8> StableTags;
  SmallDenseMap<Value *, Lifetime, 16> Anchors;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_LIFETIMES_H
