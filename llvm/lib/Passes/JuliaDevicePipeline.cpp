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
#include "llvm/Transforms/Julia/DeviceTarget.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

using namespace llvm;
using namespace llvm::julia;

// The rows are as in JuliaPipeline.def. A call is expensive on a GPU, and hides
// its arguments' address spaces, so the inliner comes early.
static constexpr PipelineRow Simplification[] = {
    {"M", "inferattrs constmerge"},
    {"F", "lower-expect jl-propagate-addrspaces dce CFG1 sroa<preserve-cfg>"},
    {"M", "always-inline INLINER globaldce jl-cpu-features"},
    {"F", "jl-propagate-addrspaces"},
};

static constexpr PipelineRow Cleanup[] = {
    {"F5", "jl-instcombine early-cse"},
    {"L1", "jl-lower-simdloop"},
};

static constexpr PipelineRow Optimization[] = {
    {"F5", "jl-alloc-opt float2int lower-constant-intrinsics "
           "sroa<preserve-cfg> jl-instcombine jump-threading CVP reassociate "
           "early-cse jl-alloc-opt"},
    {"L1", "jl-lower-simdloop loop-rotate"},
    {"L2m", "licm jl-licm UNSWITCH licm jl-licm"},
    {"F5", "irce"},
    {"L3", "loop-instsimplify loop-idiom indvars loop-deletion "
           "loop-unroll-full"},
    {"F5", "jl-alloc-opt sroa<preserve-cfg> instsimplify gvn memcpyopt sccp "
           "CVP constraint-elimination dce jl-instcombine "
           "jump-threading dse CFG2 "
           "jl-alloc-opt"},
    {"L4", "loop-deletion loop-instsimplify"},
    {"F5", "jl-promote-stack loop-vectorize slp-vectorizer vector-combine adce "
           "loop-unroll<O2>"},
};

namespace {
/// Lets the passes of another analysis manager report to \p Outer's listeners.
struct BorrowedInstrumentation : PassInstrumentationAnalysis {
  explicit BorrowedInstrumentation(PassInstrumentation Outer) : Outer(Outer) {}

  template <typename... ArgTs> PassInstrumentation run(ArgTs &&...) {
    return Outer;
  }

  PassInstrumentation Outer;
};

/// The list of passes. It depends on the options and the target, and not on the
/// module.
class DevicePipelineBuilder {
public:
  DevicePipelineBuilder(const DeviceOptions &Given, const DeviceTarget &Target,
                        TargetMachine &TM);

  void prepare();
  void optimize(unsigned Level);
  void lower();
  /// All three.
  ModulePassManager &build();

  PassBuilder PB;
  ModulePassManager MPM;

private:
  template <typename... PassTs> void add() {
    (MPM.addPass(PassTs(Opts, &TM)), ...);
  }
  void add(ArrayRef<PipelineRow> Rows);
  void addTargetPasses(ArrayRef<StringRef> Names);

  DeviceOptions Opts;
  const DeviceTarget &Target;
  TargetMachine &TM;
};
} // namespace

DevicePipelineBuilder::DevicePipelineBuilder(const DeviceOptions &Given,
                                             const DeviceTarget &Target,
                                             TargetMachine &TM)
    : PB(&TM), Opts(Given), Target(Target), TM(TM) {
  auto Resolve = [](FloatPolicy &Policy, bool IsNative) {
    if (Policy == FloatPolicy::Auto)
      Policy = IsNative ? FloatPolicy::Keep : FloatPolicy::Demote;
  };
  Resolve(Opts.Common.FP16, Target.hasHalfArithmetic());
  Resolve(Opts.Common.BF16, Target.hasBFloatArithmetic());
}

void DevicePipelineBuilder::add(ArrayRef<PipelineRow> Rows) {
  PipelineOptions ForRows;
  ForRows.Passes = Opts.Common;
  addRows(MPM, Rows, ForRows, ReleaseSet::only(12));
}

/// These belong to the extension points of the default pipelines, which llc
/// never builds.
void DevicePipelineBuilder::addTargetPasses(ArrayRef<StringRef> Names) {
  for (StringRef Name : Names)
    cantFail(PB.parsePassPipeline(MPM, Name));
}

void DevicePipelineBuilder::prepare() {
  add<DeviceBeginPass, DeviceLayoutPass, DeviceRetargetPass, DeviceKernelsPass,
      DeviceLinkPass, DeviceRuntimePass, DeviceBuiltinsPass, DeviceThrowsPass,
      DeviceHandlersPass, DeviceBoxesPass, DeviceConstantsPass,
      DeviceCallsPass>();
  addTargetPasses(Target.getEarlyPasses());
  add({{"F", "jl-expand-atomic-modify"}});
}

void DevicePipelineBuilder::optimize(unsigned Level) {
  if (Level == 0) {
    add({{"M", "always-inline"}});
  } else {
    add(Simplification);
    if (Level == 1)
      add(Cleanup);
    else
      add(Optimization);
  }
  // Inlining shows more code to end in a throw, and the optimizers make calls
  // of math functions.
  add<DeviceThrowsPass>();
  if (!Opts.Libraries.empty()) {
    add<DeviceLinkPass>();
    addTargetPasses(Target.getEarlyPasses());
  }
  add({{"M", "always-inline"}, {"F", "instsimplify dce"}});
  add<DeviceLegalizePass>();
}

void DevicePipelineBuilder::lower() {
  add<DeviceCheckPass, DeviceObjectsPass, DeviceExceptionsPass>();
  add({{"M", "always-inline"}, {"F", "jl-late-gc-cleanup"}});
  add<DeviceStatePass, DeviceAddrspacesPass>();
  // A branch costs a GPU more than a few instructions, so the threshold joins
  // the tests of a thread's bounds.
  add({{"F", Opts.Level == 0
                 ? "instsimplify dce"
                 : "infer-address-spaces instsimplify infer-alignment "
                   "sroa<modify-cfg> early-cse jl-instcombine "
                   "adce simplifycfg<bonus-inst-threshold=4> infer-alignment "
                   "jl-combine-muladd"}});
  if (Opts.Level != 0)
    add<DevicePeepholePass>();
  // Only now is it plain which atomic accesses are to the stack.
  add<DeviceLegalizePass>();
  add({{"F", "jl-demote-float16"}});
  add<DeviceFinishPass>();
  addTargetPasses(Target.getLatePasses());
}

ModulePassManager &DevicePipelineBuilder::build() {
  prepare();
  optimize(Opts.Level);
  if (Opts.Level < 2)
    add<DeviceRetryPass>();
  lower();
  return MPM;
}

/// The passes get analysis managers of their own, because the caller's would
/// consult the target's alias analysis.
static void runPasses(DevicePipelineBuilder &Builder, Module &M,
                      const TargetMachine &TM, ModuleAnalysisManager &Outer) {
  PassInstrumentation Listeners =
      Outer.getResult<PassInstrumentationAnalysis>(M);
  // The caller's results are about functions that will be gone.
  Outer.invalidate(M, PreservedAnalyses::none());

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  // The first registration of an analysis is the one that counts.
  auto Borrow = [&] { return BorrowedInstrumentation(Listeners); };
  LAM.registerPass(Borrow);
  FAM.registerPass(Borrow);
  CGAM.registerPass(Borrow);
  MAM.registerPass(Borrow);
  PassBuilder &PB = Builder.PB;
  AAManager AA;
  cantFail(PB.parseAAPipeline(AA, "basic-aa,scoped-noalias-aa,tbaa"));
  registerDeviceAliasAnalysis(AA, FAM, TM);
  FAM.registerPass([&] { return std::move(AA); });
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  Builder.MPM.run(M, MAM);
}

/// The named metadata that ExpectLinkingPass leaves for DevicePipelinePass.
static constexpr StringLiteral PreLinkMark = "julia.pre_link";

PreservedAnalyses ExpectLinkingPass::run(Module &M, ModuleAnalysisManager &) {
  if (needsDeviceLowering(M, getDeviceFlags()))
    M.getOrInsertNamedMetadata(PreLinkMark);
  return PreservedAnalyses::all();
}

PreservedAnalyses DevicePipelinePass::run(Module &M,
                                          ModuleAnalysisManager &AM) {
  if (!needsDeviceLowering(M, Opts))
    return PreservedAnalyses::all();
  // Each pass would report a bad target or version again.
  std::unique_ptr<DeviceTarget> Target;
  withDeviceModule(M, Opts, TM,
                   [&](DeviceModule &) { Target = DeviceTarget::create(*TM); });
  if (!Target)
    return PreservedAnalyses::none();
  if (Error E = readLibraries(Opts)) {
    reportError(M, ErrorKind::Option, toString(std::move(E)));
    removeAllCode(M);
    return PreservedAnalyses::none();
  }
  DeviceOptions ForModule = Opts;
  if (NamedMDNode *Mark = M.getNamedMetadata(PreLinkMark)) {
    ForModule.PreLink = true;
    Mark->eraseFromParent();
  }
  DevicePipelineBuilder Builder(ForModule, *Target, *TM);
  Builder.build();
  runPasses(Builder, M, *TM, AM);
  return PreservedAnalyses::none();
}

void DevicePipelinePass::printPipeline(
    raw_ostream &OS, function_ref<StringRef(StringRef)> MapClassName) {
  if (std::unique_ptr<DeviceTarget> Target =
          TM && !IsImplicit ? DeviceTarget::create(*TM) : nullptr)
    return DevicePipelineBuilder(Opts, *Target, *TM)
        .build()
        .printPipeline(OS, MapClassName);
  PassInfoMixin::printPipeline(OS, MapClassName);
  printOptions(OS, Opts.getItems());
}

PreservedAnalyses DeviceRetryPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (hasRefusals(M, Opts, TM)) {
    std::unique_ptr<DeviceTarget> Target = DeviceTarget::create(*TM);
    DevicePipelineBuilder Builder(Opts, *Target, *TM);
    Builder.optimize(2);
    runPasses(Builder, M, *TM, AM);
  }
  return PreservedAnalyses::none();
}

void DeviceRetryPass::printPipeline(
    raw_ostream &OS, function_ref<StringRef(StringRef)> MapClassName) {
  PassInfoMixin::printPipeline(OS, MapClassName);
  printOptions(OS, Opts.getItems());
}
