//===- AMDGPUJuliaLibraries.cpp - The settings of OCML and OCKL -----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// ROCm's device libraries read their settings from constants that they only
/// declare. Each value has a small library of its own, which a user may link.
/// These are the values otherwise: those of the target, and exact arithmetic.
///
//===----------------------------------------------------------------------===//

#include "AMDGPUJulia.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace llvm::julia;

static uint64_t getCodeObjectVersion(const Module &M) {
  // The libraries tell the versions from 5 on only from older ones.
  constexpr uint64_t Default = 500;
  auto *Flag = mdconst::dyn_extract_or_null<ConstantInt>(
      M.getModuleFlag("amdhsa_code_object_version"));
  return Flag ? Flag->getLimitedValue() : Default;
}

static std::optional<uint64_t> getSetting(StringRef Name, const Function &F,
                                          const TargetMachine &TM) {
  if (!Name.consume_front("__oclc_"))
    return std::nullopt;
  const MCSubtargetInfo &Info = *TM.getSubtargetImpl(F);
  const bool IsWave64 = Info.checkFeatures("+wavefrontsize64");
  const auto [Generation, Family, Stepping] =
      AMDGPU::getIsaVersion(Info.getCPU());
  return StringSwitch<std::optional<uint64_t>>(Name)
      .Case("ABI_version", getCodeObjectVersion(*F.getParent()))
      .Case("ISA_version", 1000 * Generation + 100 * Family + Stepping)
      .Case("correctly_rounded_sqrt32", 1)
      .Case("daz_opt", 0)
      .Case("finite_only_opt", 0)
      .Case("unsafe_math_opt", 0)
      .Case("wavefrontsize64", IsWave64)
      .Case("wavefrontsize_log2", IsWave64 ? 6 : 5)
      .Default(std::nullopt);
}

void julia::defineROCmSettings(Module &M, const Function &User,
                               const TargetMachine &TM) {
  SmallSetVector<Function *, 8> Readers;
  for (GlobalVariable &GV : M.globals()) {
    std::optional<uint64_t> Value = getSetting(GV.getName(), User, TM);
    if (!Value || !GV.getValueType()->isIntegerTy())
      continue;
    if (GV.isDeclaration()) {
      GV.setInitializer(ConstantInt::get(
          M.getContext(),
          APInt(64, *Value)
              .zextOrTrunc(GV.getValueType()->getIntegerBitWidth())));
      GV.setConstant(true);
      GV.setLinkage(GlobalValue::InternalLinkage);
    }
    for (llvm::User *U : GV.users())
      if (auto *Load = dyn_cast<LoadInst>(U))
        Readers.insert(Load->getFunction());
  }
  // The code for other GPUs has to go at every level.
  for (Function *F : Readers)
    foldConstantBranches(*F);
}
