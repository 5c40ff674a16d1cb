//===- PrintedIR.h - What code_llvm has done to IR --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// By default, Julia's code_llvm prints IR that parses but that is not the
/// dialect any more.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PRINTEDIR_H
#define LLVM_TRANSFORMS_JULIA_PRINTEDIR_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;

namespace julia {

inline constexpr StringLiteral CodeLLVMHint =
    "call code_llvm with raw=true, dump_module=true, optimize=false";

/// Refuses what was printed without raw=true.
Error checkIsRaw(const Module &M);

/// Refuses what was printed without optimize=false. \p Layout is the data
/// layout that it was printed with.
Error checkIsUnoptimized(const Module &M, StringRef Layout);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_PRINTEDIR_H
