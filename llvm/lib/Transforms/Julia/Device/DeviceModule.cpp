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
#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"

using namespace llvm;
using namespace llvm::julia;

/// LLVM ignores a processor or feature that it does not know, and would compile
/// for some other GPU than the user's.
static Error checkTargetMachine(const DeviceTarget *Target) {
  if (!Target)
    return createStringError(
        "the Julia device passes need one of the architectures " +
        join(map_range(DeviceTarget::getRegistered(), Triple::getArchTypeName),
             ", ") +
        "; name a target with -mtriple and -mcpu");
  const TargetMachine *TM = &Target->TM;
  const MCSubtargetInfo &Info = *TM->getMCSubtargetInfo();
  StringRef Triple = TM->getTargetTriple().str();
  StringRef CPU = TM->getTargetCPU();
  if (!CPU.empty() && !Info.isCPUStringValid(CPU))
    return createStringError("unknown processor '" + CPU + "' for " + Triple +
                             "; -mcpu=help lists the known ones");
  if (Error E = Target->checkProcessor())
    return E;
  for (StringRef Feature : split(TM->getTargetFeatureString(), ','))
    if (!Feature.empty() && !isKnownFeature(Info, Feature))
      return createStringError("unknown feature '" + Feature + "' for " +
                               Triple + "; -mattr=help lists the known ones");
  return Error::success();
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
                             function_ref<void(DeviceModule &)> Action,
                             bool Assumes) {
  std::unique_ptr<DeviceTarget> Target =
      TM ? DeviceTarget::create(*TM) : nullptr;
  if (Error E = checkTargetMachine(Target.get()))
    return abandon(M, ErrorKind::Option, toString(std::move(E)));
  if (Opts.HeapSize > HugeSize)
    return abandon(M, ErrorKind::Option,
                   "a heap of " + Twine(Opts.HeapSize) + " bytes is too large");
  std::optional<Dialect> D =
      Dialect::get(M, Opts.Common.Julia, Opts.Common.Fallback);
  if (!D)
    return removeAllCode(M);
  DeviceModule DM = {M, Opts, *TM, *Target,
                     Assumes ? *D : D->withoutAssumption()};
  Action(DM);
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
                                Target.Spaces.Global);
  GV->setAlignment(Alignment);
  return GV;
}
