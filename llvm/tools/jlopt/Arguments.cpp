//===- Arguments.cpp - jlopt's command line -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "PassNames.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace llvm::jlopt;

static constexpr const char *Overview =
    R"(runs opt command lines that were written for Julia's passes

  LLVM's hidden flags, such as -print-after and -pass-remarks, work as in opt.

ENVIRONMENT:
  JULIA_PASSES_VERSION, JULIA_PASSES_JULIA and JULIAIR_MAP_PASSES are the
  defaults of -julia-version, --julia and -map-julia-passes.
  JULIA_PASSES_CACHE is where a Julia's answers are kept.
)";

static cl::OptionCategory Category("jlopt options");

static cl::opt<std::string> InputPath(cl::Positional, cl::desc("<input>"),
                                      cl::init("-"), cl::cat(Category));

static cl::opt<std::string> OutputPath("o", cl::Prefix, cl::init("-"),
                                       cl::value_desc("file"),
                                       cl::desc("The output"),
                                       cl::cat(Category));

static cl::opt<bool> WriteText("S", cl::desc("Write text instead of bitcode"),
                               cl::cat(Category));

static cl::opt<std::string>
    Passes("passes", cl::value_desc("pipeline"),
           cl::desc("The pipeline, with Julia's pass names or jl-*"),
           cl::cat(Category));

static cl::alias ShortPasses("p", cl::aliasopt(Passes),
                             cl::desc("Alias for -passes"));

/// Its values are the flags.
static cl::list<const char *, bool, cl::parser<const char *>>
    LegacyPasses(cl::desc("Passes, with -enable-new-pm=0:"), cl::Hidden,
                 cl::cat(Category));

static cl::opt<std::string>
    TargetTriple("mtriple", cl::value_desc("triple"),
                 cl::desc("Replace the module's triple"), cl::cat(Category));

static cl::opt<std::string>
    TargetCPU("mcpu", cl::value_desc("name"),
              cl::desc("The target's processor, or native"), cl::cat(Category));

static cl::list<std::string> TargetFeatures("mattr", cl::CommaSeparated,
                                            cl::value_desc("+a,-b"),
                                            cl::desc("The target's features"),
                                            cl::cat(Category));

static cl::opt<std::string>
    JuliaProgram("julia", cl::value_desc("path"),
                 cl::desc("Ask this Julia for its version and runtime facts"),
                 cl::cat(Category));

static cl::opt<bool>
    WriteFacts("print-facts",
               cl::desc("Write the runtime facts, and run no passes"),
               cl::cat(Category));

static cl::opt<bool> MapNames("map-julia-passes", cl::init(true),
                              cl::desc("Translate Julia's pass names"),
                              cl::cat(Category));

static cl::opt<bool>
    NewPassManager("enable-new-pm", cl::init(true),
                   cl::desc("0 allows passes as flags, such as -AllocOpt"),
                   cl::cat(Category));

static cl::list<std::string>
    Plugins("load-pass-plugin", cl::value_desc("file"),
            cl::desc("Ignored; must be libjulia-codegen"), cl::cat(Category));

static cl::alias LegacyPlugins("load", cl::aliasopt(Plugins),
                               cl::desc("Alias for -load-pass-plugin"));

static cl::opt<bool> OpaquePointers("opaque-pointers", cl::init(true),
                                    cl::desc("Ignored; must be 1"),
                                    cl::cat(Category));

static cl::opt<std::string> RemarksFile("pass-remarks-output",
                                        cl::value_desc("file"),
                                        cl::desc("Where to write remarks"),
                                        cl::cat(Category));

static cl::opt<std::string>
    RemarksPasses("pass-remarks-filter", cl::value_desc("regex"),
                  cl::desc("Write the remarks of these passes only"),
                  cl::cat(Category));

static cl::opt<std::string> RemarksFormat("pass-remarks-format",
                                          cl::init("yaml"),
                                          cl::value_desc("format"),
                                          cl::desc("Must be yaml"),
                                          cl::cat(Category));

std::string jlopt::getVariable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

static cl::Option &getLLVMOption(StringRef Name) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  assert(Option && "LLVM has no such option");
  return *Option;
}

void jlopt::setLLVMOption(StringRef Name, StringRef Value) {
  getLLVMOption(Name).addOccurrence(/*pos=*/0, Name, Value);
}

/// Refuses the values that opt takes and this tool cannot honour.
static Error checkValues() {
  if (!OpaquePointers)
    return createStringError("typed pointers are not supported");
  if (RemarksFormat != "yaml")
    return createStringError("-pass-remarks-format must be yaml, not '" +
                             RemarksFormat + "'");
  for (StringRef Plugin : Plugins)
    if (!sys::path::filename(Plugin).starts_with("libjulia-codegen"))
      return createStringError("cannot load the plugin '" + Plugin +
                               "'; only libjulia-codegen is accepted");
  julia::Fallbacks Given = julia::getPassFlags().Fallback;
  const std::pair<StringRef, StringRef> Required[] = {
      {"o", OutputPath},
      {"julia", JuliaProgram},
      {"julia-version", Given.Julia},
      {"julia-runtime-facts", Given.FactsName},
      {"pass-remarks-output", RemarksFile},
      {"pass-remarks-filter", RemarksPasses}};
  for (auto [Name, Value] : Required)
    if (Value.empty() && getLLVMOption(Name).getNumOccurrences())
      return createStringError("-" + Name + " needs a value");
  return Error::success();
}

static Error settlePipeline(Arguments &Args) {
  if (std::string Default = getVariable("JULIAIR_MAP_PASSES");
      !MapNames.getNumOccurrences() && !Default.empty() &&
      MapNames.addOccurrence(/*pos=*/0, MapNames.ArgStr, Default))
    return createStringError("that value is from JULIAIR_MAP_PASSES");
  if (MapNames)
    for (StringRef Flag : {"print-before", "print-after"})
      for (std::string &Name :
           static_cast<cl::list<std::string> &>(getLLVMOption(Flag)))
        Name = translateJuliaNames(Name);

  if (!LegacyPasses.empty()) {
    std::string Subject = std::string("the pass flag -") + LegacyPasses.front();
    if (!MapNames)
      return createStringError(Subject + " needs -map-julia-passes=1");
    if (Passes.getNumOccurrences())
      return createStringError(Subject + " cannot be combined with -passes");
    if (NewPassManager)
      return createStringError(Subject + " needs -enable-new-pm=0");
    Args.Pipeline = getLegacyPipeline(to_vector_of<StringRef>(LegacyPasses));
  } else if (!Passes.empty()) {
    Args.Pipeline = MapNames ? translateJuliaNames(Passes) : Passes.getValue();
    Args.StartsWithFinalLowerGC = MapNames && startsWithFinalLowerGC(Passes);
  } else if (!WriteFacts) {
    return createStringError("no pipeline; give one with -passes=...");
  }
  return Error::success();
}

Expected<Arguments> Arguments::parse(int Count, const char *const *Words) {
  for (StringRef Name : getLegacyFlags())
    LegacyPasses.getParser().addLiteralOption(Name, Name.data(), "");
  for (const auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->ArgStr.starts_with("julia-"))
      Entry.second->addCategory(Category);
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Count, Words, Overview);

  // -oFILE would swallow a misspelled flag that starts with an o.
  if (std::string Word = "-o" + OutputPath;
      StringRef(Word)
          .take_until([](char C) { return C == '/'; })
          .contains('=') &&
      is_contained(ArrayRef(Words, Count), Word))
    return createStringError("unknown flag '" + Word + "'; see --help");

  Arguments Args;
  if (Error E = checkValues())
    return std::move(E);
  if (Error E = settlePipeline(Args))
    return std::move(E);
  Args.Input = InputPath;
  Args.Output = OutputPath;
  if (!TargetTriple.empty())
    Args.Triple = TargetTriple;
  Args.CPU = TargetCPU;
  Args.Features = TargetFeatures;
  Args.JuliaPath = JuliaProgram;
  julia::Fallbacks Given = julia::getPassFlags().Fallback;
  Args.JuliaVersion = Given.Julia;
  Args.FactsPath = Given.FactsName;
  Args.RemarksPath = RemarksFile;
  Args.RemarksFilter = RemarksPasses;
  Args.Text = WriteText;
  Args.PrintFacts = WriteFacts;
  Args.PrintPipeline =
      getLLVMOption("print-pipeline-passes").getNumOccurrences();
  return std::move(Args);
}
