//===- PassBuilderBindings.cpp - LLVMRunPasses with the plugin ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An unpatched LLVMRunPasses loads no plugin. Its options are private to its
/// source file, so libLLVMGPU has to replace all of that header's functions.
///
//===----------------------------------------------------------------------===//

#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/JuliaCompiler/PassRunner.h"

using namespace llvm;

/// It starts as LLVM's own class does, because LLVM.jl's LLVMExtra reads that.
struct LLVMOpaquePassBuilderOptions {
  bool DebugLogging = false;
  bool VerifyEach = false;
  const char *AliasAnalyses = nullptr;
  PipelineTuningOptions Tuning;

  std::string OwnedAliasAnalyses;
};

template <typename UnitT>
static Error run(UnitT &Unit, StringRef Passes, LLVMTargetMachineRef TM,
                 const LLVMOpaquePassBuilderOptions &Opts) {
  julia::PassRunner Runner(Unit.getContext(),
                           reinterpret_cast<TargetMachine *>(TM), Opts.Tuning,
                           Opts.DebugLogging, Opts.VerifyEach);
  if (Opts.AliasAnalyses) {
    AAManager AA;
    if (Error E = Runner.getBuilder().parseAAPipeline(AA, Opts.AliasAnalyses))
      return E;
    Runner.setAliasAnalyses(std::move(AA));
  }
  PassManager<UnitT> PM;
  if (Opts.VerifyEach)
    PM.addPass(VerifierPass());
  if (Error E = Runner.getBuilder().parsePassPipeline(PM, Passes))
    return E;
  Runner.run(PM, Unit);
  return Error::success();
}

LLVMErrorRef LLVMRunPasses(LLVMModuleRef M, const char *Passes,
                           LLVMTargetMachineRef TM,
                           LLVMPassBuilderOptionsRef Options) {
  return wrap(run(*unwrap(M), Passes, TM, *Options));
}

LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef F, const char *Passes,
                                     LLVMTargetMachineRef TM,
                                     LLVMPassBuilderOptionsRef Options) {
  return wrap(run(*unwrap<Function>(F), Passes, TM, *Options));
}

LLVMPassBuilderOptionsRef LLVMCreatePassBuilderOptions() {
  return new LLVMOpaquePassBuilderOptions;
}

void LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef Options) {
  delete Options;
}

void LLVMPassBuilderOptionsSetAAPipeline(LLVMPassBuilderOptionsRef Options,
                                         const char *AAPipeline) {
  Options->OwnedAliasAnalyses = StringRef(AAPipeline);
  Options->AliasAnalyses =
      AAPipeline ? Options->OwnedAliasAnalyses.c_str() : nullptr;
}

#define SETTER(Name, Type, Member)                                             \
  void LLVMPassBuilderOptionsSet##Name(LLVMPassBuilderOptionsRef Options,      \
                                       Type Value) {                           \
    Options->Member = Value;                                                   \
  }
#define TUNING_SETTER(Name, Type) SETTER(Name, Type, Tuning.Name)

SETTER(DebugLogging, LLVMBool, DebugLogging)
SETTER(VerifyEach, LLVMBool, VerifyEach)
TUNING_SETTER(CallGraphProfile, LLVMBool)
TUNING_SETTER(ForgetAllSCEVInLoopUnroll, LLVMBool)
TUNING_SETTER(InlinerThreshold, int)
TUNING_SETTER(LicmMssaNoAccForPromotionCap, unsigned)
TUNING_SETTER(LicmMssaOptCap, unsigned)
TUNING_SETTER(LoopInterleaving, LLVMBool)
TUNING_SETTER(LoopUnrolling, LLVMBool)
TUNING_SETTER(LoopVectorization, LLVMBool)
TUNING_SETTER(MergeFunctions, LLVMBool)
TUNING_SETTER(SLPVectorization, LLVMBool)
