//===- IntrinsicTables.cpp - Look intrinsics up by pattern ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature) {
  return any_of(Info.getAllProcessorFeatures(),
                [Name = Feature.ltrim("+-")](const SubtargetFeatureKV &Known) {
                  return Name == Known.Key;
                });
}

GlobPattern julia::compileGlob(StringRef Pattern) {
  return cantFail(GlobPattern::create(Pattern, /*MaxSubPatterns=*/32));
}

StringRef julia::getVendorName(const Instruction &I, StringRef Prefix) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  return Name.consume_front(Prefix) ? Name : "";
}

std::optional<Finding>
julia::checkOperands(const Instruction &I,
                     const PatternTable<OverloadRow> &Overloads,
                     const PatternTable<LimitRow> &Limits) {
  const auto &Call = cast<IntrinsicInst>(I);
  StringRef Base = Intrinsic::getBaseName(Call.getIntrinsicID());
  StringRef Key = Base.split('.').second.split('.').second;
  StringRef Types = Call.getCalledFunction()->getName().substr(Base.size() + 1);
  if (const OverloadRow *Row = Overloads.find(Key);
      Row && !Types.empty() && !compileGlob(Row->Types).match(Types))
    return refuse(Base + " does not take " + Types,
                  "convert the operands to a type that the instruction has");
  const LimitRow *Row = Limits.find(Key);
  const auto *Constant =
      Row ? dyn_cast<ConstantInt>(Call.getArgOperand(Row->Operand)) : nullptr;
  if (Constant && Constant->getValue().ugt(Row->Largest))
    return refuse("operand " + Twine(Row->Operand + 1) + " of " + Base +
                      " must be from 0 to " + Twine(Row->Largest),
                  "");
  return std::nullopt;
}

Finding julia::refuseIntrinsic(const Instruction &I, const Twine &Processor,
                               const Twine &Hint) {
  std::string Where = Processor.str();
  return refuse((Where.empty() ? "the default processor" : Where) + " has no " +
                    cast<CallBase>(I).getCalledFunction()->getName(),
                Hint);
}
