//===- Mistakes.h - Calls that can only fail --------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia compiles a call that matches no method, or the access to a field that
/// does not exist, into a call of its runtime that never returns. That looks
/// like a throw, but is a mistake in the program, unless it is one arm of a
/// split over the types of a Union.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MISTAKES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MISTAKES_H

#include "HostObjects.h"
#include "llvm/IR/InstrTypes.h"
#include <optional>

namespace llvm::julia {

struct Mistake {
  /// What Julia would throw.
  StringRef Exception;
  std::string Reason;
  StringRef Hint;
};

/// What is wrong with \p Call, which is known not to return.
std::optional<Mistake> getMistake(const CallBase &Call,
                                  const HostObjects &Objects);

/// Notes on the dynamic calls of \p F which of its variables are boxed, as
/// those are that a closure captures and that are assigned to again.
void markBoxedVariables(Function &F, const HostObjects &Objects);
/// Their names, or nothing.
StringRef getBoxedVariables(const CallBase &Call);

/// Whether only a test of a value's type leads to \p BB.
bool isArmOfUnionSplit(const BasicBlock &BB);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MISTAKES_H
