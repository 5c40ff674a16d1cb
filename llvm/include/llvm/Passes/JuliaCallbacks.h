//===- JuliaCallbacks.h - Set up a builder for Julia IR ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIACALLBACKS_H
#define LLVM_PASSES_JULIACALLBACKS_H

namespace llvm {
class PassBuilder;

namespace julia {

/// Registers with \p PB all that Julia IR needs and its constructor leaves out.
void registerCallbacks(PassBuilder &PB);

} // namespace julia
} // namespace llvm

#endif // LLVM_PASSES_JULIACALLBACKS_H
