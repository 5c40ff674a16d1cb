//===- JuliaCodeGenHook.cpp - Lower Julia IR for a GPU --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Passes/JuliaCodeGenHook.h"
#include "JuliaPassSkipper.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "llvm/Transforms/Julia/PinConstants.h"

using namespace llvm;
using namespace llvm::julia;

static DeviceOptions getHookOptions(unsigned Level) {
  DeviceOptions Opts = getDeviceFlags();
  Opts.Level = Level;
  return Opts;
}

namespace {
/// Runs the device pipeline, which needs the new pass manager, for a code
/// generator, which has the old one.
class DeviceLoweringLegacyPass : public ModulePass {
public:
  static char ID;

  explicit DeviceLoweringLegacyPass(TargetMachine &TM)
      : ModulePass(ID), TM(TM) {}

  StringRef getPassName() const override { return "Lower Julia IR"; }
  /// runOnModule changes nothing, and no analysis has run before it.
  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
  }

  /// The work is done here, because the asm printer reads the module in its own
  /// doInitialization, before any pass runs.
  bool doInitialization(Module &M) override;
  bool runOnModule(Module &) override { return false; }
  bool doFinalization(Module &) override {
    Skipper.reset();
    return false;
  }

private:
  TargetMachine &TM;
  std::optional<PassSkipper> Skipper;
};
} // namespace

char DeviceLoweringLegacyPass::ID = 0;

static void runPipeline(Module &M, TargetMachine &TM, DeviceOptions Opts) {
  // For optnone, -print-after and the like. The builder supplies the pass
  // names.
  PassInstrumentationCallbacks PIC;
  // On the heap: its timers are in a list of the process, and a caller that
  // recovers from a fatal error abandons this frame.
  auto SI = std::make_unique<StandardInstrumentations>(M.getContext(),
                                                       /*DebugLogging=*/false);
  SI->registerCallbacks(PIC);
  PassBuilder PB(&TM, PipelineTuningOptions(), std::nullopt, &PIC);
  ModuleAnalysisManager MAM;
  MAM.registerPass([&] { return PassInstrumentationAnalysis(&PIC); });
  DevicePipelinePass(std::move(Opts), &TM).run(M, MAM);
}

bool DeviceLoweringLegacyPass::doInitialization(Module &M) {
  DeviceOptions Opts = getHookOptions(static_cast<unsigned>(TM.getOptLevel()));
  if (Opts.Selection == DeviceSelection::Off)
    return false;
  bool Changed = needsDeviceLowering(M, Opts);
  if (Changed)
    runPipeline(M, TM, std::move(Opts));
  std::unique_ptr<DeviceTarget> Target =
      isLowered(M) ? DeviceTarget::create(TM) : nullptr;
  if (!Target)
    return Changed;
  prepareForCodeGen(M, *Target);
  StringRef Name = Target->getPassToSkip(M);
  if (const PassInfo *Slow = Name.empty() ? nullptr : lookupPassInfo(Name))
    Skipper.emplace(M.getContext(), *Slow);
  return true;
}

void julia::addDeviceLowering(legacy::PassManagerBase &PM, TargetMachine &TM) {
  if (isDeviceTriple(TM.getTargetTriple()))
    PM.add(new DeviceLoweringLegacyPass(TM));
}

void julia::addMachineGuards(TargetPassConfig &Config) {
  if (std::unique_ptr<DeviceTarget> Target =
          DeviceTarget::create(Config.getTM<TargetMachine>());
      Target && getDeviceFlags().Selection != DeviceSelection::Off)
    Target->addMachineGuards(Config);
}

void julia::addDeviceLowering(ModulePassManager &MPM, TargetMachine *TM,
                              OptimizationLevel Level) {
  if (TM && isDeviceTriple(TM->getTargetTriple()))
    MPM.addPass(DevicePipelinePass(getHookOptions(Level.getSpeedupLevel()), TM,
                                   /*IsImplicit=*/true));
}

void julia::expectLinking(ModulePassManager &MPM, TargetMachine *TM) {
  if (!TM || !isDeviceTriple(TM->getTargetTriple()))
    return;
  ModulePassManager Rest = std::exchange(MPM, ModulePassManager());
  MPM.addPass(ExpectLinkingPass());
  MPM.addPass(std::move(Rest));
}

void julia::addConstantPinning(PassBuilder &PB, const Module *M) {
  if (M && !needsPinning(*M))
    return;
  auto Add = [](ModulePassManager &MPM, auto...) {
    MPM.addPass(PinConstantsPass());
  };
  // Unlike the start of the pipeline, this is also part of ThinLTO's back end.
  PB.registerPipelineEarlySimplificationEPCallback(Add);
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(Add);
}
