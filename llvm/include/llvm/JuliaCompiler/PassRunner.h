//===- PassRunner.h - Running passes on Julia IR ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_JULIACOMPILER_PASSRUNNER_H
#define LLVM_JULIACOMPILER_PASSRUNNER_H

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"

namespace llvm::julia {

/// The alias analyses that are right for Julia IR on any target. An unpatched
/// NVPTX's own takes Julia's address spaces for disjoint.
inline constexpr StringLiteral CommonAliasAnalyses =
    "basic-aa,scoped-noalias-aa,tbaa";

struct PipelineOptions;

/// A pass builder that knows the Julia passes, and all that its passes need.
class PassRunner {
public:
  /// \p TM may be null.
  PassRunner(LLVMContext &Ctx, TargetMachine *TM,
             PipelineTuningOptions Tuning = PipelineTuningOptions(),
             bool DebugLogging = false, bool VerifyEach = false);

  PassBuilder &getBuilder() { return PB; }

  /// Replaces the default alias analyses, which are LLVM's less that of a GPU.
  /// Call it before run().
  void setAliasAnalyses(AAManager AA);

  void run(ModulePassManager &MPM, Module &M);
  void run(FunctionPassManager &FPM, Function &F);

private:
  void registerAnalyses();

  TargetMachine *TM;
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassInstrumentationCallbacks PIC;
  /// Its timers are in a list of the process, so it must outlive a frame that
  /// catchFatalErrors abandons.
  std::unique_ptr<StandardInstrumentations> SI;
  PassBuilder PB;
};

/// Returns an error if the passes that have run left \p M invalid.
Error verifyOutput(const Module &M);

/// Runs Julia's pipeline on \p M, with the alias analyses that Julia gives it.
/// \p TM may be null. After an error, \p M is only fit to be destroyed.
Error optimize(Module &M, TargetMachine *TM, const PipelineOptions &Opts);

} // namespace llvm::julia

#endif // LLVM_JULIACOMPILER_PASSRUNNER_H
