//===- IRDowngrade.h - IR for older readers ---------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Writes a module as text that an older LLVM, or NVIDIA's libNVVM, can read.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_IRDOWNGRADE_IRDOWNGRADE_H
#define LLVM_IRDOWNGRADE_IRDOWNGRADE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class raw_ostream;

/// The reader to write for.
enum class DowngradeTarget {
  /// LLVM 7.
  LLVM7,
  /// The libNVVM of NVVM IR 2.0, which is built on LLVM 7.
  NVVM,
  /// LLVM 3.2. A module for NVPTX also gets the conventions of the libNVVM that
  /// was built on it.
  LLVM3_2,
};

/// Writes \p M, which must verify, to \p OS as text for \p Target. If \p M has
/// constructs that cannot be expressed, the error names them, one to a line,
/// and nothing is written.
///
/// \p M is rewritten on the way, and is afterwards fit only to be destroyed.
Error writeDowngradedIR(Module &M, DowngradeTarget Target, raw_ostream &OS);

} // namespace llvm

#endif // LLVM_IRDOWNGRADE_IRDOWNGRADE_H
