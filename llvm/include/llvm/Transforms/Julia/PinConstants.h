//===- PinConstants.h - Keep constant operands constant ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Some operands of Julia's intrinsics can be lowered only as constants, and
/// immarg is reserved for LLVM's own intrinsics.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PINCONSTANTS_H
#define LLVM_TRANSFORMS_JULIA_PINCONSTANTS_H

#include "llvm/IR/PassManager.h"

namespace llvm::julia {

/// The arguments that must be constants in a call of \p Callee that has
/// \p NumArgs. Bit N stands for argument N.
uint32_t getConstantArguments(const Function &Callee, unsigned NumArgs);

/// Whether pinConstants would change \p M.
bool needsPinning(const Module &M);

/// Gives nomerge to each function of \p M that is called with an operand that
/// must be constant, so that no pass merges two calls into one with a phi.
/// Returns whether that changed \p M.
bool pinConstants(Module &M);

struct PinConstantsPass : PassInfoMixin<PinConstantsPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_PINCONSTANTS_H
