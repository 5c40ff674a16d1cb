//===- Compile.cpp - From Julia IR to GPU code in one call ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/Compile.h"
#include "TargetChoice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/JuliaCompiler/Marking.h"
#include "llvm/JuliaCompiler/PassRunner.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Transforms/Julia/DeviceTarget.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

/// No GPU runs a larger block.
static constexpr unsigned LargestBlock = 1024;

static bool hasKernelsOrLibraries(const DeviceOptions &Opts) {
  return !Opts.Kernels.empty() || !Opts.Libraries.empty();
}

static Error runDevicePipeline(InputModule &Input, TargetMachine *TM,
                               DeviceOptions Opts) {
  Module &M = *Input.M;
  if (Error E = checkFitsPipeline(M, "julia-device"))
    return E;
  if (!Opts.Common.Julia && !isMarked(M))
    Opts.Common.Julia = getVersionOfProducer(Input.Producer);
  if (isLowered(M) && hasKernelsOrLibraries(Opts))
    return createStringError(M.getModuleIdentifier() +
                             ": the module is already lowered, and takes no "
                             "further kernels or libraries");
  if (!isLowered(M) && !needsDeviceLowering(M, Opts))
    return createStringError(
        M.getModuleIdentifier() +
        ": nothing shows that this is Julia IR; mark the module, or give the "
        "option julia=1.N");
  ModulePassManager MPM;
  MPM.addPass(DevicePipelinePass(std::move(Opts), TM));
  PassRunner(M.getContext(), TM).run(MPM, M);
  return Error::success();
}

static Error runGivenPipeline(Module &M, TargetMachine *TM,
                              const CompileOptions &Opts) {
  if (Error E = checkFitsPipeline(M, *Opts.Pipeline))
    return E;
  if (hasKernelsOrLibraries(Opts.Device))
    return createStringError("a pipeline that is given takes its kernels and "
                             "libraries as options of julia-device<...>");
  if (Error E = TM ? Error::success() : checkNeedsNoTarget(*Opts.Pipeline))
    return E;
  PassRunner Runner(M.getContext(), TM);
  ModulePassManager MPM;
  if (Error E = Runner.getBuilder().parsePassPipeline(MPM, *Opts.Pipeline))
    return E;
  auto Run = [&] { Runner.run(MPM, M); };
  if (Opts.DefaultFacts && hasJuliaPasses(*Opts.Pipeline))
    withDefaultFacts(M, *Opts.DefaultFacts, Run);
  else
    Run();
  return Error::success();
}

static Error lower(InputModule &Input, TargetMachine *TM,
                   const CompileOptions &Opts) {
  Module &M = *Input.M;
  if (TM) {
    if (isLowered(M) &&
        getTriple(M).getArch() != TM->getTargetTriple().getArch())
      return createStringError(
          M.getModuleIdentifier() + ": the module is already lowered for " +
          (getTripleText(M).empty() ? "another target" : getTripleText(M)));
    M.setTargetTriple(asTripleArgument(TM->getTargetTriple()));
    if (M.getDataLayoutStr().empty())
      M.setDataLayout(TM->createDataLayout());
  }
  std::unique_ptr<DeviceTarget> Target =
      TM ? DeviceTarget::create(*TM) : nullptr;
  if (Target)
    Target->forget(M);
  Error Result = Opts.Pipeline ? runGivenPipeline(M, TM, Opts)
                               : runDevicePipeline(Input, TM, Opts.Device);
  if (!Target)
    return Result;
  if (!Result && Opts.MaxThreads)
    for (Function &F : M)
      if (F.getCallingConv() == Target->getKernelConvention())
        Target->boundThreads(F, Opts.MaxThreads);
  Target->forget(M);
  return Result;
}

static Error emit(Module &M, TargetMachine *TM, OutputKind Kind,
                  raw_pwrite_stream &OS) {
  if (Error E = verifyOutput(M))
    return E;
  if (Kind == OutputKind::IR) {
    M.print(OS, /*AAW=*/nullptr);
    return Error::success();
  }
  if (Kind == OutputKind::Bitcode) {
    WriteBitcodeToFile(M, OS);
    return Error::success();
  }
  const Triple &T = TM->getTargetTriple();
  M.setDataLayout(TM->createDataLayout());
  legacy::PassManager PM;
  PM.add(new TargetLibraryInfoWrapperPass(T));
  if (TM->addPassesToEmitFile(PM, OS, /*DwoOut=*/nullptr,
                              Kind == OutputKind::Assembly || T.isNVPTX()
                                  ? CodeGenFileType::AssemblyFile
                                  : CodeGenFileType::ObjectFile))
    return createStringError(T.str() + " cannot write this kind of output");
  PM.run(M);
  return Error::success();
}

static Error compileTo(MemoryBufferRef Buffer, const CompileOptions &Opts,
                       raw_pwrite_stream &OS) {
  LLVMContext Ctx;
  Ctx.setDiagnosticHandlerCallBack(Opts.OnWarning, Opts.OnWarningContext);
  InputModule Input;
  std::unique_ptr<TargetMachine> TM;
  // An error of the passes must keep the module from the code generator.
  if (Error E = collectErrors(Ctx, [&]() -> Error {
        if (Error E = readModule(Buffer, Ctx).moveInto(Input))
          return E;
        if (Error E =
                chooseTargetMachine(getTriple(*Input.M), Opts).moveInto(TM))
          return E;
        return lower(Input, TM.get(), Opts);
      }))
    return E;
  if (Opts.OnLowered)
    Opts.OnLowered(*Input.M);
  std::unique_ptr<DeviceTarget> Target =
      TM ? DeviceTarget::create(*TM) : nullptr;
  if (StringRef Feature = Target ? Target->getMissingFeature(*Input.M) : "";
      !Feature.empty()) {
    CompileOptions Raised = Opts;
    Raised.Features += ((Opts.Features.empty() ? "" : ",") + Feature).str();
    if (Error E = chooseTargetMachine(getTriple(*Input.M), Raised).moveInto(TM))
      return E;
  }
  return collectErrors(
      Ctx, [&] { return emit(*Input.M, TM.get(), Opts.Output, OS); });
}

Expected<std::unique_ptr<MemoryBuffer>>
julia::compile(MemoryBufferRef Input, const CompileOptions &Opts) {
  if (Opts.MaxThreads > LargestBlock)
    return createStringError("a block has at most " + Twine(LargestBlock) +
                             " threads, not " + Twine(Opts.MaxThreads));
  SmallVector<char, 0> Output;
  raw_svector_ostream OS(Output);
  if (Error E = catchFatalErrors([&] { return compileTo(Input, Opts, OS); }))
    return std::move(E);
  return std::make_unique<SmallVectorMemoryBuffer>(std::move(Output),
                                                   Input.getBufferIdentifier());
}
