//===- SPIRVJuliaCheck.cpp - What SPIR-V cannot express -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::spirv;

static Type *findPart(Type *Ty, function_ref<bool(Type *)> Matches) {
  if (Matches(Ty))
    return Ty;
  for (Type *Part : Ty->subtypes())
    if (Type *Found = findPart(Part, Matches))
      return Found;
  return nullptr;
}

static bool isMissingType(Type *Ty) {
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return Ty->isBFloatTy() || Ty->isVectorTy() ||
           (Ty->isFloatingPointTy() && Ty->getScalarSizeInBits() > 64);
  return !is_contained({2U, 3U, 4U, 8U, 16U}, Vector->getNumElements()) ||
         Ty->isPtrOrPtrVectorTy() || isIllegalInteger(Ty->getScalarType());
}

static Finding lacks(const Twine &What, const Twine &Hint = "") {
  return {("SPIR-V has no " + What).str(), "", {}, Hint.str()};
}

static std::optional<Finding> checkCall(const CallBase &Call) {
  if (Call.isInlineAsm())
    return lacks("inline assembly");
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return lacks("indirect calls");
  if (Intrinsic::ID ID = Callee->getIntrinsicID();
      ID && !Callee->isTargetIntrinsic() &&
      (!isKnownIntrinsic(ID) ||
       (Call.getType()->isStructTy() &&
        Call.getType()->getContainedType(0)->isVectorTy())))
    return lacks("code for " + Callee->getName());
  if (Callee->isVarArg() && any_of(Call.args(), [](const Value *V) {
        return findPart(V->getType(), isIllegalInteger);
      }))
    return lacks("C varargs of this width", "pass integers of 64 bits");
  return std::nullopt;
}

/// Looks at \p U, and at the constant expressions among its operands.
static std::optional<Finding> checkPointers(const User &U) {
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&U);
      Cast &&
      is_contained({Cast->getSrcAddressSpace(), Cast->getDestAddressSpace()},
                   ConstantAddrSpace))
    return lacks("generic pointers to constant memory",
                 "keep the pointer in address space 2");
  const auto *Call = dyn_cast<CallBase>(&U);
  for (const Value *V : Call ? Call->args() : U.operands()) {
    if (isa<Function>(V))
      return lacks("pointers to functions");
    if (isa<ConstantExpr, ConstantAggregate>(V))
      if (std::optional<Finding> Found = checkPointers(*cast<User>(V)))
        return Found;
  }
  return std::nullopt;
}

std::optional<Finding> spirv::check(const Instruction &I) {
  SmallVector<const Value *> Values(I.operand_values());
  Values.push_back(&I);
  for (const Value *V : Values) {
    if (Type *Ty = findPart(V->getType(), isMissingType)) {
      std::string Name;
      raw_string_ostream(Name) << *Ty;
      return lacks("type " + Name);
    }
  }
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (std::optional<Finding> Found = checkCall(*Call))
      return Found;
  return checkPointers(I);
}

void spirv::guard(CodeGenModule &CM) {
  guardBarriers(CM, isBarrier);
  const CallGraph Calls(CM.M);
  for (auto Component = scc_begin(&Calls); !Component.isAtEnd(); ++Component)
    if (const Function *F = Component->front()->getFunction();
        F && Component.hasCycle())
      CM.refuse(*F, "OpenCL has no recursion", "use a loop");
  guardGlobals(CM);
}

bool spirv::hasNoLayout(Type *Ty) {
  return findPart(Ty, [](Type *Part) {
    return isIllegalInteger(Part) || Part->isIntegerTy(1) ||
           isMissingType(Part);
  });
}
