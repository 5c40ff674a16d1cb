//===- Contraction.h - Prepare products for fusing --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The back end fuses a product into a sum only if both have the flag
/// "contract". These give it to the product.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_CONTRACTION_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_CONTRACTION_H

namespace llvm {
class Instruction;
class OptimizationRemarkEmitter;

namespace julia {

/// Whether \p Product, an fmul that a sum uses, lacks the flag and could be
/// fused with it. Explains in a remark if another use is in the way.
bool needsContraction(Instruction &Product, OptimizationRemarkEmitter &ORE,
                      const char *PassName);

/// Sets the flag on \p Product, with a remark.
void allowContraction(Instruction &Product, OptimizationRemarkEmitter &ORE,
                      const char *PassName);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_CONTRACTION_H
