//===- CloneTargets.cpp - The CPUs of an image ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Reads and writes the module flag julia.mv.specs, a tuple with one
/// !{!"cpu", !"features", i32 base, i32 flags} per target.
///
//===----------------------------------------------------------------------===//

#include "ClonePlan.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// Where a flag is in each of the two encodings.
struct FlagBit {
  CloneTarget::Flag Flag;
  unsigned Wide;
  /// Nothing if every target has it.
  std::optional<unsigned> Compact;

  std::optional<unsigned> in(const Dialect &D) const {
    return D.has(Feature::CompactTargetFlags) ? Compact : Wide;
  }
};
} // namespace

static constexpr FlagBit FlagBits[] = {
    {CloneTarget::Full, 1, 0},
    {CloneTarget::Math, 2, 3},
    {CloneTarget::Loops, 3, std::nullopt},
    {CloneTarget::Vectors, 4, 4},
    {CloneTarget::OptSize, 6, 1},
    {CloneTarget::MinSize, 7, 2},
    {CloneTarget::CPUQueries, 8, std::nullopt},
    {CloneTarget::Float16, 9, 5},
    {CloneTarget::BFloat16, 10, 6},
};

static uint32_t encodeFlags(unsigned Flags, const Dialect &D) {
  uint32_t Bits = 0;
  for (const FlagBit &Entry : FlagBits)
    if (std::optional<unsigned> Bit = Entry.in(D); Bit && (Flags & Entry.Flag))
      Bits |= 1U << *Bit;
  return Bits;
}

static unsigned decodeFlags(uint32_t Bits, const Dialect &D) {
  unsigned Flags = 0;
  for (const FlagBit &Entry : FlagBits)
    if (std::optional<unsigned> Bit = Entry.in(D); !Bit || (Bits >> *Bit & 1))
      Flags |= Entry.Flag;
  if (!D.mayHave(Feature::BFloatClones))
    Flags &= ~CloneTarget::BFloat16;
  return Flags;
}

static std::optional<uint32_t> parseWord(const MDOperand &Op) {
  auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Op);
  if (!Number || !Number->getType()->isIntegerTy() ||
      !Number->getValue().isIntN(32))
    return std::nullopt;
  return Number->getZExtValue();
}

static std::optional<CloneTarget> parseTarget(const Metadata *MD,
                                              const Dialect &D) {
  const auto *Tuple = dyn_cast_if_present<MDTuple>(MD);
  if (!Tuple || Tuple->getNumOperands() != 4)
    return std::nullopt;
  const auto *CPU = dyn_cast_if_present<MDString>(Tuple->getOperand(0).get());
  const auto *Features =
      dyn_cast_if_present<MDString>(Tuple->getOperand(1).get());
  std::optional<uint32_t> Base = parseWord(Tuple->getOperand(2));
  std::optional<uint32_t> Bits = parseWord(Tuple->getOperand(3));
  if (!CPU || !Features || !Base || !Bits)
    return std::nullopt;
  return CloneTarget{CPU->getString().str(), Features->getString().str(), *Base,
                     decodeFlags(*Bits, D)};
}

static Error parseTargets(ClonePlan &Plan, const Metadata &Specs,
                          const Dialect &D) {
  const auto *List = dyn_cast<MDTuple>(&Specs);
  if (!List || List->getNumOperands() == 0)
    return createStringError(mvflag::Specs + " must be a non-empty tuple");
  for (const Metadata *Item : List->operands()) {
    std::optional<CloneTarget> Target = parseTarget(Item, D);
    if (!Target)
      return createStringError(
          "target " + Twine(Plan.Targets.size()) + " of " + mvflag::Specs +
          " must be a tuple of two strings and two 32-bit integers");
    Plan.Targets.push_back(std::move(*Target));
  }
  return Error::success();
}

static Error compareTargets(const ClonePlan &Recorded, const ClonePlan &Given) {
  if (Recorded.Targets.size() != Given.Targets.size())
    return createStringError(
        mvflag::Specs + " has " + Twine(Recorded.Targets.size()) +
        " targets, but the pass was given " + Twine(Given.Targets.size()));
  for (auto [Index, A, B] : enumerate(Recorded.Targets, Given.Targets))
    if (std::tie(A.CPU, A.Features, A.Base, A.Flags) !=
        std::tie(B.CPU, B.Features, B.Base, B.Flags))
      return createStringError(Recorded.describeTarget(Index) + " of " +
                               mvflag::Specs +
                               " differs from the one that the pass was given");
  return Error::success();
}

static Error checkBases(const ClonePlan &Plan) {
  for (auto [Index, Target] : enumerate(Plan.Targets))
    if (!Plan.isLeader(Index) &&
        (Target.Base >= Index || !Plan.isLeader(Target.Base)))
      return createStringError("the base " + Twine(Target.Base) + " of " +
                               Plan.describeTarget(Index) +
                               " is neither 0 nor an earlier full target");
  return Error::success();
}

Error julia::readTargets(ClonePlan &Plan, const Dialect &D,
                         ArrayRef<CloneTarget> Given) {
  ClonePlan FromPass;
  FromPass.Targets = Given;
  for (auto [Index, Target] : enumerate(FromPass.Targets)) {
    if (Target.has(CloneTarget::BFloat16) && !D.has(Feature::BFloatClones))
      return createStringError(FromPass.describeTarget(Index) + " asks for " +
                               getDescription(Feature::BFloatClones) +
                               ", which this Julia does not have");
    Target.Flags = decodeFlags(encodeFlags(Target.Flags, D), D);
  }

  if (const Metadata *Specs = D.getModule().getModuleFlag(mvflag::Specs)) {
    if (Error E = parseTargets(Plan, *Specs, D))
      return E;
    if (!Given.empty())
      if (Error E = compareTargets(Plan, FromPass))
        return E;
  } else if (Given.empty()) {
    return createStringError("the module lacks the flag " + mvflag::Specs +
                             ", and the pass was given no targets");
  } else {
    Plan.Targets = std::move(FromPass.Targets);
  }
  return checkBases(Plan);
}

void julia::writeTargets(const ClonePlan &Plan, Module &M, const Dialect &D) {
  LLVMContext &Ctx = M.getContext();
  auto Word = [&](uint32_t Value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Ctx), Value));
  };
  SmallVector<Metadata *> Specs;
  for (const CloneTarget &Target : Plan.Targets)
    Specs.push_back(MDTuple::get(Ctx, {MDString::get(Ctx, Target.CPU),
                                       MDString::get(Ctx, Target.Features),
                                       Word(Target.Base),
                                       Word(encodeFlags(Target.Flags, D))}));
  M.addModuleFlag(Module::Error, mvflag::Specs, MDTuple::get(Ctx, Specs));
}
