//===- JuliaPipeline.cpp - Julia's pipeline for a CPU ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "JuliaPipelineBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/GuardedInstCombine.h"
#include "llvm/Transforms/Julia/Leftovers.h"
#include "llvm/Transforms/Julia/PinABI.h"
#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/Transforms/Julia/Validation.h"
#include "llvm/Transforms/Scalar/InductiveRangeCheckElimination.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct FlagInfo {
  StringLiteral Name;
  /// Null for a flag that can only be off.
  bool PipelineOptions::*Member;
  Feature Required;
};
} // namespace

static constexpr FlagInfo Flags[] = {
    {"lower_intrinsics", &PipelineOptions::LowerIntrinsics, Feature::Core},
    {"dump_native", &PipelineOptions::DumpNative, Feature::Core},
    {"external_use", &PipelineOptions::ExternalUse, Feature::Core},
    {"llvm_only", &PipelineOptions::LLVMOnly, Feature::Core},
    {"verify_roots", &PipelineOptions::VerifyRoots, Feature::Core},
    {"always_inline", &PipelineOptions::AlwaysInline, Feature::StageOptions},
    {"enable_early_simplifications", &PipelineOptions::EarlySimplifications,
     Feature::StageOptions},
    {"enable_early_optimizations", &PipelineOptions::EarlyOptimizations,
     Feature::StageOptions},
    {"enable_loop_optimizations", &PipelineOptions::LoopOptimizations,
     Feature::StageOptions},
    {"enable_scalar_optimizations", &PipelineOptions::ScalarOptimizations,
     Feature::StageOptions},
    {"enable_vector_pipeline", &PipelineOptions::VectorPipeline,
     Feature::StageOptions},
    {"cleanup", &PipelineOptions::Cleanup, Feature::StageOptions},
    {"remove_ni", &PipelineOptions::RemoveNI, Feature::StageOptions},
    {"warn_missed_transformations", &PipelineOptions::WarnMissedTransformations,
     Feature::StageOptions},
    {"sanitize_memory", nullptr, Feature::SanitizerOptions},
    {"sanitize_thread", nullptr, Feature::SanitizerOptions},
    {"sanitize_address", nullptr, Feature::SanitizerOptions},
};

/// The options of single passes that the pipeline takes, besides the facts.
static constexpr StringRef HandedOn =
    "tls-getters;no-tls-getters;jit-features;no-jit-features;setjmp-savemask";

static Error apply(PipelineOptions &Opts, OptionItem Item) {
  if (Item.Name == "level") {
    StringRef Digits = Item.Value.value_or("");
    bool Negative = Digits.consume_front("-");
    APInt Level;
    if (Digits.getAsInteger(10, Level))
      return createStringError("level must be an integer, not '" +
                               Item.Value.value_or("") + "'");
    Opts.Level = Negative ? 0 : Level.getLimitedValue(3);
    return Error::success();
  }

  StringRef Name = Item.Name;
  bool Enable = !Name.consume_front("no_");
  const auto *Flag =
      find_if(Flags, [&](const FlagInfo &F) { return F.Name == Name; });
  if (Flag == std::end(Flags))
    return Opts.Passes.apply(Item, findFact(Item.Name) ? Item.Name : HandedOn);
  if (Item.Value)
    return createStringError("option '" + Item.Name + "' takes no value");
  if (is_contained(Opts.GivenFlags, Name))
    return createStringError("option '" + Name + "' is repeated");
  if (Enable && !Flag->Member)
    return createStringError("option '" + Name + "' is not supported");
  Opts.GivenFlags.push_back(Name.str());
  if (Flag->Member)
    Opts.*Flag->Member = Enable;
  return Error::success();
}

Expected<PipelineOptions> PipelineOptions::parse(StringRef Text) {
  PipelineOptions Opts;
  Opts.Passes = getPassFlags();
  if (Error E = forEachOption(
          "julia", Text, [&](OptionItem Item) { return apply(Opts, Item); }))
    return std::move(E);
  if (Opts.Passes.Julia)
    if (Error E = Opts.checkFlags(ReleaseSet::of(*Opts.Passes.Julia)))
      return std::move(E);
  if (!Opts.RemoveNI && Opts.LowerIntrinsics)
    return createStringError("julia: no_remove_ni needs no_lower_intrinsics");
  return Opts;
}

Error PipelineOptions::checkFlags(ReleaseSet Releases) const {
  for (const FlagInfo &Flag : Flags)
    if (is_contained(GivenFlags, Flag.Name) &&
        !Releases.intersects(getReleases(Flag.Required)))
      return createStringError("julia: Julia " + Releases.str() +
                               " has no option '" + Flag.Name + "'");
  return Error::success();
}

SmallVector<std::string> PipelineOptions::getItems() const {
  const PipelineOptions Defaults;
  SmallVector<std::string> Items = {"level=" + std::to_string(Level)};
  for (const FlagInfo &Flag : Flags)
    if (Flag.Member && this->*Flag.Member != Defaults.*Flag.Member)
      Items.push_back(((this->*Flag.Member ? "" : "no_") + Flag.Name).str());
  append_range(Items, Passes.getItems());
  return Items;
}

static ModulePassManager build(const PipelineOptions &Opts, Version Julia) {
  ModulePassManager MPM;
  ReleaseSet Release = ReleaseSet::of(Julia);
  addRows(MPM, selectRows(Opts, Release), Opts, Release);
  return MPM;
}

/// Whether all of \p Releases have one pipeline.
static bool haveSamePipeline(const PipelineOptions &Opts, ReleaseSet Releases) {
  auto Print = [&](Version Julia) {
    std::string Text;
    raw_string_ostream OS(Text);
    build(Opts, Julia).printPipeline(OS, [](StringRef Name) { return Name; });
    return Text;
  };
  std::string First = Print(Releases.getOldest());
  for (ReleaseSet Rest = Releases & ~ReleaseSet::of(Releases.getOldest());
       !Rest.empty(); Rest = Rest & ~ReleaseSet::of(Rest.getOldest()))
    if (Print(Rest.getOldest()) != First)
      return false;
  return true;
}

PreservedAnalyses PipelinePass::run(Module &M, ModuleAnalysisManager &AM) {
  std::optional<Dialect> D =
      Dialect::get(M, Opts.Passes.Julia, Opts.Passes.Fallback);
  if (!D || !verifyLimits(M) || !verifyVersion(*D) || !verifyDialect(*D))
    return PreservedAnalyses::all();
  ReleaseSet Open = D->getReleases();
  if (Error E = Opts.checkFlags(Open)) {
    reportError(M, ErrorKind::Option, toString(std::move(E)));
    return PreservedAnalyses::all();
  }

  // Passes erase the clues to the version, so they are told it.
  PipelineOptions Settled = Opts;
  if (Open == ReleaseSet::of(Open.getNewest())) {
    Settled.Passes.Julia = D->getStatedVersion().value_or(Open.getNewest());
  } else if (!haveSamePipeline(Opts, Open)) {
    D->askForVersion("their pipelines");
    return PreservedAnalyses::all();
  }
  if (D->mayHave(Feature::SinkCommonInstructions))
    pinConstants(M);
  PreservedAnalyses PA = PreservedAnalyses::all();
  if (pinABI(M, *D)) {
    PA = PreservedAnalyses::none();
    AM.invalidate(M, PA);
  }
  PA.intersect(build(Settled, Open.getNewest()).run(M, AM));
  // A pass that has reported an error leaves its intrinsics.
  if (Opts.LowerIntrinsics && !Opts.LLVMOnly &&
      !M.getContext().getDiagHandlerPtr()->HasErrors)
    verifyLowered(M);
  return PA;
}

void PipelinePass::printPipeline(
    raw_ostream &OS, function_ref<StringRef(StringRef)> MapClassName) {
  if (Opts.Passes.Julia)
    return build(Opts, *Opts.Passes.Julia).printPipeline(OS, MapClassName);
  PassInfoMixin::printPipeline(OS, MapClassName);
  printOptions(OS, Opts.getItems());
}

PreservedAnalyses IRCEWithCleanupPass::run(Function &F,
                                           FunctionAnalysisManager &AM) {
  PreservedAnalyses PA = IRCEPass().run(F, AM);
  if (PA.areAllPreserved())
    return PA;
  AM.invalidate(F, PA);
  FunctionPassManager Cleanup;
  Cleanup.addPass(SimplifyCFGPass(SimplifyCFGOptions()
                                      .forwardSwitchCondToPhi(true)
                                      .convertSwitchRangeToICmp(true)
                                      .convertSwitchToLookupTable(true)));
  Cleanup.addPass(GuardedInstCombinePass());
  PA.intersect(Cleanup.run(F, AM));
  return PA;
}
