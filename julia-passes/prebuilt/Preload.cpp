//===- Preload.cpp - The reader of the stock llc and opt ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A plugin has no say in how a tool reads its input, verifies it, or chooses
/// its alias analyses. So the launchers preload the plugin, and the tools call
/// this function in place of LLVM's.
///
//===----------------------------------------------------------------------===//

#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/JuliaCompiler/PassRunner.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Julia/Device.h"

using namespace llvm;

/// Null if the tool has no such flag.
template <typename T> static cl::opt<T> *findFlag(StringRef Name) {
  return static_cast<cl::opt<T> *>(cl::getRegisteredOptions().lookup(Name));
}

std::unique_ptr<Module> llvm::parseIRFile(StringRef Filename, SMDiagnostic &Err,
                                          LLVMContext &Context,
                                          ParserCallbacks Callbacks,
                                          AsmParserContext *) {
  const std::string &Named = *findFlag<std::string>("mtriple");
  auto *AliasAnalyses = findFlag<std::string>("aa-pipeline");
  std::unique_ptr<Module> M =
      julia::readToolInput(Filename, Err, Context, std::move(Callbacks), Named,
                           /*ForCodeGen=*/!AliasAnalyses);
  if (!M)
    return nullptr;
  Triple Target = Named.empty() ? M->getTargetTriple() : Triple(Named);
  if (!julia::isDeviceTriple(Target) ||
      !julia::needsDeviceLowering(*M, julia::DeviceOptions()))
    return M;

  // AMDGPU's verifier refuses the allocas that the pipeline has yet to move.
  if (Target.isAMDGCN() && !errorToBool(julia::verifyInput(*M)))
    findFlag<bool>("disable-verify")->setValue(true);
  if (AliasAnalyses && !AliasAnalyses->getNumOccurrences())
    AliasAnalyses->setValue(julia::CommonAliasAnalyses.str());
  return M;
}
