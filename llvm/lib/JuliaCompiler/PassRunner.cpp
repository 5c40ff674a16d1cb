//===- PassRunner.cpp - Running passes on Julia IR ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/PassRunner.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Target/TargetMachine.h"

#include "llvm/Passes/JuliaCallbacks.h"

using namespace llvm;
using namespace llvm::julia;

PassRunner::PassRunner(LLVMContext &Ctx, TargetMachine *TM,
                       PipelineTuningOptions Tuning, bool DebugLogging,
                       bool VerifyEach)
    : TM(TM), SI(std::make_unique<StandardInstrumentations>(Ctx, DebugLogging,
                                                            VerifyEach)),
      PB(TM, Tuning, std::nullopt, &PIC) {
  SI->registerCallbacks(PIC, &MAM);
  registerCallbacks(PB);
}

void PassRunner::setAliasAnalyses(AAManager AA) {
  // The first registration of an analysis is the one that counts.
  FAM.registerPass([&] { return std::move(AA); });
}

void PassRunner::registerAnalyses() {
  // That of a GPU takes Julia's address spaces for disjoint.
  if (TM && isDeviceTriple(TM->getTargetTriple())) {
    AAManager AA;
    cantFail(PB.parseAAPipeline(AA, CommonAliasAnalyses));
    registerDeviceAliasAnalysis(AA, FAM, *TM);
    setAliasAnalyses(std::move(AA));
  }
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
}

void PassRunner::run(ModulePassManager &MPM, Module &M) {
  registerAnalyses();
  MPM.run(M, MAM);
}

void PassRunner::run(FunctionPassManager &FPM, Function &F) {
  registerAnalyses();
  FPM.run(F, FAM);
}

Error julia::verifyOutput(const Module &M) {
  std::string Findings;
  raw_string_ostream OS(Findings);
  if (verifyModule(M, &OS))
    return createStringError("the module is broken after the passes\n" +
                             StringRef(Findings).rtrim());
  return Error::success();
}

Error julia::optimize(Module &M, TargetMachine *TM,
                      const PipelineOptions &Opts) {
  return collectErrors(M.getContext(), [&]() -> Error {
    if (Error E = verifyInput(M))
      return E;
    if (Error E = checkFitsPipeline(M, "julia"))
      return E;
    PassRunner Runner(M.getContext(), TM);
    AAManager AA;
    if (Opts.Level >= 2)
      cantFail(Runner.getBuilder().parseAAPipeline(AA, CommonAliasAnalyses));
    if (TM && !isDeviceTriple(TM->getTargetTriple()))
      TM->registerDefaultAliasAnalyses(AA);
    Runner.setAliasAnalyses(std::move(AA));
    ModulePassManager MPM;
    MPM.addPass(PipelinePass(Opts));
    Runner.run(MPM, M);
    return Error::success();
  });
}
