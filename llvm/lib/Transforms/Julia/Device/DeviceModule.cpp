//===- DeviceModule.cpp - A module on its way to a GPU --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/PrintedIR.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

/// LLVM ignores a processor or feature that it does not know, and would compile
/// for some other GPU than the user's.
static Error checkTargetMachine(const TargetMachine *TM) {
  if (!TM || !getDeviceTarget(TM->getTargetTriple()))
    return createStringError(
        "the Julia device passes need the architecture nvptx64, amdgcn or "
        "spirv64; name a target with -mtriple and -mcpu");
  const MCSubtargetInfo &Info = *TM->getMCSubtargetInfo();
  StringRef Triple = TM->getTargetTriple().str();
  StringRef CPU = TM->getTargetCPU();
  if (!CPU.empty() && !Info.isCPUStringValid(CPU))
    return createStringError("unknown processor '" + CPU + "' for " + Triple +
                             "; -mcpu=help lists the known ones");
  if (!getDeviceTarget(TM->getTargetTriple())->HasGenericPointers(*TM))
    return createStringError(CPU.starts_with("generic")
                                 ? "name the processor with -mcpu"
                                 : "Julia code needs generic pointers; "
                                   "name a newer processor with -mcpu");
  for (StringRef Feature : split(TM->getTargetFeatureString(), ','))
    if (!Feature.empty() && !isKnownFeature(Info, Feature))
      return createStringError("unknown feature '" + Feature + "' for " +
                               Triple + "; -mattr=help lists the known ones");
  return Error::success();
}

bool julia::isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature) {
  return any_of(Info.getAllProcessorFeatures(),
                [Name = Feature.ltrim("+-")](const SubtargetFeatureKV &Known) {
                  return Name == Known.Key;
                });
}

void julia::abandon(Module &M, ErrorKind Kind, const Twine &Message) {
  reportError(M, Kind, Message);
  removeAllCode(M);
}

void julia::reportRefusals(const Module &M, const DeviceTarget &Target,
                           std::vector<Finding> Refusals) {
  M.getContext().diagnose(DiagnosticInfoJulia(ErrorKind::Device,
                                              M.getModuleIdentifier() + ": " +
                                                  Target.Name +
                                                  " cannot run this Julia code",
                                              "", std::move(Refusals)));
}

void julia::withDeviceModule(Module &M, const DeviceOptions &Opts,
                             const TargetMachine *TM,
                             function_ref<void(DeviceModule &)> Action) {
  if (Error E = checkTargetMachine(TM))
    return abandon(M, ErrorKind::Option, toString(std::move(E)));
  if (Opts.HeapSize > HugeSize)
    return abandon(M, ErrorKind::Option,
                   "a heap of " + Twine(Opts.HeapSize) + " bytes is too large");
  std::optional<Dialect> D = Dialect::get(M, Opts.Common.Julia);
  if (!D)
    return removeAllCode(M);
  DeviceModule DM = {M, Opts, *TM, *getDeviceTarget(TM->getTargetTriple()), *D};
  Action(DM);
}

std::optional<DevicePlan> julia::planDeviceLowering(Module &M,
                                                    const DeviceOptions &Opts,
                                                    const TargetMachine *TM) {
  auto Resolve = [](FloatPolicy &Policy, bool IsNative) {
    if (Policy == FloatPolicy::Auto)
      Policy = IsNative ? FloatPolicy::Keep : FloatPolicy::Demote;
  };
  std::optional<DevicePlan> Plan;
  withDeviceModule(M, Opts, TM, [&](DeviceModule &DM) {
    if (Error E = checkIsRaw(M))
      return abandon(M, ErrorKind::Malformed, toString(std::move(E)));
    if (!verifyLimits(M) || !verifyDialect(DM.D))
      return removeAllCode(M);
    Plan = {Opts, DM.Target.Passes};
    PassOptions &Common = Plan->Opts.Common;
    Common.Julia =
        DM.D.getStatedVersion().value_or(DM.D.getReleases().getNewest());
    Resolve(Common.FP16, DM.Target.HasHalfArithmetic(DM.TM));
    Resolve(Common.BF16, DM.Target.HasBFloatArithmetic(DM.TM));
  });
  return Plan;
}

SmallVector<CallInst *> DeviceModule::getIntrinsicCalls() const {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    if (classifyName(F, D) != IntrinsicKind::None)
      append_range(Calls, getDirectCalls(&F));
  return Calls;
}

GlobalVariable *DeviceModule::createGlobal(Constant *Initializer,
                                           bool IsConstant, Align Alignment,
                                           const Twine &Name) const {
  auto *GV = new GlobalVariable(M, Initializer->getType(), IsConstant,
                                GlobalValue::InternalLinkage, Initializer, Name,
                                nullptr, GlobalValue::NotThreadLocal,
                                Target.GlobalAddrSpace);
  GV->setAlignment(Alignment);
  return GV;
}
