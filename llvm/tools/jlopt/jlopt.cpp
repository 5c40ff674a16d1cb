//===- jlopt.cpp - A stand-in for Julia's opt -----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes opt command lines that were written for the passes of libjulia-codegen
/// and runs LLVM's Julia passes. Nothing is written before all has succeeded.
///
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "JuliaInstallation.h"
#include "Pipeline.h"
#include "Target.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/JuliaCompiler/Input.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ReplaceFile.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/BuiltinFacts.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/StatedVersion.h"
#include <csignal>
#include <cstdlib>

using namespace llvm;
using namespace llvm::jlopt;

// Not argv[0]: the tool is often installed under the name opt.
static constexpr const char *ToolName = "jlopt";

static raw_ostream &beginError() { return WithColor::error(errs(), ToolName); }

[[noreturn]] static void exitFromPass() {
  sys::RunInterruptHandlers();
  std::exit(1);
}

namespace {
/// Stops at the first error, as opt does.
struct ErrorHandler : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &DI) override {
    if (DI.getSeverity() != DS_Error)
      return false;
    DiagnosticPrinterRawOStream Printer(beginError());
    DI.print(Printer);
    errs() << '\n';
    exitFromPass();
  }
};

/// What the flags and the environment say about the Julia to compile for.
struct JuliaChoice {
  std::optional<julia::Version> Version;
  std::string FactsPath;
  std::unique_ptr<JuliaInstallation> Installation;

  Error addVersion(StringRef Text, StringRef Source);
  /// A Julia that \p IsDefault yields to another version that was given.
  Error addJulia(StringRef Program, bool IsDefault);
};
} // namespace

Error JuliaChoice::addVersion(StringRef Text, StringRef Source) {
  if (Text.empty())
    return Error::success();
  return julia::refineVersion(Version, Text, Source);
}

Error JuliaChoice::addJulia(StringRef Program, bool IsDefault) {
  if (Program.empty() || Installation)
    return Error::success();
  if (Error E = JuliaInstallation::ask(Program).moveInto(Installation))
    return E;
  julia::Version Own = Installation->getFacts().Julia;
  cantFail(addVersion(Own.str(), Program));
  bool Agrees = Version->Minor == Own.Minor && Version->Patch == Own.Patch;
  if (FactsPath.empty() && (Agrees || !IsDefault))
    FactsPath = Installation->getFactsPath();
  return Error::success();
}

static Expected<JuliaChoice> chooseJulia(const Arguments &Args) {
  JuliaChoice Choice;
  Choice.FactsPath = Args.FactsPath;
  if (Error E = Choice.addVersion(Args.JuliaVersion, "-julia-version"))
    return std::move(E);
  if (Error E = Choice.addJulia(Args.JuliaPath, /*IsDefault=*/false))
    return std::move(E);
  if (Error E = Choice.addVersion(getVariable("JULIA_PASSES_VERSION"),
                                  "JULIA_PASSES_VERSION"))
    return std::move(E);
  if (Error E = Choice.addJulia(getVariable("JULIA_PASSES_JULIA"),
                                /*IsDefault=*/true))
    return std::move(E);
  return std::move(Choice);
}

static Error printFacts(const JuliaChoice &Choice, raw_ostream &OS) {
  julia::FactsFile File;
  if (!Choice.FactsPath.empty()) {
    julia::Fallbacks Read = julia::getPassFlags().Fallback;
    if (!Read.Facts)
      return createStringError(Read.FactsFault);
    File = *Read.Facts;
  } else if (!Choice.Version) {
    return createStringError("--print-facts needs a Julia; name one with "
                             "--julia=PATH or JULIA_PASSES_JULIA");
  } else {
    Triple Host(sys::getProcessTriple());
    File = {*Choice.Version, julia::getBuiltinFacts(*Choice.Version, Host)};
    if (File.Facts.empty())
      return createStringError("no facts are built in for Julia " +
                               File.Julia.str() + " on " + Host.str() +
                               "; ask that Julia with --julia=PATH");
  }
  File.write(OS);
  return Error::success();
}

/// Makes \p Choice the passes' default.
static void setDefaults(const Arguments &Args, const JuliaChoice &Choice) {
  if (Choice.Version)
    setLLVMOption("julia-version", Choice.Version->str());
  if (Args.FactsPath.empty())
    setLLVMOption("julia-runtime-facts", Choice.FactsPath);
  if (julia::getPassFlags().Fallback.HostTriple.empty())
    setLLVMOption("julia-host-triple", sys::getProcessTriple());
}

static Error optimize(const Arguments &Args, const JuliaChoice &Choice,
                      raw_ostream &OS) {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();

  std::string Remarks;
  raw_string_ostream RemarksOS(Remarks);
  LLVMContext Ctx;
  Ctx.setDiagnosticHandler(std::make_unique<ErrorHandler>());
  Expected<julia::InputModule> Input = julia::readModuleFile(Args.Input, Ctx);
  if (!Input)
    return Input.takeError();
  Module &M = *Input->M;
  if (Error E = julia::checkFitsPipeline(M, Args.Pipeline))
    return E;
  if (std::optional<julia::Version> Writer =
          julia::getVersionOfProducer(Input->Producer);
      Writer && !Choice.Version)
    setLLVMOption("julia-version", Writer->str());
  TargetChoice Target = prepareForTarget(M, Args);
  if (Args.RemarksPath.empty())
    return runPipeline(M, Args, Target, OS);

  Error E = setupLLVMOptimizationRemarks(Ctx, RemarksOS, Args.RemarksFilter,
                                         "yaml", /*RemarksWithHotness=*/false);
  if (!E)
    E = runPipeline(M, Args, Target, OS);
  julia::finishRemarks(Ctx);
  return E ? std::move(E) : replaceFile(Args.RemarksPath, Remarks);
}

static Error run(int Count, const char *const *Words) {
  Expected<Arguments> Args = Arguments::parse(Count, Words);
  if (!Args)
    return Args.takeError();
  bool WritesBitcode = !Args->Text && !Args->PrintFacts && !Args->PrintPipeline;
  if (WritesBitcode && Args->Output == "-" && outs().is_displayed())
    return createStringError(
        "not writing bitcode to a terminal; use -S or -o FILE");

  Expected<JuliaChoice> Choice = chooseJulia(*Args);
  if (!Choice)
    return Choice.takeError();
  setDefaults(*Args, *Choice);
  SmallString<0> Result;
  raw_svector_ostream OS(Result);
  if (Error E = Args->PrintFacts ? printFacts(*Choice, OS)
                                 : optimize(*Args, *Choice, OS))
    return E;
  return replaceFile(Args->Output, Result);
}

int main(int argc, const char **argv) {
  InitLLVM Init(argc, argv);
#ifdef SIGXFSZ
  // LLVM's handler takes a quota for a crash. Without one, writing just fails.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  // LLVM's own passes and readers report some bad input this way.
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    beginError() << Reason << '\n';
    exitFromPass();
  });
  if (Error E = run(argc, argv)) {
    beginError() << toString(std::move(E)) << '\n';
    return 1;
  }
  return 0;
}
