//===- Harness.cpp - Run passes for a fuzzer ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/FuzzMutate/FuzzerCLI.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/JuliaCallbacks.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

/// A stack trace does not tell who made invalid IR.
static std::string LastPass = "none";

// The sanitizers and libFuzzer know these by name.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
/// LLVM itself is not instrumented, and would not undo the poisoning that its
/// inline functions do in our code.
const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:"
         "malloc_context_size=8:quarantine_size_mb=64";
}

const char *__ubsan_default_options() { return "print_stacktrace=1"; }

int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  parseFuzzerCLOpts(*Argc, *Argv);
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { fuzz::fail(Reason); });
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)

void fuzz::fail(const Twine &Message) {
  errs() << "FINDING: after the start of " << LastPass << ": " << Message
         << '\n';
  abort();
}

/// Whether \p F is called with another type and without a location. InstCombine
/// repairs the type, and so makes invalid IR by itself.
static bool hasUnlocatedCall(const Function &F) {
  return F.getSubprogram() && !F.isDeclaration() &&
         any_of(F.uses(), [](const Use &U) {
           const auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call && Call->isCallee(&U) && !Call->getDebugLoc() &&
                  Call->getFunction()->getSubprogram();
         });
}

bool fuzz::isValid(Module &M) {
  Triple Own = M.getTargetTriple();
  M.setTargetTriple(Triple());
  // The verifier looks at a node of metadata once, so a function may be invalid
  // alone and pass within its module.
  bool Broken = verifyModule(M) ||
                any_of(M, [](const Function &F) { return verifyFunction(F); });
  M.setTargetTriple(Own);
  return !Broken && none_of(M, hasUnlocatedCall);
}

static TargetMachine *getMachine(const Triple &T, StringRef CPU) {
  static StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &TM = Machines[T.str()];
  std::string Error;
  if (const Target *Found =
          TM ? nullptr : TargetRegistry::lookupTarget(T, Error))
    TM.reset(Found->createTargetMachine(T, CPU, "", {}, std::nullopt));
  return TM.get();
}

static TargetMachine *getMachine(const Module &M, StringRef Target) {
  if (Target == "nvptx")
    return getMachine(Triple("nvptx64-nvidia-cuda"), "sm_90");
  if (Target == "amdgpu")
    return getMachine(Triple("amdgcn-amd-amdhsa"), "gfx90a");
  if (M.getTargetTriple().getArch() == Triple::x86_64)
    return getMachine(Triple("x86_64-unknown-linux-gnu"), "haswell");
  return nullptr;
}

static void addFacts(Module &M) {
  auto Add = [&](StringRef Name, StringRef Type) {
    std::string Flag = ("julia.runtime." + Name).str();
    StringRef Value = StringSwitch<StringRef>(Type)
                          .Case("Name", "setjmp")
                          .Case("YesNo", "yes")
                          .Default("16");
    if (!M.getModuleFlag(Flag))
      M.addModuleFlag(Module::Error, Flag,
                      MDString::get(M.getContext(), Value));
  };
#define JULIA_FACT(Id, Name, Type, Description) Add(Name, #Type);
#include "llvm/Transforms/Julia/RuntimeFacts.def"
}

namespace {
/// Has every message and remark put into words, and drops it.
struct Listener : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &DI) override {
    DiagnosticPrinterRawOStream Printer(nulls());
    DI.print(Printer);
    return true;
  }
  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Pass.starts_with("jl-");
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return isAnalysisRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return isAnalysisRemarkEnabled(Pass);
  }
};
} // namespace

static void check(const Module &M) {
  if (verifyModule(M, &errs()))
    fuzz::fail("invalid IR");
}

static void check(Any IR) {
  const Function *F = nullptr;
  if (const auto *Unit = any_cast<const Function *>(&IR))
    F = *Unit;
  else if (const auto *Unit = any_cast<const Loop *>(&IR))
    F = (*Unit)->getHeader()->getParent();
  else if (const auto *Unit = any_cast<const Module *>(&IR))
    check(**Unit);
  if (F && verifyFunction(*F, &errs()))
    fuzz::fail("invalid IR");
}

void fuzz::runPasses(Module &M, StringRef Target, StringRef Passes) {
  M.getContext().setDiagnosticHandler(std::make_unique<Listener>());
  addFacts(M);
  TargetMachine *TM = getMachine(M, Target);
  if (Target != "cpu")
    M.setTargetTriple(TM->getTargetTriple());
  // Only the device pipeline takes a CPU's allocas to AMDGPU.
  bool FitsTarget = !M.getTargetTriple().isAMDGPU() || !verifyModule(M);
  if (!FitsTarget && !Passes.starts_with("julia-device<"))
    return;

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassInstrumentationCallbacks PIC;
  StandardInstrumentations SI(M.getContext(), /*DebugLogging=*/false);
  SI.registerCallbacks(PIC, &MAM);
  PIC.registerBeforeNonSkippedPassCallback(
      [](StringRef Pass, Any) { LastPass = Pass; });
  PIC.registerAfterPassCallback(
      [&](StringRef Pass, Any IR, const PreservedAnalyses &PA) {
        if (FitsTarget && Pass.starts_with("julia::") && !PA.areAllPreserved())
          check(std::move(IR));
      });
  PassBuilder PB(TM, PipelineTuningOptions(), std::nullopt, &PIC);
  registerCallbacks(PB);
  PB.registerModuleAnalyses(MAM);
  PB.registerCGSCCAnalyses(CGAM);
  PB.registerFunctionAnalyses(FAM);
  PB.registerLoopAnalyses(LAM);
  PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);

  ModulePassManager MPM;
  if (errorToBool(PB.parsePassPipeline(MPM, Passes)))
    return;
  MPM.run(M, MAM);
  if (FitsTarget || M.getModuleFlag("julia.lowered"))
    check(M);
  for (Function &F : M)
    if (auto *DT = FAM.getCachedResult<DominatorTreeAnalysis>(F);
        DT && !DT->verify(DominatorTree::VerificationLevel::Fast))
      fail("stale dominator tree");
}
