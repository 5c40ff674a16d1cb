//===- TargetIntrinsics.cpp - Intrinsics that a GPU lacks -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../LLVMCompat.h"
#include "BackEnds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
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

struct OverloadRow {
  StringLiteral Pattern;
  const char *Types;
};

struct LimitRow {
  StringLiteral Pattern;
  unsigned Operand;
  unsigned Largest;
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

static constexpr OverloadRow OverloadRows[] = {
#define OVERLOAD(Pattern, Types) {Pattern ".", Types},
#include "TargetIntrinsics.def"
};

static constexpr LimitRow LimitRows[] = {
#define LIMIT(Pattern, Operand, Largest) {Pattern ".", Operand, Largest},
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

/// Why no GPU has an instruction for the operands of \p I, if that is so.
static std::optional<Finding> checkOperands(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || !Call->getCalledFunction()->isTargetIntrinsic())
    return std::nullopt;
  StringRef Name = Call->getCalledFunction()->getName();
  StringRef Base = Intrinsic::getBaseName(Call->getIntrinsicID());
  StringRef Key = Base.split('.').second;
  StringRef Types = Name.substr(Base.size() + 1);
  if (const OverloadRow *Row = findRow(OverloadRows, Key);
      Row && !Types.empty() && !compile(Row->Types).match(Types))
    return refuse(Base + " does not take " + Types,
                  "convert the operands to a type that the instruction has");
  const LimitRow *Row = findRow(LimitRows, Key);
  const auto *Constant =
      Row ? dyn_cast<ConstantInt>(Call->getArgOperand(Row->Operand)) : nullptr;
  if (Constant && Constant->getValue().ugt(Row->Largest))
    return refuse("operand " + Twine(Row->Operand + 1) + " of " + Base +
                      " must be from 0 to " + Twine(Row->Largest),
                  "");
  return std::nullopt;
}

/// Why \p I is not assembly for NVPTX, if it is assembly.
static std::optional<Finding> checkPTXAssembly(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const auto *Asm =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  if (!Asm)
    return std::nullopt;
  // One of these ends each statement and label, or starts a block or comment.
  if (StringRef Text = StringRef(Asm->getAsmString()).trim();
      !Text.empty() && Text.find_first_of(";:{}/") == StringRef::npos)
    return refuse("inline assembly that is not PTX: " + Text, "");
  auto IsWide = [](const Type *Ty) { return Ty->isIntegerTy(128); };
  if ((IsWide(Call->getType()) ||
       any_of(Asm->getFunctionType()->params(), IsWide)) &&
      !StringRef(Asm->getConstraintString()).contains('q'))
    return refuse("an operand of 128 bits in inline assembly",
                  "give it the constraint q");
  return std::nullopt;
}

std::optional<Finding> julia::checkNVVMIntrinsic(const Instruction &I,
                                                 const TargetMachine &TM) {
  if (std::optional<Finding> Found = checkPTXAssembly(I))
    return Found;
  if (std::optional<Finding> Found = checkOperands(I))
    return Found;
  StringRef Name = getVendorName(I, "llvm.nvvm.");
  StringRef CPU = describeProcessor(TM.getTargetCPU());
  unsigned SM = std::max(30U, getComputeCapability(TM));
  if ((Name.starts_with("shfl.") || Name.starts_with("vote.")) &&
      !Name.contains(".sync") && SM >= 70 && getPTXVersion(TM) >= 64)
    return refuseIntrinsic(I, CPU,
                           Name.starts_with("shfl.")
                               ? "use llvm.nvvm.shfl.sync"
                               : "use llvm.nvvm." + Name.str() + ".sync");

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
  if (std::optional<Finding> Found = checkOperands(I))
    return Found;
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
