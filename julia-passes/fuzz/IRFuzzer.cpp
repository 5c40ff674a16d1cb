//===- IRFuzzer.cpp - Fuzz the passes with mutated IR ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An input is a module as text, whose first line says how to run it:
///
/// \code
///   ; nvptx julia-device<level=2;julia=1.12>
/// \endcode
///
/// Every mutation leaves IR that LLVM's verifier accepts. It may break any rule
/// of Julia's dialect.
///
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "Mutations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::fuzz;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void __lsan_disable();
extern "C" void __lsan_enable();
// NOLINTEND(readability-identifier-naming)

static std::unique_ptr<Module> parse(const std::string &Text,
                                     LLVMContext &Ctx) {
  SMDiagnostic Error;
  auto M = std::make_unique<Module>("fuzz", Ctx);
  Ctx.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  // The usual entry points abort on a module with debug info that is invalid.
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text), SMLoc());
  if (LLParser(Text, Sources, Error, M.get(), nullptr, Ctx)
          .Run(/*UpgradeDebugInfo=*/false) ||
      !isValid(*M))
    return nullptr;
  return M;
}

/// A pass with a random one of its flags, as in "jl-licm<julia=1.12>".
static std::string choosePass(Random &R, StringRef Julia) {
  static constexpr std::pair<StringLiteral, StringLiteral> Passes[] = {
#define JULIA_PASS(KIND, NAME, CLASS, PARAMS) {#KIND NAME, PARAMS},
#include "llvm/Passes/JuliaPassRegistry.def"
  };
  auto [Name, Params] = R.pick(Passes);
  std::string Options = Julia.str();
  if (StringRef Flag = R.pick(to_vector(split(Params, ';')));
      !Flag.contains('='))
    Options += ";" + Flag.str();
  if (R.oneIn(4))
    Options += R.pick({";gc-barrier=snapshot", ";gc-barrier=field-precise",
                       ";fp16=demote;bf16=demote"});
  StringRef Kind = Name.take_while(isUpper);
  std::string Pass = (Name.drop_front(Kind.size()) + "<" + Options + ">").str();
  if (Kind == "LOOP")
    return "function(loop-mssa(" + Pass + "))";
  return Kind == "FUNCTION" ? "function(" + Pass + ")" : Pass;
}

static std::string chooseCommand(Random &R) {
  std::string Julia =
      R.oneIn(7) ? "" : "julia=1." + std::to_string(10 + R.below(6));
  std::string Level = Julia + ";level=" + std::to_string(R.below(4));
  switch (R.below(10)) {
  case 0:
    return "; cpu julia<" + Level +
           R.pick({">", ">", ";dump_native>", ";no_lower_intrinsics>"});
  case 1:
  case 2:
    return R.pick({"; nvptx", "; amdgpu"}) + (" julia-device<" + Level + ">");
  case 3:
    return "; cpu function(jl-alloc-opt<" + Julia +
           ">,jl-late-lower-gc-frame<" + Julia + ">,jl-final-lower-gc<" +
           Julia + ">),jl-lower-ptls<" + Julia + ">,jl-remove-addrspaces";
  case 4:
    return "; cpu " + choosePass(R, Julia) + "," + choosePass(R, Julia);
  default:
    return "; cpu " + choosePass(R, Julia);
  }
}

/// A valid mutant of \p Input, or nothing.
static std::string mutate(StringRef Input, Random &R, size_t MaxSize) {
  StringRef Command, Body;
  std::tie(Command, Body) = Input.split('\n');
  if (R.oneIn(6))
    return chooseCommand(R) + "\n" + Body.str();
  LLVMContext Ctx;
  bool OnText = R.oneIn(3);
  std::unique_ptr<Module> M =
      parse(OnText ? mutateText(Body, R) : Body.str(), Ctx);
  if (!M)
    return "";
  auto Print = [&] {
    std::string Text;
    raw_string_ostream(Text) << Command << '\n' << *M;
    return Text;
  };
  if (OnText)
    return Print();
  for (unsigned Count = 1 + R.below(3); Count; --Count) {
    mutateModule(*M, R, MaxSize);
    if (!isValid(*M))
      return "";
  }
  return Print();
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  Random R(Seed);
  std::string Mutant;
  // FuzzMutate crashes on some valid IR, which is no finding.
  __lsan_disable();
  CrashRecoveryContext::Enable();
  for (unsigned Tries = 8; Tries && Mutant.empty(); --Tries)
    CrashRecoveryContext().RunSafely([&] {
      Mutant = mutate(toStringRef(ArrayRef(Data, Size)), R, MaxSize);
    });
  CrashRecoveryContext::Disable();
  __lsan_enable();
  if (Mutant.empty() || Mutant.size() > MaxSize)
    return Size;
  copy(Mutant, Data);
  return Mutant.size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Input(Data, Data + Size);
  StringRef Command = StringRef(Input).split('\n').first;
  LLVMContext Ctx;
  // LLVM's parser leaks when it refuses a module.
  __lsan_disable();
  std::unique_ptr<Module> M =
      Command.consume_front("; ") ? parse(Input, Ctx) : nullptr;
  __lsan_enable();
  if (!M)
    return -1;
  auto [Target, Passes] = Command.split(' ');
  runPasses(*M, Target, Passes);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
