//===- ExpandIntrinsics.h - Arithmetic without intrinsics -------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Expansions, as IR, for consumers that lack an intrinsic. Each inserts code
/// through the builder and returns its value. The caller replaces the call.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_UTILS_EXPANDINTRINSICS_H
#define LLVM_TRANSFORMS_UTILS_EXPANDINTRINSICS_H

namespace llvm {
class IntrinsicInst;
class IRBuilderBase;
class Value;

/// Computes \p I with plain instructions, if it is checked or saturating
/// arithmetic, an integer minimum, maximum, magnitude or three-way comparison,
/// a funnel shift or llvm.ptrmask. Returns null for any other intrinsic.
Value *expandIntegerArithmetic(IRBuilderBase &B, IntrinsicInst &I);

/// Computes \p I, which counts or reverses bits or bytes, with the same
/// intrinsic at another width. A width that is under 16 or no power of two is
/// padded, and any other is halved.
Value *resizeBitIntrinsic(IRBuilderBase &B, IntrinsicInst &I);

/// The floating-point minimum or maximum in which -0 is less than +0. If one
/// operand is a NaN, the result is a NaN if \p PropagatesNaN, and else the
/// other operand.
Value *expandFPMinMax(IRBuilderBase &B, Value *X, Value *Y, bool IsMin,
                      bool PropagatesNaN);

} // namespace llvm

#endif // LLVM_TRANSFORMS_UTILS_EXPANDINTRINSICS_H
