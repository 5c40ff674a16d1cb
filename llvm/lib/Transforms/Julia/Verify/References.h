//===- References.h - The objects behind pointers ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What the special pointers of a lowered function refer to, and what keeps
/// those objects alive besides the frame.
///
/// This repeats, on purpose, questions that root placement also asks: a checker
/// that used its answers would share its faults.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_VERIFY_REFERENCES_H
#define LLVM_LIB_TRANSFORMS_JULIA_VERIFY_REFERENCES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class DominatorTree;
class Instruction;
class Type;
class Value;

namespace julia {
class Dialect;

namespace verify {

/// A special pointer in the result of an instruction, numbered depth first,
/// that is not just a copy or an offset of another. It stands for its object.
using Ref = std::pair<const Instruction *, unsigned>;

/// What the function need not root: a constant, an argument or stack memory.
inline constexpr Ref NoRef = {nullptr, 0};

class References {
public:
  /// The most special pointers that one value may have.
  static constexpr unsigned MaxPointers = 1 << 20;

  References(const Dialect &D, const DominatorTree &DT) : D(D), DT(DT) {}

  /// The special pointers in \p Ty, or some number above MaxPointers.
  unsigned count(Type *Ty);

  /// The object of the special pointer number \p Index of \p V.
  Ref trace(const Value *V, unsigned Index = 0);

  /// The object that the scalar \p V points to the start of, or NoRef.
  Ref traceWhole(const Value *V);

  /// A choice between objects, such as a phi or a select.
  struct Merge {
    /// Two merges with one selector choose the same input.
    std::pair<const Value *, unsigned> Selector;
    SmallVector<Ref, 2> Inputs;
  };
  std::optional<Merge> getMerge(Ref R);

  /// Objects that together keep \p R alive: the inputs of a merge, or the owner
  /// of an immutable field. Empty if \p R is always rooted; nothing if only a
  /// root of its own will do.
  std::optional<SmallVector<Ref, 2>> getKeepers(Ref R);

  /// Whether \p Whole is the object of \p R whenever that needs a root. So it
  /// is for a merge of objects beside a merge of pointers into them.
  bool standsFor(Ref Whole, Ref R);

  /// A value, and the number of a special pointer in it.
  using Pointer = std::pair<const Value *, unsigned>;

  /// The pointer that has the same object as pointer \p Index of \p I. Its
  /// value is null if there is no object.
  std::optional<Pointer> getSource(const Instruction &I, unsigned Index);

private:
  unsigned countBefore(Type *Aggregate, ArrayRef<unsigned> Path);
  bool isImmutable(const Instruction &Load) const;
  bool isRootedByRuntime(const Value &Start) const;

  const Dialect &D;
  const DominatorTree &DT;
  DenseMap<Type *, unsigned> Counts;
  DenseMap<const Value *, Ref> Scalars;
};

} // namespace verify
} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_VERIFY_REFERENCES_H
