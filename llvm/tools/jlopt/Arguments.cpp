//===- Arguments.cpp - jlopt's command line -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "PassNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace llvm::jlopt;

static constexpr StringLiteral Usage =
    R"(OVERVIEW: runs opt command lines that were written for Julia's passes

USAGE: jlopt [options] -passes=PIPELINE [input]
       jlopt --julia=PATH --print-facts

OPTIONS:
  -passes=P, -p P            The pipeline, with Julia's pass names or jl-*
  -S                         Write text instead of bitcode
  -o FILE                    The output (default: standard output)
  -mtriple=T                 Replace the module's triple
  -mcpu=C, -mattr=F          The target's processor, or native, and features
  --julia=PATH               Ask this Julia for its version and runtime facts
  -julia-version=1.N[.P]     The Julia that wrote the module
  -julia-runtime-facts=FILE  A file that --print-facts wrote
  --print-facts              Write the runtime facts, and run no passes
  -map-julia-passes=0|1      Whether to translate Julia's pass names
  -enable-new-pm=0|1         0 allows passes as flags, such as -AllocOpt
  --load-pass-plugin=X, -load X, --opaque-pointers=1
                             Ignored; X must be libjulia-codegen
  -h, --help                 Show this text
  --version                  Show the version of LLVM

  As in opt: -print-before=P, -print-after=P, -print-before-all,
  -print-after-all, -print-module-scope, -print-pipeline-passes,
  -pass-remarks[-missed|-analysis]=REGEX, -pass-remarks-output=FILE,
  -pass-remarks-filter=REGEX, -pass-remarks-format=yaml, -verify-memoryssa,
  -force-vector-width=N, and the other -julia-* flags.

ENVIRONMENT:
  JULIA_PASSES_VERSION, JULIA_PASSES_JULIA and JULIAIR_MAP_PASSES are the
  defaults of -julia-version, --julia and -map-julia-passes.
  JULIA_PASSES_CACHE is where a Julia's answers are kept.
)";

void jlopt::printUsage(raw_ostream &OS) { OS << Usage; }

std::string jlopt::getVariable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

void jlopt::setLLVMOption(StringRef Name, StringRef Value) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  assert(Option && "LLVM has no such option");
  Option->addOccurrence(/*pos=*/0, Name, Value);
}

namespace {
class Parser {
public:
  explicit Parser(ArrayRef<const char *> Words) : Rest(Words) {}

  Expected<Arguments> run();

private:
  Error parseFlag(StringRef Word);
  Error parseValue(StringRef Name, StringRef Value);
  Error settlePipeline();

  ArrayRef<const char *> Rest;
  Arguments Args;
  std::optional<StringRef> Passes;
  SmallVector<StringRef> LegacyPasses;
  /// -print-before and -print-after, whose values are pass names.
  SmallVector<std::pair<StringRef, StringRef>> Dumps;
  std::optional<bool> MapNames;
  std::optional<bool> NewPassManager;
};
} // namespace

static Error parseBool(const Twine &Name, StringRef Text,
                       std::optional<bool> &Result) {
  if (!is_contained({"0", "1", "false", "true"}, Text))
    return createStringError(Name + " must be 0 or 1, not '" + Text + "'");
  Result = Text == "1" || Text == "true";
  return Error::success();
}

static bool takesValue(StringRef Name) {
  return is_contained({"passes", "p", "o", "mtriple", "mcpu", "mattr", "julia",
                       "load", "load-pass-plugin", "print-before",
                       "print-after", "force-vector-width", "pass-remarks",
                       "pass-remarks-missed", "pass-remarks-analysis",
                       "pass-remarks-output", "pass-remarks-filter",
                       "pass-remarks-format"},
                      Name) ||
         (Name.starts_with("julia-") && cl::getRegisteredOptions().count(Name));
}

/// Whether \p Word is -oFILE, and not another flag that starts with an o.
static bool isJoinedOutput(StringRef Word) {
  StringRef Name = Word.drop_front().split('=').first;
  return Word.starts_with("-o") && !cl::getRegisteredOptions().count(Name) &&
         (!Word.contains('=') || Name.contains('/'));
}

Error Parser::parseValue(StringRef Name, StringRef Value) {
  std::string *Text = StringSwitch<std::string *>(Name)
                          .Case("o", &Args.Output)
                          .Case("julia", &Args.JuliaPath)
                          .Case("julia-version", &Args.JuliaVersion)
                          .Case("julia-runtime-facts", &Args.FactsPath)
                          .Case("pass-remarks-output", &Args.RemarksPath)
                          .Case("pass-remarks-filter", &Args.RemarksFilter)
                          .Default(nullptr);
  if (Text) {
    if (Value.empty())
      return createStringError("-" + Name + " needs a value");
    *Text = Value;
  } else if (Name == "passes" || Name == "p") {
    Passes = Value;
  } else if (Name == "pass-remarks-format") {
    if (Value != "yaml")
      return createStringError("-" + Name + " must be yaml, not '" + Value +
                               "'");
  } else if (Name == "mtriple") {
    if (!Value.empty())
      Args.Triple = Value;
  } else if (Name == "mcpu") {
    Args.CPU = Value;
  } else if (Name == "mattr") {
    for (StringRef Feature : split(Value, ','))
      Args.Features.push_back(Feature.str());
  } else if (Name == "load" || Name == "load-pass-plugin") {
    if (!sys::path::filename(Value).starts_with("libjulia-codegen"))
      return createStringError("cannot load the plugin '" + Value +
                               "'; only libjulia-codegen is accepted");
  } else if (Name == "print-before" || Name == "print-after") {
    Dumps.emplace_back(Name, Value);
  } else {
    Args.LLVMFlags.push_back(("-" + Name + "=" + Value).str());
  }
  return Error::success();
}

Error Parser::parseFlag(StringRef Word) {
  bool HasTwoDashes = Word.starts_with("--");
  bool HasValue = Word.contains('=');
  auto [Name, Value] = Word.drop_front(HasTwoDashes ? 2 : 1).split('=');

  if (takesValue(Name)) {
    if (HasValue)
      return parseValue(Name, Value);
    if (Rest.empty())
      return createStringError(Word + " needs a value");
    StringRef Next = Rest.front();
    Rest = Rest.drop_front();
    return parseValue(Name, Next);
  }

  StringRef Truth = HasValue ? Value : "1";
  if (Name == "map-julia-passes")
    return parseBool("-" + Name, Truth, MapNames);
  if (Name == "enable-new-pm")
    return parseBool("-" + Name, Truth, NewPassManager);
  if (Name == "opaque-pointers") {
    std::optional<bool> Opaque;
    if (Error E = parseBool("-" + Name, Truth, Opaque))
      return E;
    return Opaque == true
               ? Error::success()
               : createStringError("typed pointers are not supported");
  }
  if (is_contained({"print-before-all", "print-after-all", "print-module-scope",
                    "verify-memoryssa"},
                   Name)) {
    Args.LLVMFlags.push_back(Word.str());
    return Error::success();
  }

  bool *Switch = StringSwitch<bool *>(Name)
                     .Case("S", &Args.Text)
                     .Case("h", &Args.Help)
                     .Case("help", &Args.Help)
                     .Case("version", &Args.PrintVersion)
                     .Case("print-facts", &Args.PrintFacts)
                     .Case("print-pipeline-passes", &Args.PrintPipeline)
                     .Default(nullptr);
  if (Switch && !HasValue)
    *Switch = true;
  else if (isLegacyFlag(Name) && !HasValue)
    LegacyPasses.push_back(Name);
  else if (isJoinedOutput(Word))
    Args.Output = Word.drop_front(2);
  else
    return createStringError("unknown flag '" + Word + "'; see --help");
  return Error::success();
}

Error Parser::settlePipeline() {
  if (std::string Default = getVariable("JULIAIR_MAP_PASSES");
      !MapNames && !Default.empty())
    if (Error E = parseBool("JULIAIR_MAP_PASSES", Default, MapNames))
      return E;
  bool Map = MapNames.value_or(true);
  auto Translate = [&](StringRef Text) {
    return Map ? translateJuliaNames(Text) : Text.str();
  };
  for (auto [Flag, Names] : Dumps)
    Args.LLVMFlags.push_back(("-" + Flag + "=" + Translate(Names)).str());

  if (!LegacyPasses.empty()) {
    std::string Subject = ("the pass flag -" + LegacyPasses.front()).str();
    if (!Map)
      return createStringError(Subject + " needs -map-julia-passes=1");
    if (Passes)
      return createStringError(Subject + " cannot be combined with -passes");
    if (NewPassManager.value_or(true))
      return createStringError(Subject + " needs -enable-new-pm=0");
    Args.Pipeline = getLegacyPipeline(LegacyPasses);
  } else if (Passes && !Passes->empty()) {
    Args.Pipeline = Translate(*Passes);
    Args.StartsWithFinalLowerGC = Map && startsWithFinalLowerGC(*Passes);
  } else if (!Args.Help && !Args.PrintVersion && !Args.PrintFacts) {
    return createStringError("no pipeline; give one with -passes=...");
  }
  return Error::success();
}

Expected<Arguments> Parser::run() {
  bool HasInput = false;
  while (!Rest.empty()) {
    StringRef Word = Rest.front();
    Rest = Rest.drop_front();
    if (Word.starts_with("-") && Word != "-") {
      if (Error E = parseFlag(Word))
        return std::move(E);
    } else if (std::exchange(HasInput, true)) {
      return createStringError("more than one input: '" + Args.Input +
                               "' and '" + Word + "'");
    } else {
      Args.Input = Word;
    }
  }
  if (Error E = settlePipeline())
    return std::move(E);
  return std::move(Args);
}

Expected<Arguments> Arguments::parse(ArrayRef<const char *> Words) {
  return Parser(Words).run();
}
