//===- LayoutRepair.h - Keep Julia's field offsets --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H
#define LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H

#include "llvm/Transforms/Utils/ExplicitLayout.h"
#include <functional>

namespace llvm::julia {

/// Makes a module independent of the alignment of i128, on which Julia and the
/// back end may disagree.
class LayoutRepair final : public ExplicitLayout {
public:
  /// Julia has the layout \p Target with i128 aligned to \p Other if \p
  /// HasOther says so, and else \p Target itself. That is asked only once a
  /// type depends on it.
  LayoutRepair(const DataLayout &Target, Align Other,
               std::function<bool()> HasOther);

private:
  bool applies() override { return HasOther(); }
  bool needsFields(Type *Ty) override;

  std::function<bool()> HasOther;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_LAYOUTREPAIR_H
