//===- PinABI.h - Keep the ABI of Julia's LLVM ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PINABI_H
#define LLVM_TRANSFORMS_JULIA_PINABI_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Spells out the offsets, alignments and argument places that the LLVM inside
/// Julia gives to integers of more than 64 bits on a CPU, where other versions
/// of LLVM choose others. Returns whether there were any. A second run finds
/// none.
bool pinABI(Module &M, const Dialect &D);

/// Runs pinABI. No pass that reads the data layout may come before it.
class PinABIPass : public JuliaPass<PinABIPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_PINABI_H
