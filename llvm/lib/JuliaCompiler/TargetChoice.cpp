//===- TargetChoice.cpp - The target machine of a compilation -------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TargetChoice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/Threading.h"

using namespace llvm;
using namespace llvm::julia;

static void registerTargets() {
#define REGISTER(Name)                                                         \
  LLVMInitialize##Name##TargetInfo();                                          \
  LLVMInitialize##Name##Target();                                              \
  LLVMInitialize##Name##TargetMC();                                            \
  LLVMInitialize##Name##AsmPrinter()
#ifdef JULIA_COMPILER_HAS_AMDGPU
  REGISTER(AMDGPU);
  LLVMInitializeAMDGPUAsmParser();
#endif
#ifdef JULIA_COMPILER_HAS_NVPTX
  REGISTER(NVPTX);
#endif
#ifdef JULIA_COMPILER_HAS_SPIRV
  REGISTER(SPIRV);
#endif
#undef REGISTER
}

Triple julia::getTripleFor(StringRef Processor, const Triple &Own) {
  if (Processor.starts_with("sm_") && !Own.isNVPTX())
    return Triple("nvptx64-nvidia-cuda");
  if (Processor.starts_with("gfx") && !Own.isAMDGCN())
    return Triple("amdgcn-amd-amdhsa");
  return Own;
}

/// A target machine prints a warning about a name that it does not know, and
/// compiles for some other GPU than the user's.
static Error checkNames(const MCSubtargetInfo &Info,
                        const CompileOptions &Opts) {
  StringRef Triple = Info.getTargetTriple().str();
  if (!Opts.Processor.empty() && !Info.isCPUStringValid(Opts.Processor))
    return createStringError(
        "unknown processor '" + Opts.Processor + "' for " + Triple +
        "; LLVM " LLVM_VERSION_STRING " knows " +
        join(map_range(Info.getAllProcessorDescriptions(),
                       [](const auto &Known) { return StringRef(Known.Key); }),
             ", "));
  for (StringRef Feature : split(Opts.Features, ',')) {
    if (Feature.empty())
      continue;
    if (!SubtargetFeatures::hasFlag(Feature))
      return createStringError("the feature '" + Feature +
                               "' must start with + or -");
    if (none_of(Info.getAllProcessorFeatures(), [&](const auto &Known) {
          return Feature.drop_front() == Known.Key;
        }))
      return createStringError("unknown feature '" + Feature + "' for " +
                               Triple);
  }
  return Error::success();
}

Expected<std::unique_ptr<TargetMachine>>
julia::chooseTargetMachine(const Triple &Own, const CompileOptions &Opts) {
  static once_flag Registered;
  llvm::call_once(Registered, registerTargets);

  Triple T = Opts.Triple.empty() ? getTripleFor(Opts.Processor, Own)
                                 : Triple(Triple::normalize(Opts.Triple));
  std::string Failure;
  const Target *Found =
      TargetRegistry::lookupTarget(asTripleArgument(T), Failure);
  if (!Found && !Opts.Triple.empty())
    return createStringError("this LLVM has no target for the triple '" +
                             Opts.Triple + "'");
  if (!Found || (!Opts.Pipeline && Opts.Triple.empty() && !isDeviceTriple(T))) {
    if (!Opts.Processor.empty())
      return createStringError("unknown processor '" + Opts.Processor +
                               "'; name a GPU, such as sm_90 or gfx90a");
    if (Opts.Pipeline && Opts.Features.empty() &&
        (Opts.Output == OutputKind::IR || Opts.Output == OutputKind::Bitcode))
      return nullptr;
    return createStringError(
        "there is no target; name a GPU, such as sm_90 or gfx90a");
  }

  std::unique_ptr<MCSubtargetInfo> Info(
      Found->createMCSubtargetInfo(asTripleArgument(T), "", ""));
  if (Error E = checkNames(*Info, Opts))
    return std::move(E);
  TargetOptions Options;
  Options.MCOptions.AsmVerbose = true;
  if (Opts.FuseMultiplyAdd)
    Options.AllowFPOpFusion = FPOpFusion::Fast;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      asTripleArgument(T), Opts.Processor, Opts.Features, Options,
      /*RM=*/std::nullopt, /*CM=*/std::nullopt,
      CodeGenOpt::getLevel(Opts.Device.Level)
          .value_or(CodeGenOptLevel::Aggressive)));
}
