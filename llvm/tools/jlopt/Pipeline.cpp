//===- Pipeline.cpp - Running jlopt's pipeline ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"
#include "Arguments.h"
#include "PassNames.h"
#include "Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IR/Module.h"
#include "llvm/IRPrinter/IRPrintingPasses.h"
#include "llvm/JuliaCompiler/PassRunner.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Passes/JuliaPipelines.h"
#include "llvm/Transforms/Julia/CPUFeatures.h"
#include "llvm/Transforms/Julia/PinABI.h"

using namespace llvm;
using namespace llvm::jlopt;

namespace {
/// Builds the two passes that jlopt gives options without a textual form.
/// PassBuilder would take their names before it asks a callback, so they are
/// renamed first.
class PassConfigurator {
public:
  explicit PassConfigurator(const TargetChoice &Target) : Target(Target) {}

  Error parse(PassBuilder &PB, ModulePassManager &MPM, StringRef Pipeline);

private:
  static constexpr StringLiteral Prefix = "jlopt:";
  static constexpr StringLiteral CPUFeatures = "jl-cpu-features";

  bool hasTarget() const {
    return !Target.CPU.empty() || !Target.Features.empty();
  }
  void configure(julia::PassOptions &Opts) const;
  Error add(ModulePassManager &MPM, StringRef Element) const;

  const TargetChoice &Target;
  /// Why a pass was refused. A callback has no way to return an error.
  std::string Refusal;
};
} // namespace

void PassConfigurator::configure(julia::PassOptions &Opts) const {
  if (!Target.CPU.empty())
    Opts.TargetCPU = Target.CPU;
  if (!Target.Features.empty())
    Opts.TargetFeatures = Target.Features;
}

Error PassConfigurator::add(ModulePassManager &MPM, StringRef Element) const {
  auto [Name, Options] = Element.split('<');
  if (Element.contains('<') && !Options.consume_back(">"))
    return createStringError("unknown pass name '" + Element + "'");
  if (Name == CPUFeatures) {
    Expected<julia::PassOptions> Opts =
        julia::parsePassOptions(Name, Options, /*Accepted=*/"");
    if (!Opts)
      return Opts.takeError();
    configure(*Opts);
    MPM.addPass(julia::CPUFeaturesPass(std::move(*Opts)));
    return Error::success();
  }
  Expected<julia::PipelineOptions> Opts =
      julia::PipelineOptions::parse(Options);
  if (!Opts)
    return Opts.takeError();
  configure(Opts->Passes);
  MPM.addPass(julia::PipelinePass(std::move(*Opts)));
  return Error::success();
}

Error PassConfigurator::parse(PassBuilder &PB, ModulePassManager &MPM,
                              StringRef Pipeline) {
  PB.registerPipelineParsingCallback(
      [this](StringRef Element, ModulePassManager &PM,
             ArrayRef<PassBuilder::PipelineElement> Inner) {
        if (!Inner.empty() || !Element.consume_front(Prefix))
          return false;
        if (Error E = add(PM, Element))
          Refusal = toString(std::move(E));
        return true;
      });
  std::string Renamed = renamePasses(Pipeline, [&](StringRef Name) {
    bool IsConfigured = (Name == "julia" || Name == CPUFeatures) && hasTarget();
    return IsConfigured ? (Prefix + Name).str() : Name.str();
  });
  if (Error E = PB.parsePassPipeline(MPM, Renamed)) {
    std::string Message = toString(std::move(E));
    SmallVector<StringRef> Parts;
    StringRef(Message).split(Parts, Prefix);
    return createStringError(join(Parts, ""));
  }
  return Refusal.empty() ? Error::success() : createStringError(Refusal);
}

static std::optional<julia::Dialect> getDialect(const Module &M) {
  return julia::Dialect::get(M, /*Given=*/std::nullopt,
                             julia::getPassFlags().Fallback);
}

/// Julia's FinalLowerGC became a function pass in 1.11, and a pipeline takes
/// its nesting from its first pass.
static std::string getPipelineText(const Module &M, const Arguments &Args) {
  if (Args.StartsWithFinalLowerGC)
    if (auto D = getDialect(M);
        D && D->getReleases().isSubsetOf(julia::ReleaseSet::since(11)))
      return "function(" + Args.Pipeline + ")";
  return Args.Pipeline;
}

Error jlopt::runPipeline(Module &M, const Arguments &Args,
                         const TargetChoice &Target, raw_ostream &OS) {
  PassConfigurator Configurator(Target);
  julia::PassRunner Runner(M.getContext(), Target.TM.get());
  PassBuilder &PB = Runner.getBuilder();
  ModulePassManager MPM;
  if (Error E = Configurator.parse(PB, MPM, getPipelineText(M, Args)))
    return E;
  if (Args.PrintPipeline) {
    MPM.printPipeline(OS, [&](StringRef Class) {
      StringRef Name =
          PB.getPassInstrumentationCallbacks()->getPassNameForClassName(Class);
      return Name.empty() ? Class : Name;
    });
    OS << '\n';
    return Error::success();
  }
  // In Julia, its passes have the data layout and the back end of its LLVM.
  if (hasPassOfJulia(Args.Pipeline))
    if (auto D = getDialect(M))
      julia::pinABI(M, *D);
  Runner.run(MPM, M);
  if (Error E = julia::verifyOutput(M))
    return E;
  // Neither asks for an analysis.
  ModuleAnalysisManager MAM;
  if (Args.Text)
    PrintModulePass(OS).run(M, MAM);
  else
    BitcodeWriterPass(OS).run(M, MAM);
  return Error::success();
}
