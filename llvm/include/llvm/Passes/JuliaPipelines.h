//===- JuliaPipelines.h - Julia's pipelines ---------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The two pipelines for Julia IR. Each is a pass: that for a CPU depends on
/// the Julia that wrote the module, and that for a GPU leaves other modules
/// alone.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIAPIPELINES_H
#define LLVM_PASSES_JULIAPIPELINES_H

#include "llvm/Passes/JuliaDeviceFlags.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// The options of julia<...>.
struct PipelineOptions {
  /// For all Julia passes of the pipeline.
  PassOptions Passes;
  unsigned Level = 2;

  bool LowerIntrinsics = true;
  /// Compile for a system or package image.
  bool DumpNative = false;
  bool ExternalUse = false;
  /// Leave out the Julia passes that LLVM's own do not depend on.
  bool LLVMOnly = false;
  bool AlwaysInline = true;
  bool EarlySimplifications = true;
  bool EarlyOptimizations = true;
  bool LoopOptimizations = true;
  bool ScalarOptimizations = true;
  bool VectorPipeline = true;
  bool Cleanup = true;
  bool RemoveNI = true;
  bool WarnMissedTransformations = false;
  /// Run jl-verify-roots right after root placement.
  bool VerifyRoots = false;

  /// The flags that were spelled out, which the Julia at hand must have.
  SmallVector<std::string, 2> GivenFlags;

  static Expected<PipelineOptions> parse(StringRef Text);
  SmallVector<std::string> getItems() const;

  /// Refuses a flag that none of \p Releases has.
  Error checkFlags(ReleaseSet Releases) const;
};

/// Optimizes a module and lowers it for a CPU, as Julia does.
class PipelinePass : public PassInfoMixin<PipelinePass> {
public:
  explicit PipelinePass(PipelineOptions Opts = {}) : Opts(std::move(Opts)) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  /// Prints the passes one by one if the options state the version.
  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName);
  static bool isRequired() { return true; }

private:
  PipelineOptions Opts;
};

/// Optimizes a module and lowers it for a GPU. Does nothing to a module that is
/// not Julia's or is already lowered.
class DevicePipelinePass : public PassInfoMixin<DevicePipelinePass> {
public:
  /// \p IsImplicit is for a pipeline that is meant for any module.
  DevicePipelinePass(DeviceOptions Opts, TargetMachine *TM,
                     bool IsImplicit = false)
      : Opts(std::move(Opts)), TM(TM), IsImplicit(IsImplicit) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  /// Prints the passes one by one, unless this is implicit.
  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName);
  static bool isRequired() { return true; }

private:
  DeviceOptions Opts;
  TargetMachine *TM;
  bool IsImplicit;
};

/// Gives the next device pipeline the option pre-link. A default pipeline
/// learns whether linking follows only after it has added that pass.
struct ExpectLinkingPass : PassInfoMixin<ExpectLinkingPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

/// Optimizes at level 2 if jl-device-check would refuse the module. What a
/// device cannot run is often dead, which only optimization shows.
class DeviceRetryPass : public PassInfoMixin<DeviceRetryPass> {
public:
  DeviceRetryPass(DeviceOptions Opts, TargetMachine *TM)
      : Opts(std::move(Opts)), TM(TM) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName);
  static bool isRequired() { return true; }

private:
  DeviceOptions Opts;
  TargetMachine *TM;
};

/// Runs IRCE, and cleans up only if that changed something.
class IRCEWithCleanupPass : public JuliaPass<IRCEWithCleanupPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
};

} // namespace llvm::julia

#endif // LLVM_PASSES_JULIAPIPELINES_H
