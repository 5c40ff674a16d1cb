//===- LateLowerGC.h - Place GC roots ---------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes that make Julia's implicit GC roots explicit, and remove the
/// constructs that only make sense while roots are implicit.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_LATELOWERGC_H
#define LLVM_TRANSFORMS_JULIA_LATELOWERGC_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Gives each object that must survive a collection a slot in the function's GC
/// frame, then lowers allocations, generic calls and write barriers.
class LateLowerGCFramePass : public JuliaPass<LateLowerGCFramePass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Prints the roots of a function, and which slots hold them at each safepoint.
class GCRootsPrinterPass : public JuliaPass<GCRootsPrinterPass> {
public:
  explicit GCRootsPrinterPass(raw_ostream &OS, PassOptions Opts = {})
      : JuliaPass(std::move(Opts)), OS(OS) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  raw_ostream &OS;
};

/// For targets without Julia's runtime: removes what only root placement reads
/// and lowers generic calls. Refuses a function that needs the runtime.
class LateGCCleanupPass : public JuliaPass<LateGCCleanupPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_LATELOWERGC_H
