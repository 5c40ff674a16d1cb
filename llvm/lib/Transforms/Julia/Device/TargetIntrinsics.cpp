//===- TargetIntrinsics.cpp - Intrinsics that a GPU lacks -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BackEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct NVVMRow {
  StringLiteral Pattern;
  unsigned SM;
  unsigned PTX;
  StringLiteral Processors;
};

struct AMDGCNRow {
  StringLiteral Pattern;
  StringLiteral Features;
};
} // namespace

/// For what LLVM declares, and selects for no GPU.
static constexpr unsigned Never = ~0U;

static constexpr NVVMRow NVVMRows[] = {
#define NVVM(Pattern, SM, PTX, Processors) {Pattern ".*", SM, PTX, Processors},
#include "TargetIntrinsics.def"
};

static constexpr AMDGCNRow AMDGCNRows[] = {
#define AMDGCN(Pattern, Features) {Pattern ".*", Features},
#include "TargetIntrinsics.def"
};

static GlobPattern compile(StringRef Pattern) {
  return cantFail(GlobPattern::create(Pattern, /*MaxSubPatterns=*/32));
}

/// The name of the intrinsic that \p I calls, without \p Prefix. Empty if there
/// is none.
static StringRef getVendorName(const Instruction &I, StringRef Prefix) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  return Name.consume_front(Prefix) ? Name : "";
}

template <typename RowT, size_t N>
static const RowT *findRow(const RowT (&Rows)[N], StringRef Name) {
  if (Name.empty())
    return nullptr;
  // There is one table for each type of row.
  static const auto Globs = to_vector<0>(
      map_range(Rows, [](const RowT &Row) { return compile(Row.Pattern); }));
  std::string Dotted = (Name + ".").str();
  for (auto [Row, Glob] : zip_equal(Rows, Globs))
    if (Glob.match(Dotted))
      return &Row;
  return nullptr;
}

static Finding refuseIntrinsic(const Instruction &I, const Twine &Where,
                               const Twine &Hint) {
  StringRef Name = cast<CallBase>(I).getCalledFunction()->getName();
  return refuse(Where + " has no " + Name, Hint);
}

static StringRef describeProcessor(StringRef CPU) {
  return CPU.empty() ? "the default processor" : CPU;
}

std::optional<Finding> julia::checkNVVMIntrinsic(const Instruction &I,
                                                 const TargetMachine &TM) {
  StringRef Name = getVendorName(I, "llvm.nvvm.");
  StringRef CPU = describeProcessor(TM.getTargetCPU());
  unsigned SM = std::max(30U, getComputeCapability(TM));
  if (Name.starts_with("shfl.") && !Name.starts_with("shfl.sync.") &&
      SM >= 70 && getPTXVersion(TM) >= 64)
    return refuseIntrinsic(I, CPU, "use llvm.nvvm.shfl.sync");

  const NVVMRow *Row = findRow(NVVMRows, Name);
  if (!Row)
    return std::nullopt;
  if (Row->SM == Never)
    return refuseIntrinsic(I, "NVPTX", "");
  if (!Row->Processors.empty() && !compile(Row->Processors).match(CPU))
    return refuseIntrinsic(I, CPU,
                           "it needs a processor such as -mcpu=sm_" +
                               Twine(Row->SM) + "a");
  if (SM < Row->SM)
    return refuseIntrinsic(I, CPU,
                           "it needs -mcpu=sm_" + Twine(Row->SM) + " or newer");
  if (unsigned PTX = getPTXVersion(TM); PTX < Row->PTX)
    return refuseIntrinsic(I, "PTX " + Twine(PTX / 10) + "." + Twine(PTX % 10),
                           "it needs -mattr=+ptx" + Twine(Row->PTX) +
                               " or newer");
  return std::nullopt;
}

std::optional<Finding> julia::checkAMDGCNIntrinsic(const Instruction &I,
                                                   const TargetMachine &TM) {
  const AMDGCNRow *Row = findRow(AMDGCNRows, getVendorName(I, "llvm.amdgcn."));
  if (!Row)
    return std::nullopt;
  // A function may name a processor and features of its own.
  const MCSubtargetInfo &Info = *TM.getSubtargetImpl(*I.getFunction());
  auto Holds = [&](StringRef Feature) {
    bool Wanted = !Feature.consume_front("-");
    return Wanted == (isKnownFeature(Info, Feature) &&
                      Info.checkFeatures(("+" + Feature).str()));
  };
  for (StringRef Choices : split(Row->Features, ' ')) {
    if (any_of(split(Choices, '|'), Holds))
      continue;
    StringRef Feature = Choices.split('|').first;
    return refuseIntrinsic(I, describeProcessor(Info.getCPU()),
                           Feature.starts_with("-")
                               ? "it is for older processors"
                               : "it needs a processor with the feature " +
                                     Feature.str());
  }
  return std::nullopt;
}
