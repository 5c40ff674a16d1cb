//===- JuliaDevicePipeline.cpp - Julia's pipeline for a GPU ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "JuliaPipelineBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Dialect.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// Lets the passes of another analysis manager report to \p Outer's listeners.
struct BorrowedInstrumentation : PassInstrumentationAnalysis {
  explicit BorrowedInstrumentation(PassInstrumentation Outer) : Outer(Outer) {}

  template <typename... ArgTs> PassInstrumentation run(ArgTs &&...) {
    return Outer;
  }

  PassInstrumentation Outer;
};

/// Collects passes, and runs them whenever the next ones depend on the module.
/// They get analysis managers of their own, because the caller's would consult
/// the target's alias analysis.
class DeviceRun {
public:
  DeviceRun(Module &M, PassInstrumentation Listeners, TargetMachine &TM,
            const DevicePlan &Plan);

  void prepare(const DeviceOptions &Given);
  void optimize(unsigned Level);
  void lower();

private:
  template <typename... PassTs> void add() {
    (MPM.addPass(PassTs(Opts, &TM)), ...);
  }
  void add(ArrayRef<PipelineRow> Rows) {
    addRows(MPM, Rows, getPipelineOptions(Opts.Level), Release);
  }
  void addTargetPasses(StringRef Names);
  PipelineOptions getPipelineOptions(unsigned Level) const;
  void runPasses() { std::exchange(MPM, ModulePassManager()).run(M, MAM); }

  Module &M;
  TargetMachine &TM;
  const DeviceOptions &Opts;
  DevicePassNames TargetPasses;
  ReleaseSet Release;
  PassBuilder PB;
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  ModulePassManager MPM;
};
} // namespace

DeviceRun::DeviceRun(Module &M, PassInstrumentation Listeners,
                     TargetMachine &TM, const DevicePlan &Plan)
    : M(M), TM(TM), Opts(Plan.Opts), TargetPasses(Plan.TargetPasses),
      Release(ReleaseSet::of(*Opts.Common.Julia)), PB(&TM) {
  // The first registration of an analysis is the one that counts.
  auto Borrow = [&] { return BorrowedInstrumentation(Listeners); };
  LAM.registerPass(Borrow);
  FAM.registerPass(Borrow);
  CGAM.registerPass(Borrow);
  MAM.registerPass(Borrow);
  AAManager AA;
  cantFail(PB.parseAAPipeline(AA, "basic-aa,scoped-noalias-aa,tbaa"));
  registerDeviceAliasAnalysis(AA, FAM, TM.getTargetTriple());
  FAM.registerPass([&] { return std::move(AA); });

  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
}

PipelineOptions DeviceRun::getPipelineOptions(unsigned Level) const {
  PipelineOptions Result;
  Result.Passes = Opts.Common;
  Result.Level = Level;
  return Result;
}

/// These belong to the extension points of the default pipelines, which llc
/// never builds. An unpatched LLVM does not have all of them.
void DeviceRun::addTargetPasses(StringRef Names) {
  for (StringRef Name : split(Names, ','))
    if (!Name.empty())
      consumeError(PB.parsePassPipeline(MPM, Name));
}

void DeviceRun::prepare(const DeviceOptions &Given) {
  addTargetPasses(TargetPasses.ClearCache);
  // A guess at the version is not good enough for the layout, nor for the tags
  // of boxes. These passes ask for it if it matters.
  auto HasNewTags = [&](const DeviceOptions &With) {
    return Dialect::get(M, With.Common.Julia)
        ->mustHave(Feature::NothingHasSmallTag);
  };
  const DeviceOptions &ForTags =
      HasNewTags(Opts) == HasNewTags(Given) ? Opts : Given;
  MPM.addPass(DeviceLayoutPass(Given, &TM));
  add<DeviceRetargetPass, DeviceKernelsPass, DeviceLinkPass, DeviceRuntimePass,
      DeviceBuiltinsPass, DeviceThrowsPass, DeviceHandlersPass>();
  MPM.addPass(DeviceBoxesPass(ForTags, &TM));
  MPM.addPass(DeviceConstantsPass(ForTags, &TM));
  add<DeviceCallsPass>();
  addTargetPasses(TargetPasses.Early);
  add({{"F", "jl-expand-atomic-modify"}});
  runPasses();
}

void DeviceRun::optimize(unsigned Level) {
  if (Level == 0)
    add({{"M", "always-inline"}});
  else
    add(selectRows(getPipelineOptions(Level), Release, /*Device=*/true));
  // Inlining shows more code to end in a throw, and the optimizers make calls
  // of math functions.
  add<DeviceThrowsPass>();
  if (!Opts.Libraries.empty() || !Opts.LibraryBuffers.empty()) {
    add<DeviceLinkPass>();
    addTargetPasses(TargetPasses.Early);
  }
  add({{"M", "always-inline"}, {"F", "instsimplify dce"}});
  add<DeviceLegalizePass>();
  runPasses();
}

void DeviceRun::lower() {
  add<DeviceCheckPass, DeviceObjectsPass, DeviceExceptionsPass>();
  add({{"M", "always-inline"}, {"F", "jl-late-gc-cleanup"}});
  add<DeviceStatePass, DeviceAddrspacesPass>();
  // A branch costs a GPU more than a few instructions, so the threshold joins
  // the tests of a thread's bounds.
  add({{"F",
        Opts.Level == 0
            ? "instsimplify dce"
            : "infer-address-spaces sroa<modify-cfg> early-cse INSTCOMBINE "
              "adce simplifycfg<bonus-inst-threshold=4> infer-alignment "
              "jl-combine-muladd"}});
  if (Opts.Level != 0)
    add<DevicePeepholePass>();
  // Only now is it plain which atomic accesses are to the stack.
  add<DeviceLegalizePass>();
  add({{"F", "jl-demote-float16"}});
  add<DeviceFinishPass>();
  addTargetPasses(TargetPasses.Late);
  addTargetPasses(TargetPasses.ClearCache);
  runPasses();
}

PreservedAnalyses DevicePipelinePass::run(Module &M,
                                          ModuleAnalysisManager &AM) {
  if (!needsDeviceLowering(M, Opts))
    return PreservedAnalyses::all();
  // The caller's results are about functions that will be gone.
  PassInstrumentation Listeners = AM.getResult<PassInstrumentationAnalysis>(M);
  AM.invalidate(M, PreservedAnalyses::none());
  std::optional<DevicePlan> Plan = planDeviceLowering(M, Opts, TM);
  if (!Plan)
    return PreservedAnalyses::none();

  DeviceRun Run(M, Listeners, *TM, *Plan);
  Run.prepare(Opts);
  if (!M.empty())
    Run.optimize(Opts.Level);
  // What a device cannot run is often dead, which only optimization shows.
  if (Opts.Level < 2 && hasRefusals(M, Plan->Opts, TM))
    Run.optimize(2);
  Run.lower();
  return PreservedAnalyses::none();
}

void DevicePipelinePass::printPipeline(
    raw_ostream &OS, function_ref<StringRef(StringRef)> MapClassName) {
  PassInfoMixin::printPipeline(OS, MapClassName);
  printOptions(OS, Opts.getItems());
}
