//===- HalfConversions.h - Integers that overflow a half --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HALFCONVERSIONS_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HALFCONVERSIONS_H

namespace llvm {
class Function;

namespace julia {

/// Clamps each wide integer that \p F converts to half.
void clampConversionsToHalf(Function &F);

/// Puts a fence between each half and its extension. Returns whether there is
/// one.
bool hideExtendedHalves(Function &F);

/// Removes those fences, and clamps what has come up behind them.
void revealHalves(Function &F);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HALFCONVERSIONS_H
