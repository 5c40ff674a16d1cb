//===- JuliaInput.cpp - Reading IR that may be Julia's --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/JuliaCompiler/Compile.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

static cl::opt<std::string>
    Processor("mcpu", cl::desc("The GPU to lower a Julia module for"),
              cl::value_desc("name"), cl::cat(downgrade::getToolCategory()));

/// The oldest common GPU that the reader compiles for.
static StringRef getDefaultProcessor(const Module &M, DowngradeTarget Target) {
  bool IsForAMD = Triple(M.getTargetTriple()).isAMDGCN() ||
                  any_of(M, [](const Function &F) {
                    return F.getName().starts_with("llvm.amdgcn.");
                  });
  if (IsForAMD)
    return "gfx900";
  switch (Target) {
  case DowngradeTarget::LLVM3_2:
    return "sm_35";
  case DowngradeTarget::LLVM7:
    return "sm_70";
  case DowngradeTarget::NVVM:
    return "sm_75";
  }
  llvm_unreachable("unknown target");
}

Expected<std::unique_ptr<Module>> downgrade::readInput(MemoryBufferRef Buffer,
                                                       LLVMContext &Ctx,
                                                       DowngradeTarget Target) {
  Expected<julia::InputModule> Input = julia::readModule(Buffer, Ctx);
  if (!Input)
    return Input.takeError();
  julia::CompileOptions Opts;
  Opts.Device = julia::getDeviceFlags();
  if (!julia::needsDeviceLowering(*Input->M, Opts.Device))
    return std::move(Input->M);

  Opts.Processor = Processor.empty()
                       ? getDefaultProcessor(*Input->M, Target).str()
                       : Processor.getValue();
  Opts.Output = julia::OutputKind::Bitcode;
  Expected<std::unique_ptr<MemoryBuffer>> Lowered =
      julia::compile(Buffer, Opts);
  if (!Lowered)
    return Lowered.takeError();
  return parseBitcodeFile(**Lowered, Ctx);
}
