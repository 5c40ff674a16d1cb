//===- HeapRemarks.cpp - Why an object stays on the heap ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HeapRemarks.h"
#include "SourcePlace.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "julia-escape"

namespace {
struct Cause {
  StringRef Name;
  std::string Text;
  /// The use that is to blame, if it is one alone.
  const Instruction *At = nullptr;
};
} // namespace

static Cause describeEscape(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return {"Passed", "it is passed to " + describeCallee(*Call), &I};
  if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {"Stored", "it is stored in another object or a variable", &I};
  if (isa<PHINode, SelectInst>(I))
    return {"Merged", "it is one of several objects that a variable may hold",
            &I};
  if (isa<ICmpInst>(I))
    return {"Compared", "its address is compared", &I};
  if (isa<InsertValueInst>(I))
    return {"Stored", "it becomes part of a tuple or an immutable struct", &I};
  return {"Used", ("it is used by " + Twine(I.getOpcodeName())).str(), &I};
}

static bool isForeignCall(const Instruction &I) {
  return isa<CallInst>(I) && !isa<IntrinsicInst>(I) &&
         classify(&I) == IntrinsicKind::None;
}

static bool isInErrorPath(const Instruction &I) {
  return isForeignCall(I) &&
         isa<UnreachableInst>(I.getParent()->getTerminator());
}

static Cause findCause(AllocInst &Alloc, HeapReason Reason, const Dialect &D) {
  if (Reason == HeapReason::Size)
    return {"Size", isa<ConstantInt>(Alloc.getSize())
                        ? "it is too large for the stack"
                        : "its size is not a constant"};
  EscapeInfo Info = analyzeEscapes(Alloc, D);
  if (Info.Escape)
    return describeEscape(*cast<Instruction>(Info.Escape->getUser()));
  auto Find = [&](auto Matches) -> const Instruction * {
    for (const ObjectUse &U : Info.Uses)
      if (Matches(*U.Inst, U.Offset))
        return U.Inst;
    return nullptr;
  };
  auto FindUse = [&](auto Matches) {
    return Find([&](const Instruction &I, ObjectOffset) { return Matches(I); });
  };

  if (const Instruction *Return = FindUse(IsaPred<ReturnInst>))
    return {"Returned", "it is returned", Return};
  if (const auto *Call = FindUse(isInErrorPath); Call && Info.UsedInError) {
    std::string Callee = describeCallee(*cast<CallInst>(Call));
    if (StringRef(Callee).ends_with("jl_throw"))
      return {"Thrown", "it is thrown", Call};
    return {"Thrown", "on the way to an error it is passed to " + Callee, Call};
  }
  if (Reason == HeapReason::Volatile)
    return {"Volatile", "it has a volatile access",
            FindUse(std::mem_fn(&Instruction::isVolatile))};
  if (Reason == HeapReason::IrregularField)
    return {"Layout", "one of its references is accessed together with other "
                      "data, or as bits"};

  const Instruction *Address =
      FindUse(IsaPred<PointerFromObjrefInst, IntrinsicInst>);
  if (Reason == HeapReason::Intrinsic)
    return {"Used", "it is passed to an intrinsic that needs a heap object",
            FindUse(IsaPred<IntrinsicInst>)};
  if (Address && Info.AddressTaken)
    return {"Layout", "it holds references, and its address is taken", Address};
  return {"Layout",
          "it holds both references and bits, and is indexed at run time",
          Find([](const Instruction &I, ObjectOffset Offset) {
            return !Offset && isa<LoadInst, StoreInst>(I);
          })};
}

bool julia::wantsHeapRemarks(const OptimizationRemarkEmitter &ORE) {
  return ORE.allowExtraAnalysis(DEBUG_TYPE);
}

void julia::explainHeapObject(OptimizationRemarkEmitter &ORE, AllocInst &Alloc,
                              HeapReason Reason, const Dialect &D) {
  Cause Why = findCause(Alloc, Reason, D);
  OptimizationRemarkMissed Remark(DEBUG_TYPE, Why.Name, getOwnLine(Alloc),
                                  Alloc.getParent());
  Remark << "the object allocated" << describePlace("Allocation", Alloc)
         << " stays on the heap: " << ore::NV("Reason", Why.Text);
  if (Why.At)
    Remark << describePlace("Use", *Why.At);
  ORE.emit(Remark);
}
