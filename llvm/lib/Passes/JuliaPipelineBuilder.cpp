//===- JuliaPipelineBuilder.cpp - Build Julia's pipeline ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "JuliaPipelineBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Passes/JuliaPasses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Vectorize/VectorCombine.h"

using namespace llvm;
using namespace llvm::julia;

SmallVector<PipelineRow, 0> julia::selectRows(const PipelineOptions &Opts,
                                              ReleaseSet Release) {
  const bool Any = true;
  const bool From1 = Opts.Level >= 1;
  const bool From2 = Opts.Level >= 2;
  const bool Only1 = Opts.Level == 1;
  const bool Only2 = Opts.Level == 2;
  const bool Only3 = Opts.Level == 3;
  const bool Stage1 = Opts.EarlySimplifications;
  const bool Stage2 = Opts.EarlyOptimizations;
  const bool Stage3 = Opts.LoopOptimizations;
  const bool Stage4 = Opts.ScalarOptimizations;
  const bool Stage5 = Opts.VectorPipeline;
  const bool Stage6 = Opts.LowerIntrinsics;
  const bool Stage7 = Opts.Cleanup;
  // A bare 1.14 stands for the development builds before the first beta.
  const bool Released = Opts.Passes.Julia && Opts.Passes.Julia->Patch;

  SmallVector<PipelineRow, 0> Rows;
#define JULIA_ROW(Manager, Passes, Releases, Levels, Condition)                \
  if (constexpr ReleaseSet Set = ReleaseSet::Releases;                         \
      Release.intersects(Set) && (Levels) && (Condition))                      \
    Rows.push_back({#Manager, Passes});
#include "JuliaPipeline.def"
  return Rows;
}

namespace {
class PipelineBuilder {
public:
  PipelineBuilder(const PipelineOptions &Opts, ReleaseSet Release)
      : Opts(Opts), Release(Release) {}

  void addModuleRows(ModulePassManager &PM, ArrayRef<PipelineRow> Rows);

private:
  bool has(Feature F) const { return Release.intersects(getReleases(F)); }
  StringRef spellOut(StringRef Name) const;
  PassOptions getOptions(StringRef Accepted) const;
  template <typename ManagerT> bool addJuliaPass(ManagerT &PM, StringRef Name);
  template <typename ManagerT> ManagerT makeManager(ArrayRef<PipelineRow> Rows);
  template <typename ManagerT>
  void addPasses(ManagerT &PM, ArrayRef<PipelineRow> Rows);
  FunctionPassManager makeFunctionManager(ArrayRef<PipelineRow> Rows);
  ModuleToPostOrderCGSCCPassAdaptor makeInliner();

  const PipelineOptions &Opts;
  ReleaseSet Release;
  /// The runs of jl-alloc-opt that have yet to be added.
  size_t NumAllocOpts = 0;
  /// Only parses the names of LLVM's own passes.
  PassBuilder PB;
};
} // namespace

static constexpr StringLiteral AllocOpt = "jl-alloc-opt";

#define BASIC_CFG                                                              \
  "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup"

StringRef PipelineBuilder::spellOut(StringRef Name) const {
  return StringSwitch<StringRef>(Name)
      .Case("CFG1", BASIC_CFG ">")
      .Case("CFG2", has(Feature::SinkCommonInstructions) ? BASIC_CFG
                        ";hoist-common-insts;sink-common-insts;no-keep-loops>"
                                                         : BASIC_CFG
                        ";hoist-common-insts>")
      .Case("CVP", "correlated-propagation")
      .Case("UNSWITCH", "simple-loop-unswitch<nontrivial;trivial>")
      .Default(Name);
}

/// The pipeline's options, less those that a pass does not accept.
PassOptions PipelineBuilder::getOptions(StringRef Accepted) const {
  auto Accepts = [&](StringRef Name) {
    return Accepted.contains(Name) &&
           any_of(split(Accepted, ';'), [&](StringRef Item) {
             return Item.split('=').first == Name;
           });
  };
  PassOptions Own = Opts.Passes;
  for (const auto &[F, Value] : Opts.Passes.Facts)
    if (!Accepts(getFactName(F)))
      Own.Facts.erase(F);
  Own.Imaging = (Own.Imaging || Opts.DumpNative) && Accepts("imaging");
  Own.External = Opts.ExternalUse && Accepts("external");
  Own.TLSGetters &= Accepts("tls-getters");
  Own.JITFeatures |= !Accepts("jit-features");
  if (!Accepts("setjmp-savemask"))
    Own.SetjmpSaveMask.reset();
  return Own;
}

template <typename ManagerT>
bool PipelineBuilder::addJuliaPass(ManagerT &PM, StringRef Name) {
  using MODULE = ModulePassManager;
  using FUNCTION = FunctionPassManager;
  using LOOP = LoopPassManager;
#define ADD(KIND, NAME, PASS)                                                  \
  if constexpr (std::is_same_v<ManagerT, KIND>) {                              \
    if (Name == NAME) {                                                        \
      PM.addPass(PASS);                                                        \
      return true;                                                             \
    }                                                                          \
  }
  ADD(FUNCTION, AllocOpt,
      AllocOptPass(getOptions(""), /*IsLast=*/--NumAllocOpts == 0))
#define JULIA_MARKER(KIND, NAME) ADD(KIND, #NAME, NAME##MarkerPass())
#define JULIA_PASS(KIND, NAME, CLASS, PARAMS)                                  \
  ADD(KIND, NAME, CLASS(getOptions(PARAMS)))
#include "llvm/Passes/JuliaPassRegistry.def"
  ADD(MODULE, "INLINER", makeInliner())
  // This one has no textual form.
  ADD(FUNCTION, "EARLY-VECTOR-COMBINE",
      VectorCombinePass(/*TryEarlyFoldsOnly=*/true))
#undef ADD
  return false;
}

template <typename ManagerT>
void PipelineBuilder::addPasses(ManagerT &PM, ArrayRef<PipelineRow> Rows) {
  for (const PipelineRow &Row : Rows) {
    for (StringRef Name : split(Row.Passes, ' ')) {
      if (Opts.LLVMOnly && Name.starts_with("jl-") &&
          !is_contained({"jl-instcombine", "jl-lower-simdloop", "jl-licm",
                         "jl-remove-addrspaces", "jl-irce-with-cleanup"},
                        Name))
        continue;
      if (!addJuliaPass(PM, Name))
        cantFail(PB.parsePassPipeline(PM, spellOut(Name)));
    }
  }
}

template <typename ManagerT>
ManagerT PipelineBuilder::makeManager(ArrayRef<PipelineRow> Rows) {
  ManagerT PM;
  addPasses(PM, Rows);
  return PM;
}

ModuleToPostOrderCGSCCPassAdaptor PipelineBuilder::makeInliner() {
  CGSCCPassManager PM;
  cantFail(PB.parsePassPipeline(PM, "inline"));
  PM.addPass(createCGSCCToFunctionPassAdaptor(makeManager<FunctionPassManager>(
      {{"F", "sroa<modify-cfg> early-cse jl-instcombine simplifycfg"}})));
  cantFail(PB.parsePassPipeline(PM, "function-attrs"));
  return createModuleToPostOrderCGSCCPassAdaptor(std::move(PM));
}

/// Calls \p Visit for each run of rows that \p GetLabel maps to one label.
static void
forEachRun(ArrayRef<PipelineRow> Rows, StringRef (*GetLabel)(StringRef),
           function_ref<void(StringRef, ArrayRef<PipelineRow>)> Visit) {
  while (!Rows.empty()) {
    StringRef Label = GetLabel(Rows.front().Manager);
    ArrayRef<PipelineRow> Run = Rows.take_while(
        [&](const PipelineRow &Row) { return GetLabel(Row.Manager) == Label; });
    Visit(Label, Run);
    Rows = Rows.drop_front(Run.size());
  }
}

FunctionPassManager
PipelineBuilder::makeFunctionManager(ArrayRef<PipelineRow> Rows) {
  FunctionPassManager PM;
  forEachRun(
      Rows, [](StringRef Label) { return Label; },
      [&](StringRef Label, ArrayRef<PipelineRow> Run) {
        if (!Label.starts_with("L"))
          return addPasses(PM, Run);
        auto Loops = makeManager<LoopPassManager>(Run);
        if (!Loops.isEmpty())
          PM.addPass(createFunctionToLoopPassAdaptor(
              std::move(Loops), /*UseMemorySSA=*/Label.ends_with("m")));
      });
  return PM;
}

void PipelineBuilder::addModuleRows(ModulePassManager &PM,
                                    ArrayRef<PipelineRow> Rows) {
  for (const PipelineRow &Row : Rows)
    NumAllocOpts += Row.Passes.count(AllocOpt);
  forEachRun(
      Rows,
      [](StringRef Label) -> StringRef {
        return Label.starts_with("L") ? "F5" : Label;
      },
      [&](StringRef Label, ArrayRef<PipelineRow> Run) {
        if (Label == "M")
          return addPasses(PM, Run);
        FunctionPassManager Functions = makeFunctionManager(Run);
        if (Functions.isEmpty())
          return;
        if (Label == "C")
          PM.addPass(createModuleToPostOrderCGSCCPassAdaptor(
              createCGSCCToFunctionPassAdaptor(std::move(Functions))));
        else
          PM.addPass(createModuleToFunctionPassAdaptor(
              std::move(Functions),
              Label == "F4" && has(Feature::EagerInvalidation)));
      });
}

void julia::addRows(ModulePassManager &MPM, ArrayRef<PipelineRow> Rows,
                    const PipelineOptions &Opts, ReleaseSet Release) {
  PipelineBuilder(Opts, Release).addModuleRows(MPM, Rows);
}
