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
//===----------------------------------------------------------------------===//

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Config/llvm-config.h"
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
#include <ctime>
#include <map>

using namespace llvm;

static cl::list<std::string> Inputs(cl::Positional, cl::desc("<modules>"));
static cl::opt<std::string> Passes("passes",
                                   cl::desc("The pipeline, as for opt"));
static cl::opt<std::string>
    OutDir("out-dir", cl::desc("Write each result here, as bitcode"));
static cl::opt<bool> Times("pass-times",
                           cl::desc("Print each pass's own CPU time and runs"));
static cl::opt<bool>
    Boot("boot-julia",
         cl::desc("Start the runtime, which knows the features of the CPU"));
static cl::opt<int> TLSOffset("tls-offset",
                              cl::desc("The jl_tls_offset to lower for"));

static ExitOnError Check("julia-opt: ");

static void fail(const Twine &Why) {
  Check(createStringError(inconvertibleErrorCode(), Why));
}

namespace {
/// Charges CPU time to the innermost running pass or analysis.
class Profile {
public:
  void attach(PassInstrumentationCallbacks &PIC) {
    auto Leave = [this](auto &&...) {
      charge();
      Stack.pop_back();
    };
    PIC.registerBeforeNonSkippedPassCallback(
        [this](StringRef Name, auto) { enter(Name); });
    PIC.registerAfterPassCallback(Leave);
    PIC.registerAfterPassInvalidatedCallback(Leave);
    PIC.registerBeforeAnalysisCallback(
        [this](StringRef Name, auto) { enter("analysis:" + Name); });
    PIC.registerAfterAnalysisCallback(Leave);
  }

  void print() const {
    for (const auto &[Name, R] : Rows)
      outs() << format("%.6f\t%u\t", R.Seconds, R.Runs) << Name << '\n';
  }

private:
  struct Row {
    double Seconds = 0;
    unsigned Runs = 0;
  };

  void charge() {
    timespec Time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Time);
    double Now = Time.tv_sec + Time.tv_nsec * 1e-9;
    if (!Stack.empty())
      Stack.back()->Seconds += Now - Last;
    Last = Now;
  }

  void enter(const Twine &Name) {
    Row &R = Rows[Name.str()];
    charge();
    ++R.Runs;
    Stack.push_back(&R);
  }

  std::map<std::string, Row> Rows;
  std::vector<Row *> Stack;
  double Last = 0;
};
} // namespace

static void runPasses(Module &M, const PassPlugin &Julia, Profile &Prof) {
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
  Julia.registerPassBuilderCallbacks(PB);
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);

  ModulePassManager MPM;
  Check(PB.parsePassPipeline(MPM, Passes));
  MPM.run(M, MAM);
}

static void process(StringRef Input, const PassPlugin &Julia, Profile &Prof) {
  LLVMContext Ctx;
  SMDiagnostic Diag;
  std::unique_ptr<Module> M = parseIRFile(Input, Diag, Ctx);
  if (!M)
    fail(Input + ": " + Diag.getMessage());
  runPasses(*M, Julia, Prof);
  if (verifyModule(*M, &errs()))
    fail(Input + ": the result is broken");
  if (OutDir.empty())
    return;

  std::string Path = OutDir + "/" + sys::path::stem(Input).str() + ".bc";
  std::error_code EC;
  raw_fd_ostream OS(Path, EC);
  if (EC)
    fail(Path + ": " + EC.message());
  WriteBitcodeToFile(*M, OS);
}

static void *findInJulia(const char *Name) {
  void *Address = sys::DynamicLibrary::SearchForAddressOfSymbol(Name);
  if (!Address)
    fail(Twine("Julia does not export ") + Name);
  return Address;
}

int main(int Argc, char **Argv) {
  InitializeNativeTarget();
  cl::ParseCommandLineOptions(Argc, Argv, "Runs Julia's own LLVM passes\n");
  PassPlugin Julia = Check(PassPlugin::Load("libjulia-codegen.so"));
  if (Boot)
    reinterpret_cast<void (*)()>(findInJulia("jl_init"))();
  if (TLSOffset)
    *static_cast<intptr_t *>(findInJulia("jl_tls_offset")) = TLSOffset;
  Profile Prof;
  for (const std::string &Input : Inputs)
    process(Input, Julia, Prof);
  Prof.print();
}
