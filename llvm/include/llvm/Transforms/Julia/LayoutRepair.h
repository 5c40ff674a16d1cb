//===- LayoutRepair.h - Keep Julia's field offsets --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H
#define LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DataLayout.h"
#include <functional>

namespace llvm {
class Module;

namespace julia {

/// Makes a module independent of the alignment of i128, on which Julia and the
/// back end may disagree. This has to come before any pass that may fold an
/// address.
class LayoutRepair {
public:
  /// Julia has the layout \p Target with i128 aligned to \p Other if \p
  /// HasOther says so, and else \p Target itself. That is asked only once a
  /// type depends on it.
  LayoutRepair(const DataLayout &Target, Align Other,
               std::function<bool()> HasOther);

  /// Whether Julia gives \p Ty or a part of it another size or offset.
  bool differs(Type *Ty);

  /// Julia's alignment of \p Ty, if it is not the target's.
  MaybeAlign getOtherAlign(Type *Ty) const;

  /// Spells out Julia's sizes and offsets wherever they differ. Returns whether
  /// they did.
  bool run(Module &M);

private:
  class Rewriter;

  bool dependsOnAlignment(Type *Ty);

  const DataLayout TargetDL;
  /// Julia's layout, wherever differs() holds.
  const DataLayout OtherDL;
  std::function<bool()> HasOther;
  DenseMap<Type *, bool> Dependent;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H
