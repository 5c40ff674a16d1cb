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
class Instruction;

namespace julia {

/// If \p I converts a wide integer to half, clamps that.
void clampIfConversionToHalf(Instruction &I);

/// If \p I extends a half, puts a fence between the two and returns true.
bool hideIfExtendedHalf(Instruction &I);

/// Removes those fences, and clamps what has come up behind them.
void revealHalves(Function &F);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HALFCONVERSIONS_H
