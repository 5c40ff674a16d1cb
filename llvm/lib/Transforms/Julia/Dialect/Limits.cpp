//===- Limits.cpp - Limits on size and nesting ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A few lines of IR can describe a type with 2^64 parts, as an array or as a
/// chain of structs that each hold the last one twice. Each type and constant
/// is measured once, and the descent stops at the limit, so the check takes
/// linear time and bounded stack.
///
//===----------------------------------------------------------------------===//

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct Extent {
  /// An empty aggregate counts as one.
  uint64_t Elements = 1;
  unsigned Depth = 0;
};

class LimitChecker {
public:
  void check(const GlobalValue &GV);
  void check(const Instruction &I);

  /// The first excess. From then on, measurements are incomplete.
  std::string Excess;

private:
  Extent measure(Type *Ty, unsigned Level);
  unsigned measure(const Constant &C, unsigned Level);
  void checkType(Type *Ty, bool InMemory);
  void checkOperands(const User &U);
  void checkAttributes(AttributeList Attrs);
  void note(const Twine &What, uint64_t Limit, StringRef Unit) {
    if (Excess.empty())
      Excess = (What + " more than " + Twine(Limit) + " " + Unit).str();
  }

  DenseMap<Type *, Extent> Types;
  DenseMap<const Constant *, unsigned> ConstantDepths;
};
} // namespace

/// \p Level types contain \p Ty.
Extent LimitChecker::measure(Type *Ty, unsigned Level) {
  if (Ty->getNumContainedTypes() == 0)
    return {};
  if (Level >= MaxNesting || !Excess.empty()) {
    note("a type is nested", MaxNesting, "levels deep");
    return {};
  }
  if (auto It = Types.find(Ty); It != Types.end())
    return It->second;
  Extent Sum = {0, 0};
  for (Type *Part : Ty->subtypes()) {
    Extent Own = measure(Part, Level + 1);
    Sum = {SaturatingAdd(Sum.Elements, Own.Elements),
           std::max(Sum.Depth, Own.Depth + 1)};
  }
  uint64_t Count = 1;
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    Count = std::max<uint64_t>(Array->getNumElements(), 1);
  else if (auto *Vector = dyn_cast<VectorType>(Ty))
    Count = Vector->getElementCount().getKnownMinValue();
  Sum.Elements = SaturatingMultiply(Sum.Elements, Count);
  return Types[Ty] = Sum;
}

void LimitChecker::checkType(Type *Ty, bool InMemory) {
  if (Ty->getNumContainedTypes() == 0)
    return;
  Extent Size = measure(Ty, 0);
  if (Size.Depth > MaxNesting)
    note("a type is nested", MaxNesting, "levels deep");
  else if (InMemory && Size.Elements > MaxMemoryElements)
    note("a type has", MaxMemoryElements, "elements");
  else if (!InMemory && Size.Elements > MaxValueElements)
    note("a value has", MaxValueElements, "elements");
}

/// The depth of \p C, which \p Level constants contain.
unsigned LimitChecker::measure(const Constant &C, unsigned Level) {
  if (!isa<ConstantExpr, ConstantAggregate>(C) || !Excess.empty())
    return 0;
  unsigned Depth = Level < MaxNesting ? ConstantDepths.lookup(&C) : 1;
  if (Depth == 0) {
    if (const auto *GEP = dyn_cast<GEPOperator>(&C))
      checkType(GEP->getSourceElementType(), /*InMemory=*/true);
    for (const Value *Part : C.operand_values())
      Depth = std::max(Depth, measure(*cast<Constant>(Part), Level + 1));
    ConstantDepths[&C] = ++Depth;
  }
  if (Level + Depth > MaxNesting)
    note("a constant is nested", MaxNesting, "levels deep");
  return Depth;
}

void LimitChecker::checkOperands(const User &U) {
  // Any other operand is checked where it is defined.
  for (const Value *Operand : U.operand_values()) {
    if (const auto *C = dyn_cast_if_present<Constant>(Operand)) {
      checkType(C->getType(), /*InMemory=*/isa<GlobalVariable>(U));
      measure(*C, 0);
    }
  }
}

void LimitChecker::checkAttributes(AttributeList Attrs) {
  for (AttributeSet Set : Attrs)
    for (Attribute Attr : Set)
      if (Attr.isTypeAttribute() && Attr.getValueAsType())
        checkType(Attr.getValueAsType(), /*InMemory=*/true);
}

void LimitChecker::check(const GlobalValue &GV) {
  if (const auto *F = dyn_cast<Function>(&GV)) {
    for (Type *Ty : F->getFunctionType()->subtypes())
      checkType(Ty, /*InMemory=*/false);
    checkAttributes(F->getAttributes());
  } else {
    checkType(GV.getValueType(), /*InMemory=*/true);
  }
  checkOperands(GV);
}

void LimitChecker::check(const Instruction &I) {
  checkType(I.getType(), /*InMemory=*/false);
  checkOperands(I);
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    checkType(GEP->getSourceElementType(), /*InMemory=*/true);
  else if (const auto *Alloca = dyn_cast<AllocaInst>(&I))
    checkType(Alloca->getAllocatedType(), /*InMemory=*/true);
  else if (const auto *Call = dyn_cast<CallBase>(&I))
    checkAttributes(Call->getAttributes());
}

bool julia::exceedsLimits(const Instruction &I) {
  LimitChecker Checker;
  Checker.check(I);
  return !Checker.Excess.empty();
}

bool julia::verifyLimits(const Module &M) {
  LimitChecker Checker;
  // Printing what is too large would take as long as compiling it.
  auto Refuse = [&](const GlobalValue &GV, const DILocation *Loc) {
    M.getContext().diagnose(DiagnosticInfoJulia(
        ErrorKind::Limit,
        M.getModuleIdentifier() + ": the module exceeds a limit",
        isa<Function>(GV) ? GV.getName() : "",
        {{("in " + GV.getName() + ": " + Checker.Excess).str(), "",
          getSourceFrames(Loc)}}));
    return false;
  };
  for (const GlobalValue &GV : M.global_values()) {
    Checker.check(GV);
    if (!Checker.Excess.empty())
      return Refuse(GV, nullptr);
  }
  for (const Function &F : M) {
    for (const Instruction &I : instructions(F)) {
      Checker.check(I);
      if (!Checker.Excess.empty())
        return Refuse(F, I.getDebugLoc());
    }
  }
  return true;
}
