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
    return Ty->isBFloatTy();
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
    return checkCall(*Call);
  if (any_of(I.operand_values(), IsaPred<Function>))
    return lacks("pointers to functions");
  if (const auto *Cast = dyn_cast<AddrSpaceCastInst>(&I);
      Cast &&
      is_contained({Cast->getSrcAddressSpace(), Cast->getDestAddressSpace()},
                   ConstantAddrSpace))
    return lacks("generic pointers to constant memory",
                 "keep the pointer in address space 2");
  return std::nullopt;
}

void spirv::guard(CodeGenModule &CM) {
  guardBarriers(CM, [](StringRef Name) {
    return Name == "_Z7barrierj" || Name.contains("work_group_barrier") ||
           Name.contains("__spirv_ControlBarrier");
  });
  const CallGraph Calls(CM.M);
  for (auto Component = scc_begin(&Calls); !Component.isAtEnd(); ++Component)
    if (const Function *F = Component->front()->getFunction();
        F && Component.hasCycle())
      CM.refuse(*F, "OpenCL has no recursion", "use a loop");
  for (const GlobalVariable *GV : findUnaddressable(CM.M))
    CM.refuse(*GV,
              "it holds addresses, and an initial value points into its middle",
              "store that address in the kernel");
}

bool spirv::hasNoLayout(Type *Ty) {
  return findPart(Ty, [](Type *Part) {
    return isIllegalInteger(Part) || Part->isIntegerTy(1) ||
           isMissingType(Part);
  });
}
