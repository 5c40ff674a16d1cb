//===- Intrinsics.cpp - Julia's intrinsics --------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct IntrinsicInfo {
  StringLiteral Name;
  Feature Required;
  StringLiteral Shape;
};

/// Where a call departs from its shape.
struct Mismatch {
  enum : int { Result = -1, Count = -2 };
  /// An argument number, or one of the above.
  int Position;
  char Expected;
};
} // namespace

static const IntrinsicInfo &getInfo(IntrinsicKind Kind) {
  static constexpr IntrinsicInfo Table[] = {
      {"", Feature::Core, ""},
#define JULIA_INTRINSIC(Kind, Name, Required, Shape)                           \
  {Name, Feature::Required, Shape},
#include "llvm/Transforms/Julia/Intrinsics.def"
  };
  return Table[static_cast<size_t>(Kind)];
}

StringRef julia::getIntrinsicName(IntrinsicKind Kind) {
  return getInfo(Kind).Name;
}

Feature julia::getRequiredFeature(IntrinsicKind Kind) {
  return getInfo(Kind).Required;
}

static bool nameMatches(StringRef Name, StringRef Pattern) {
  return Pattern.back() == '.' ? Name.starts_with(Pattern) : Name == Pattern;
}

IntrinsicKind julia::classifyName(const Function &F) {
  if (F.getIntrinsicID() != Intrinsic::not_intrinsic)
    return IntrinsicKind::None;
  StringRef Name = F.getName();
  if (!Name.starts_with(F.isIntrinsic() ? "llvm.julia." : "julia."))
    return IntrinsicKind::None;
#define JULIA_INTRINSIC(Kind, Pattern, Required, Shape)                        \
  if (nameMatches(Name, Pattern))                                              \
    return IntrinsicKind::Kind;
#include "llvm/Transforms/Julia/Intrinsics.def"
  return IntrinsicKind::None;
}

static bool fits(const Value *V, char Letter) {
  switch (Letter) {
  case 'v':
    return V->getType()->isVoidTy();
  case 'p':
    return V->getType()->isPointerTy();
  case 'T':
    return isTrackedPointer(V->getType());
  case 't':
    return V->getType()->isTokenTy();
  case 'i':
    return V->getType()->isIntegerTy();
  case 'c':
    return isa<ConstantInt>(V) && V->getType()->isIntegerTy();
  default:
    return true;
  }
}

static StringRef describe(char Letter) {
  switch (Letter) {
  case 'v':
    return "void";
  case 'p':
    return "a pointer";
  case 'T':
    return "a pointer in address space 10";
  case 't':
    return "a token";
  case 'i':
    return "an integer";
  default:
    return "a constant integer";
  }
}

static std::optional<Mismatch> findMismatch(const CallInst &Call,
                                            IntrinsicKind Kind) {
  StringRef Shape = getInfo(Kind).Shape;
  if (!fits(&Call, Shape.front()))
    return Mismatch{Mismatch::Result, Shape.front()};
  auto [Fixed, Repeated] = Shape.drop_front(2).split('(');
  Repeated.consume_back(")");
  size_t Count = Call.arg_size();
  if (Count < Fixed.size() ||
      (Count > Fixed.size() &&
       (Repeated.empty() || (Count - Fixed.size()) % Repeated.size() != 0)))
    return Mismatch{Mismatch::Count, '?'};
  for (unsigned I = 0; I != Count; ++I) {
    char Letter = I < Fixed.size()
                      ? Fixed[I]
                      : Repeated[(I - Fixed.size()) % Repeated.size()];
    if (!fits(Call.getArgOperand(I), Letter))
      return Mismatch{static_cast<int>(I), Letter};
  }
  return std::nullopt;
}

IntrinsicKind julia::classify(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  // A declaration may have another type than its calls.
  const auto *Callee =
      Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  if (!Callee)
    return IntrinsicKind::None;
  IntrinsicKind Kind = classifyName(*Callee);
  if (Kind == IntrinsicKind::None || findMismatch(*Call, Kind))
    return IntrinsicKind::None;
  return Kind;
}

static IntrinsicKind ifPresent(IntrinsicKind Kind, const Dialect &D) {
  if (Kind == IntrinsicKind::None || !D.mayHave(getRequiredFeature(Kind)))
    return IntrinsicKind::None;
  return Kind;
}

IntrinsicKind julia::classifyName(const Function &F, const Dialect &D) {
  return ifPresent(classifyName(F), D);
}

IntrinsicKind julia::classify(const Value *V, const Dialect &D) {
  return ifPresent(classify(V), D);
}

Function *julia::getUsedIntrinsic(const Module &M, IntrinsicKind Kind) {
  assert(!getIntrinsicName(Kind).ends_with(".") && "a prefix, not a name");
  Function *F = M.getFunction(getIntrinsicName(Kind));
  return F && !F->use_empty() ? F : nullptr;
}

std::optional<std::string> julia::checkIntrinsicUse(const Use &U,
                                                    IntrinsicKind Kind) {
  StringRef Name = U->getName();
  const auto *Call = dyn_cast<CallInst>(U.getUser());
  if (!Call || !Call->isCallee(&U))
    return (Name + " may only be the callee of a call instruction").str();
  std::optional<Mismatch> Fault = findMismatch(*Call, Kind);
  if (!Fault)
    return std::nullopt;
  if (Fault->Position == Mismatch::Count)
    return (Name + " cannot take " + Twine(Call->arg_size()) + " arguments")
        .str();
  if (Fault->Position == Mismatch::Result)
    return ("the result of " + Name + " must be " + describe(Fault->Expected))
        .str();
  return ("argument " + Twine(Fault->Position) + " of " + Name + " must be " +
          describe(Fault->Expected))
      .str();
}

bool julia::verifyIntrinsicCalls(const Function &F, const Dialect &D) {
  std::vector<Finding> Findings;
  ModuleSlotTracker Slots(F.getParent());
  for (const Instruction &I : instructions(F)) {
    for (const Use &U : I.operands()) {
      const auto *Callee = dyn_cast<Function>(U);
      IntrinsicKind Kind =
          Callee ? classifyName(*Callee, D) : IntrinsicKind::None;
      if (Kind == IntrinsicKind::None)
        continue;
      if (std::optional<std::string> Why = checkIntrinsicUse(U, Kind))
        Findings.push_back(
            {*Why, printValue(I, Slots), getSourceFrames(I.getDebugLoc())});
    }
  }
  if (Findings.empty())
    return true;
  reportError(F, ErrorKind::Malformed, "Julia intrinsics are misused",
              std::move(Findings));
  return false;
}

bool WriteBarrierInst::isChild(const Use &U) const {
  unsigned ArgNo = getArgOperandNo(&U);
  return ArgNo != 0 && (ArgNo % 2 == 0 || !isFieldBarrier());
}

SmallVector<Value *, 4> WriteBarrierInst::getChildren() const {
  SmallVector<Value *, 4> Children;
  for (const Use &U : args())
    if (isChild(U))
      Children.push_back(U);
  return Children;
}

SmallVector<Value *, 4> WriteBarrierInst::getSlots() const {
  SmallVector<Value *, 4> Slots;
  for (const Use &U : drop_begin(args()))
    if (!isChild(U))
      Slots.push_back(U);
  return Slots;
}
