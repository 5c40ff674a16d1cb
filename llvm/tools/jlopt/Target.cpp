//===- Target.cpp - The target that jlopt compiles for --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"
#include "Arguments.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/WithColor.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;
using namespace llvm::jlopt;
using julia::asTripleArgument;

static std::string getFeatures(const Arguments &Args) {
  SubtargetFeatures Features;
  if (Args.CPU == "native") {
    StringMap<bool> Host = sys::getHostCPUFeatures();
    SmallVector<StringRef> Names(Host.keys());
    sort(Names);
    for (StringRef Name : Names)
      Features.AddFeature(Name, Host.lookup(Name));
  }
  for (StringRef Feature : Args.Features)
    Features.AddFeature(Feature);
  return Features.getString();
}

static void addTargetAttributes(Function &F, const TargetChoice &Choice) {
  if (!Choice.CPU.empty() && !F.hasFnAttribute("target-cpu"))
    F.addFnAttr("target-cpu", Choice.CPU);
  if (Choice.Features.empty())
    return;
  StringRef Own = F.getFnAttribute("target-features").getValueAsString();
  F.addFnAttr("target-features",
              (Own + (Own.empty() ? "" : ",") + Choice.Features).str());
}

TargetChoice jlopt::prepareForTarget(Module &M, const Arguments &Args) {
  Triple T = Args.Triple ? Triple(Triple::normalize(*Args.Triple))
                         : julia::getTriple(M);
  M.setTargetTriple(asTripleArgument(T));

  TargetChoice Choice;
  Choice.CPU = Args.CPU == "native" ? sys::getHostCPUName().str() : Args.CPU;
  Choice.Features = getFeatures(Args);
  if (T.str().empty())
    return Choice;

  std::string Failure;
  if (const Target *Found =
          TargetRegistry::lookupTarget(asTripleArgument(T), Failure))
    Choice.TM.reset(Found->createTargetMachine(asTripleArgument(T), Choice.CPU,
                                               Choice.Features, TargetOptions(),
                                               /*RM=*/std::nullopt));
  if (!Choice.TM)
    WithColor::warning(errs(), "jlopt")
        << "there is no target machine for '" << T.str() << "'\n";
  else if (M.getDataLayoutStr().empty())
    M.setDataLayout(Choice.TM->createDataLayout());

  if (T.getArch() != Triple::UnknownArch)
    for (Function &F : M)
      addTargetAttributes(F, Choice);
  return Choice;
}
