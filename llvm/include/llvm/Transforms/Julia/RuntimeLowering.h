//===- RuntimeLowering.h - Lowering to Julia's runtime ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes that replace Julia's intrinsics with code that uses its runtime.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_RUNTIMELOWERING_H
#define LLVM_TRANSFORMS_JULIA_RUNTIMELOWERING_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Turns what jl-late-lower-gc-frame leaves into stack memory and calls of the
/// collector. Both a module pass and a function pass.
class FinalLowerGCPass : public JuliaPass<FinalLowerGCPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Turns the markers of try blocks into stack buffers and calls of setjmp.
class LowerExcHandlersPass : public JuliaPass<LowerExcHandlersPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Turns the getters of the GC stack into thread-local accesses, and lets
/// entry points that C calls adopt their thread.
class LowerPTLSPass : public JuliaPass<LowerPTLSPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Turns julia.atomicmodify into an atomicrmw or a compare-exchange loop.
class ExpandAtomicModifyPass : public JuliaPass<ExpandAtomicModifyPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
};

/// Opens a reset region at each cancellation point, and closes it ahead of
/// everything that must not be abandoned halfway.
class CancellationLoweringPass : public JuliaPass<CancellationLoweringPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_RUNTIMELOWERING_H
