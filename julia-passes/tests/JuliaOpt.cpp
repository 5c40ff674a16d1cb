//===- JuliaOpt.cpp - An opt with Julia's own passes ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An installed Julia has its passes in libjulia-codegen, which is a pass
/// plugin, but it has no opt. This is a small one, to be linked with the
/// libLLVM of that Julia. The tests compare the passes of this project with it.
///
/// With OUR_PASSES it is linked with this project's passes instead, so that the
/// benchmarks measure both sides with the same code.
///
//===----------------------------------------------------------------------===//

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#ifdef OUR_PASSES
#include "llvm/Passes/JuliaCallbacks.h"
#endif
#include <ctime>
#include <map>

using namespace llvm;

static cl::list<std::string> Inputs(cl::Positional, cl::desc("<modules>"));
static cl::opt<std::string> Passes("passes",
                                   cl::desc("The pipeline, as for opt"));
static cl::opt<std::string>
    OutDir("out-dir", cl::desc("Write each result here, as bitcode"));
static cl::opt<bool>
    Times("pass-times",
          cl::desc("Print the CPU time of each pass, and of its analyses"));
static cl::opt<bool>
    Counts("count-gc",
           cl::desc("Print what late GC lowering has left in all results"));
static cl::opt<bool> NoVerify("disable-verify",
                              cl::desc("Do not verify the results"));
#ifndef OUR_PASSES
static cl::opt<bool>
    Boot("boot-julia",
         cl::desc("Start the runtime, which knows the features of the CPU"));
static cl::opt<int> TLSOffset("tls-offset",
                              cl::desc("The jl_tls_offset to lower for"));
#endif

static ExitOnError Check("julia-opt: ");

static void fail(const Twine &Why) {
  Check(createStringError(inconvertibleErrorCode(), Why));
}

namespace {
/// Charges CPU time to the innermost running pass.
class Profile {
public:
  void attach(PassInstrumentationCallbacks &PIC) {
    auto Leave = [this](auto &&...) { leave(); };
    PIC.registerBeforeNonSkippedPassCallback(
        [this](StringRef Name, auto &&) { enter(Name); });
    PIC.registerAfterPassCallback(Leave);
    PIC.registerAfterPassInvalidatedCallback(Leave);
    PIC.registerBeforeAnalysisCallback([this](auto &&...) {
      charge();
      Stack.push_back({Stack.back().Pass, /*InAnalysis=*/true});
    });
    PIC.registerAfterAnalysisCallback(Leave);
  }

  void enter(StringRef Name) {
    Row &R = Rows[Name];
    charge();
    Stack.push_back({&R, /*InAnalysis=*/false});
  }

  void leave() {
    charge();
    Stack.pop_back();
  }

  void print() const {
    for (const auto &[Name, R] : Rows)
      outs() << Name << format("\t%.6f\t%.6f\n", R.Own, R.Analyses);
  }

private:
  struct Row {
    double Own = 0;
    double Analyses = 0;
  };
  struct Activity {
    Row *Pass;
    bool InAnalysis;
  };

  void charge() {
    timespec Time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Time);
    double Now = Time.tv_sec + Time.tv_nsec * 1e-9;
    if (!Stack.empty()) {
      auto [Pass, InAnalysis] = Stack.back();
      (InAnalysis ? Pass->Analyses : Pass->Own) += Now - Last;
    }
    Last = Now;
  }

  /// The name of a pass is a part of a string literal.
  std::map<StringRef, Row> Rows;
  std::vector<Activity> Stack;
  double Last = 0;
};

/// What the collector costs the compiled code.
struct GCCounts {
  void add(const Module &M) {
    auto GetCalls = [&](StringRef Name) {
      std::vector<const CallInst *> Calls;
      if (const Function *Callee = M.getFunction(Name))
        for (const User *U : Callee->users())
          Calls.push_back(cast<CallInst>(U));
      return Calls;
    };
    for (const CallInst *Frame : GetCalls("julia.new_gc_frame"))
      Slots += cast<ConstantInt>(Frame->getArgOperand(0))->getZExtValue();
    for (const CallInst *Slot : GetCalls("julia.get_gc_frame_slot"))
      RootStores += count_if(Slot->users(), [&](const User *U) {
        const auto *Store = dyn_cast<StoreInst>(U);
        return Store && Store->getPointerOperand() == Slot &&
               !isa<ConstantPointerNull>(Store->getValueOperand());
      });
    Allocations += GetCalls("julia.gc_alloc_bytes").size();
  }

  void print() const {
    outs() << "frame slots\t" << Slots << "\nroot stores\t" << RootStores
           << "\nheap allocations\t" << Allocations << '\n';
  }

  uint64_t Slots = 0, RootStores = 0, Allocations = 0;
};
} // namespace

#ifdef OUR_PASSES
static void registerPasses(PassBuilder &PB) { julia::registerCallbacks(PB); }
#else
static const PassPlugin &getJulia() {
  static PassPlugin Julia = Check(PassPlugin::Load("libjulia-codegen.so"));
  return Julia;
}

static void registerPasses(PassBuilder &PB) {
  getJulia().registerPassBuilderCallbacks(PB);
}

static void *findInJulia(const char *Name) {
  getJulia();
  void *Address = sys::DynamicLibrary::SearchForAddressOfSymbol(Name);
  if (!Address)
    fail(Twine("Julia does not export ") + Name);
  return Address;
}
#endif

static void runPasses(Module &M, Profile &Prof) {
  std::string Why;
  const Target *T = TargetRegistry::lookupTarget(M.getTargetTriple(), Why);
  std::unique_ptr<TargetMachine> TM;
  if (T)
    TM.reset(T->createTargetMachine(M.getTargetTriple(), "", "", {}, {}));

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassInstrumentationCallbacks PIC;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(PIC);
  if (Times)
    Prof.attach(PIC);
  PassBuilder PB(TM.get(), PipelineTuningOptions(), {}, &PIC);
  registerPasses(PB);
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);

  ModulePassManager MPM;
  Prof.enter("(pipeline)");
  Check(PB.parsePassPipeline(MPM, Passes));
  MPM.run(M, MAM);
  Prof.leave();
}

static void process(StringRef Input, Profile &Prof, GCCounts &Left) {
  LLVMContext Ctx;
  SMDiagnostic Diag;
  std::unique_ptr<Module> M = parseIRFile(Input, Diag, Ctx);
  if (!M)
    fail(Input + ": " + Diag.getMessage());
  runPasses(*M, Prof);
  if (!NoVerify && verifyModule(*M, &errs()))
    fail(Input + ": the result is broken");
  if (Counts)
    Left.add(*M);
  if (OutDir.empty())
    return;

  std::string Path = OutDir + "/" + sys::path::stem(Input).str() + ".bc";
  std::error_code EC;
  raw_fd_ostream OS(Path, EC);
  if (EC)
    fail(Path + ": " + EC.message());
  WriteBitcodeToFile(*M, OS);
}

int main(int Argc, char **Argv) {
  InitializeNativeTarget();
  cl::ParseCommandLineOptions(Argc, Argv, "Runs passes on many modules\n");
#ifndef OUR_PASSES
  if (Boot)
    reinterpret_cast<void (*)()>(findInJulia("jl_init"))();
  if (TLSOffset)
    *static_cast<intptr_t *>(findInJulia("jl_tls_offset")) = TLSOffset;
#endif
  Profile Prof;
  GCCounts Left;
  for (const std::string &Input : Inputs)
    process(Input, Prof, Left);
  if (Times)
    Prof.print();
  if (Counts)
    Left.print();
}
