//===- CPUFeatures.h - Answer questions about the CPU -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_CPUFEATURES_H
#define LLVM_TRANSFORMS_JULIA_CPUFEATURES_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm {
class TargetMachine;

namespace julia {

/// Folds julia.cpu.have_fma and julia.cpu.supports to what holds for the
/// calling function's target.
///
/// The target of a function without target attributes is given either by
/// TargetCPU and TargetFeatures of the options, or by a target machine.
class CPUFeaturesPass : public JuliaPass<CPUFeaturesPass> {
public:
  using JuliaPass::JuliaPass;
  /// \p TM must outlive the pass.
  CPUFeaturesPass(PassOptions Opts, const TargetMachine &TM)
      : JuliaPass(std::move(Opts)), TM(&TM) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  const TargetMachine *TM = nullptr;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_CPUFEATURES_H
