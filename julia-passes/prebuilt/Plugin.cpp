//===- Plugin.cpp - The Julia passes as a plugin --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Does for an unpatched LLVM what the patches do for LLVM 19.
///
//===----------------------------------------------------------------------===//

#include "llvm/CodeGen/PreISelIntrinsicLowering.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/JuliaCallbacks.h"
#include "llvm/Passes/JuliaCodeGenHook.h"
#include "llvm/Passes/JuliaPasses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/JuliaTargets.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

namespace {
/// Parses the names of JuliaPassRegistry.def for one PassBuilder.
class PassParser {
public:
  explicit PassParser(TargetMachine *TM) : TM(TM) {}

  bool parse(StringRef Name, ModulePassManager &PM);
  bool parse(StringRef Name, CGSCCPassManager &PM);
  bool parse(StringRef Name, FunctionPassManager &PM);
  bool parse(StringRef Name, LoopPassManager &PM);

private:
  template <typename ManagerT, typename CreateT, typename ParserT>
  bool add(ManagerT &PM, StringRef Name, StringRef PassName, CreateT Create,
           ParserT Parser);

  TargetMachine *TM;
  /// The last name with bad options. PassBuilder asks about a name repeatedly.
  std::string Refused;
};
} // namespace

template <typename ManagerT, typename CreateT, typename ParserT>
bool PassParser::add(ManagerT &PM, StringRef Name, StringRef PassName,
                     CreateT Create, ParserT Parser) {
  auto Options = PassBuilder::parsePassParameters(Parser, Name, PassName);
  if (Options) {
    PM.addPass(Create(*Options));
    return true;
  }
  // A callback has no way to return an error.
  std::string Message = toString(Options.takeError());
  if (std::exchange(Refused, Name.str()) != Name)
    WithColor::error() << Message << '\n';
  return false;
}

#define PARSE(NAME, CREATE_PASS)                                               \
  if (Name == NAME) {                                                          \
    PM.addPass(CREATE_PASS);                                                   \
    return true;                                                               \
  }
#define PARSE_WITH_PARAMS(NAME, CLASS, CREATE_PASS, PARSER, PARAMS)            \
  if (PassBuilder::checkParametrizedPassName(Name, NAME))                      \
    return add(PM, Name, NAME, CREATE_PASS, PARSER);

bool PassParser::parse(StringRef Name, LoopPassManager &PM) {
#define LOOP_PASS PARSE
#define LOOP_PASS_WITH_PARAMS PARSE_WITH_PARAMS
#include "PluginRegistry.def"
  return false;
}

bool PassParser::parse(StringRef Name, FunctionPassManager &PM) {
#define FUNCTION_PASS PARSE
#define FUNCTION_PASS_WITH_PARAMS PARSE_WITH_PARAMS
#include "PluginRegistry.def"
  LoopPassManager Inner;
  if (!parse(Name, Inner))
    return false;
  PM.addPass(createFunctionToLoopPassAdaptor(std::move(Inner)));
  return true;
}

// PassBuilder finds the kind of a pipeline by offering its first name to an
// empty manager of each kind, outermost first. So the two below take a function
// pass only when it is not the first.

bool PassParser::parse(StringRef Name, CGSCCPassManager &PM) {
  FunctionPassManager Inner;
  if (PM.isEmpty() || !parse(Name, Inner))
    return false;
  PM.addPass(createCGSCCToFunctionPassAdaptor(std::move(Inner)));
  return true;
}

bool PassParser::parse(StringRef Name, ModulePassManager &PM) {
#define MODULE_PASS PARSE
#define MODULE_PASS_WITH_PARAMS PARSE_WITH_PARAMS
#include "PluginRegistry.def"
  FunctionPassManager Inner;
  if (PM.isEmpty() || !parse(Name, Inner))
    return false;
  PM.addPass(createModuleToFunctionPassAdaptor(std::move(Inner)));
  return true;
}

template <typename ManagerT>
static void registerParser(PassBuilder &PB,
                           const std::shared_ptr<PassParser> &Parser) {
  PB.registerPipelineParsingCallback(
      [Parser](StringRef Name, ManagerT &PM,
               ArrayRef<PassBuilder::PipelineElement> Inner) {
        return Inner.empty() && Parser->parse(Name, PM);
      });
}

static void registerClassNames(PassInstrumentationCallbacks &PIC) {
#define MODULE_PASS(NAME, CREATE_PASS)                                         \
  PIC.addClassToPassName(decltype(CREATE_PASS)::name(), NAME);
#define FUNCTION_PASS MODULE_PASS
#define LOOP_PASS MODULE_PASS
#define MODULE_PASS_WITH_PARAMS(NAME, CLASS, CREATE_PASS, PARSER, PARAMS)      \
  PIC.addClassToPassName(CLASS, NAME);
#define FUNCTION_PASS_WITH_PARAMS MODULE_PASS_WITH_PARAMS
#define LOOP_PASS_WITH_PARAMS MODULE_PASS_WITH_PARAMS
#include "PluginRegistry.def"
}

namespace {
/// PassBuilder does not tell a plugin its target machine, but it tells the
/// passes that it builds.
class MachineFinder : ModulePassManager {
public:
  TargetMachine *find(PassBuilder &PB) {
    using Model = detail::PassModel<Module, PreISelIntrinsicLoweringPass,
                                    ModuleAnalysisManager>;
    cantFail(PB.parsePassPipeline(*this, "pre-isel-intrinsic-lowering"));
    return const_cast<TargetMachine *>(
        static_cast<Model &>(*Passes.back()).Pass.TM);
  }
};

/// The device pipeline at the start of a default one. That extension point is
/// not told whether linking follows, but the next is, before any pass runs.
struct StartOfPipeline : PassInfoMixin<StartOfPipeline> {
  std::shared_ptr<ModulePassManager> Passes =
      std::make_shared<ModulePassManager>();

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM) {
    return Passes->run(M, AM);
  }
  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName) {
    Passes->printPipeline(OS, MapClassName);
  }
  static bool isRequired() { return true; }
};
} // namespace

static void registerDeviceCallbacks(PassBuilder &PB, TargetMachine *TM) {
  struct Pending {
    StartOfPipeline Pass;
    const ModulePassManager *Manager;
  };
  auto Last = std::make_shared<std::optional<Pending>>();
  PB.registerPipelineStartEPCallback(
      [=](ModulePassManager &MPM, OptimizationLevel) {
        *Last = Pending{StartOfPipeline(), &MPM};
        MPM.addPass(StartOfPipeline((*Last)->Pass));
      });
  PB.registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &MPM, OptimizationLevel Level,
          ThinOrFullLTOPhase Phase) {
        // A default pipeline that optimizes has these two points in different
        // managers. GPUCompiler.jl, which lowers the IR itself, has not.
        std::optional<Pending> Start = std::exchange(*Last, {});
        if (!Start ||
            (Start->Manager == &MPM && Level != OptimizationLevel::O0))
          return;
        julia::addDeviceLowering(*Start->Pass.Passes, TM, Level);
        if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
            Phase == ThinOrFullLTOPhase::FullLTOPreLink)
          julia::expectLinking(*Start->Pass.Passes, TM);
      });
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(
      [=](ModulePassManager &MPM, OptimizationLevel Level) {
        julia::addDeviceLowering(MPM, TM, Level);
      });
}

/// A patched back end registers itself. From LLVM 21, NVPTX caches nothing that
/// the pipeline changes.
[[maybe_unused]] static const bool HasTargets = [] {
  julia::registerAMDGPUTarget();
  julia::registerNVPTXTarget(/*ClearCache=*/nullptr);
  julia::registerSPIRVTarget();
  return true;
}();

static const RegisterTargetPassConfigCallback CodeGenHook(
    [](TargetMachine &TM, PassManagerBase &PM, TargetPassConfig *Config) {
      julia::addDeviceLowering(PM, TM);
      julia::addMachineGuards(*Config);
    });

void julia::registerCallbacks(PassBuilder &PB) {
  TargetMachine *TM = MachineFinder().find(PB);
  if (TM && isDeviceTriple(TM->getTargetTriple()))
    registerDeviceCallbacks(PB, TM);
  addConstantPinning(PB, /*M=*/nullptr);
  auto Parser = std::make_shared<PassParser>(TM);
  registerParser<ModulePassManager>(PB, Parser);
  registerParser<CGSCCPassManager>(PB, Parser);
  registerParser<FunctionPassManager>(PB, Parser);
  registerParser<LoopPassManager>(PB, Parser);
  if (PassInstrumentationCallbacks *PIC = PB.getPassInstrumentationCallbacks())
    registerClassNames(*PIC);
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "JuliaPasses", LLVM_VERSION_STRING,
          julia::registerCallbacks};
}
