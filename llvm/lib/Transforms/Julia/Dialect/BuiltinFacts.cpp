//===- BuiltinFacts.cpp - Runtime facts that were measured ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/BuiltinFacts.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr struct {
  Fact Id;
  StringLiteral For1104, For1125;
} Measured[] = {
    {Fact::TaskGCStack, "112", "152"},
    {Fact::TaskPTLS, "128", "168"},
    {Fact::TaskEH, "144", "184"},
    {Fact::TLSSafepoint, "16", "16"},
    {Fact::TLSGCState, "25", "25"},
    {Fact::TLSGCPools, "728", "336"},
    {Fact::HandlerSize, "256", "264"},
    {Fact::HandlerAlign, "16", "16"},
    {Fact::Setjmp, "__sigsetjmp", "__sigsetjmp"},
    {Fact::TLSELFSupport, "yes", "yes"},
};

static bool isMeasuredPlatform(StringRef Platform) {
  // Parsing a triple takes as long as lowering a small function.
  if (Platform == "x86_64-unknown-linux-gnu")
    return true;
  // Julia may write x86_64-linux-gnu, which has no vendor.
  Triple T(Triple::normalize(Platform));
  return T.getArch() == Triple::x86_64 && T.isOSLinux() &&
         T.getEnvironment() == Triple::GNU;
}

std::optional<FactValue> julia::getBuiltinFact(Fact F, Version Julia,
                                               StringRef Platform) {
  bool Is1104 = Julia.Minor == 10 && Julia.Patch == 4u;
  bool Is1125 = Julia.Minor == 12 && Julia.Patch == 5u;
  if ((Is1104 || Is1125) && isMeasuredPlatform(Platform))
    for (const auto &Row : Measured)
      if (Row.Id == F)
        return cantFail(parseFact(F, Is1104 ? Row.For1104 : Row.For1125));
  return std::nullopt;
}

RuntimeFacts julia::getBuiltinFacts(Version Julia, const Triple &Platform) {
  RuntimeFacts Facts;
  for (const auto &Row : Measured)
    if (std::optional<FactValue> Value =
            getBuiltinFact(Row.Id, Julia, Platform.str()))
      Facts[Row.Id] = std::move(*Value);
  return Facts;
}
