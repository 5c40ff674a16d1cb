//===- PassNames.cpp - Julia's names for the passes -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassNames.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::jlopt;

namespace {
/// How many managers a legacy pass is nested in.
enum Depth : uint8_t { InModule, InFunction, InLoop };

struct PassName {
  StringLiteral Julia;
  StringLiteral Ours;
  Depth LegacyDepth;
};
} // namespace

static constexpr PassName JuliaNames[] = {
    {"AllocOpt", "jl-alloc-opt", InFunction},
    {"CPUFeatures", "jl-cpu-features", InModule},
    {"CancellationLowering", "jl-cancellation-lowering", InFunction},
    {"CombineMulAdd", "jl-combine-muladd", InFunction},
    {"DemoteFloat16", "jl-demote-float16", InFunction},
    {"ExpandAtomicModify", "jl-expand-atomic-modify", InFunction},
    {"FinalLowerGC", "jl-final-lower-gc", InModule},
    {"GCInvariantVerifier", "jl-gc-invariant-verifier", InFunction},
    {"JuliaLICM", "jl-licm", InLoop},
    {"JuliaMultiVersioning", "jl-multiversioning", InModule},
    {"LateLowerGCFrame", "jl-late-lower-gc-frame", InFunction},
    {"LowerExcHandlers", "jl-lower-exc-handlers", InFunction},
    {"LowerPTLSPass", "jl-lower-ptls", InModule},
    {"LowerSIMDLoop", "jl-lower-simdloop", InLoop},
    {"PropagateJuliaAddrspaces", "jl-propagate-addrspaces", InFunction},
    {"RemoveAddrspaces", "jl-remove-all-addrspaces", InModule},
    {"RemoveJuliaAddrspaces", "jl-remove-addrspaces", InModule},
    {"RemoveNI", "jl-remove-ni", InModule},
};

static constexpr PassName LegacyOnlyNames[] = {
    {"LowerPTLS", "jl-lower-ptls", InModule},
    {"dce", "dce", InFunction},
    {"simplifycfg", "simplifycfg", InFunction},
};

static const PassName *lookUp(ArrayRef<PassName> Table, StringRef Name) {
  const auto *It =
      find_if(Table, [&](const PassName &P) { return P.Julia == Name; });
  return It == Table.end() ? nullptr : It;
}

static const PassName *lookUpLegacy(StringRef Name) {
  const PassName *Pass = lookUp(JuliaNames, Name);
  return Pass ? Pass : lookUp(LegacyOnlyNames, Name);
}

static StringRef takeName(StringRef Text) {
  return Text.take_while(
      [](char C) { return isAlnum(C) || C == '_' || C == '.' || C == '-'; });
}

std::string jlopt::renamePasses(StringRef Pipeline,
                                function_ref<std::string(StringRef)> Rename) {
  std::string Result;
  unsigned OpenBrackets = 0;
  while (!Pipeline.empty()) {
    StringRef Name = OpenBrackets ? "" : takeName(Pipeline);
    if (!Name.empty()) {
      Result += Rename(Name);
      Pipeline = Pipeline.drop_front(Name.size());
      continue;
    }
    char C = Pipeline.front();
    if (C == '<')
      ++OpenBrackets;
    else if (C == '>' && OpenBrackets)
      --OpenBrackets;
    Result += C;
    Pipeline = Pipeline.drop_front();
  }
  return Result;
}

std::string jlopt::translateJuliaNames(StringRef Pipeline) {
  return renamePasses(Pipeline, [](StringRef Name) {
    const PassName *Pass = lookUp(JuliaNames, Name);
    return Pass ? Pass->Ours.str() : Name.str();
  });
}

bool jlopt::hasPassOfJulia(StringRef Pipeline) {
  bool Found = false;
  renamePasses(Pipeline, [&](StringRef Name) {
    Found |=
        any_of(JuliaNames, [&](const PassName &P) { return P.Ours == Name; });
    return Name.str();
  });
  return Found;
}

bool jlopt::startsWithFinalLowerGC(StringRef Pipeline) {
  return takeName(Pipeline) == "FinalLowerGC";
}

SmallVector<StringLiteral> jlopt::getLegacyFlags() {
  SmallVector<StringLiteral> Names;
  for (const PassName &Pass :
       concat<const PassName>(JuliaNames, LegacyOnlyNames))
    Names.push_back(Pass.Julia);
  return Names;
}

std::string jlopt::getLegacyPipeline(ArrayRef<StringRef> Names) {
  std::string Result;
  unsigned Open = InModule;
  for (StringRef Name : Names) {
    const PassName &Pass = *lookUpLegacy(Name);
    for (; Open > Pass.LegacyDepth; --Open)
      Result += ')';
    if (!Result.empty())
      Result += ',';
    for (; Open < Pass.LegacyDepth; ++Open)
      Result += Open == InModule ? "function(" : "loop(";
    Result += Pass.Ours;
  }
  return Result.append(Open, ')');
}
