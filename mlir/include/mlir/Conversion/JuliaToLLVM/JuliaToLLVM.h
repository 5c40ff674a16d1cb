//===- JuliaToLLVM.h - Lower Julia's IR -------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef MLIR_CONVERSION_JULIATOLLVM_JULIATOLLVM_H
#define MLIR_CONVERSION_JULIATOLLVM_JULIATOLLVM_H

#include <memory>

namespace mlir {
class Pass;

/// Creates `julia-lower`, which runs LLVM's device pipeline for Julia on a
/// module or a `gpu.module` in the LLVM dialect. Its options are set with
/// `Pass::initializeOptions`.
std::unique_ptr<Pass> createJuliaLowerPass();

void registerJuliaLowerPass();

} // namespace mlir

#endif // MLIR_CONVERSION_JULIATOLLVM_JULIATOLLVM_H
