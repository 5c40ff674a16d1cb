//===- Leftovers.h - What no pass will lower --------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds the constructs that would otherwise surface as an unresolved symbol at
/// load time, or as a lost root.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LEFTOVERS_H
#define LLVM_TRANSFORMS_JULIA_LEFTOVERS_H

#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

/// Why the Julia of \p D cannot have \p Construct, which needs \p Required.
/// Nothing if it can.
std::optional<Finding> checkVersionHas(const Dialect &D, Feature Required,
                                       StringRef Construct);

/// Reports, as one error, each intrinsic and attribute in the module of \p D
/// that its Julia cannot have. Returns whether there is none.
bool verifyVersion(const Dialect &D);

/// Reports, as one error, each intrinsic that \p M still uses.
void verifyLowered(const Module &M);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_LEFTOVERS_H
