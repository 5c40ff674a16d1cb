//===- WideArguments.h - Wide integer arguments on x86 ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_CPU_WIDEARGUMENTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_CPU_WIDEARGUMENTS_H

namespace llvm {
class Module;
class Triple;

namespace julia {
class Dialect;

/// Makes the functions and calls of \p M pass integers of more than 64 bits
/// where the LLVM inside Julia does on \p T. Returns whether any had to change.
bool pinWideArguments(Module &M, const Triple &T, const Dialect &D);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_CPU_WIDEARGUMENTS_H
