//===- SafepointCalls.cpp - Calls that may collect ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SafepointCalls.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::isMarkedSafepoint(const CallBase &Call) {
  return Call.hasFnAttr(attr::Safepoint);
}

static bool neverCollects(IntrinsicKind Kind) {
  return is_contained({IntrinsicKind::PreserveBegin, IntrinsicKind::PreserveEnd,
                       IntrinsicKind::PointerFromObjref, IntrinsicKind::TypeOf,
                       IntrinsicKind::Blackbox, IntrinsicKind::GCLoaded,
                       IntrinsicKind::GetPGCStack, IntrinsicKind::WriteBarrier,
                       IntrinsicKind::ObjectWriteBarrier,
                       IntrinsicKind::FieldWriteBarrier},
                      Kind);
}

static bool neverCollects(const Function &Callee) {
  static constexpr StringLiteral Names[] = {"ijl_pop_handler_noexcept",
                                            "jl_egal__unboxed",
                                            "jl_lock_value",
                                            "jl_unlock_value",
                                            "jl_lock_field",
                                            "jl_unlock_field",
                                            "memcmp"};
  return Callee.isIntrinsic() || is_contained(Names, Callee.getName());
}

/// A collection writes memory that no argument points to.
static bool rulesOutCollection(MemoryEffects Effects) {
  return Effects.onlyReadsMemory() || Effects.onlyAccessesArgPointees();
}

bool julia::hasTransition(const CallBase &Call, const Dialect &D) {
  return Call.countOperandBundlesOfType(LLVMContext::OB_gc_transition) &&
         D.has(Feature::GCTransitions);
}

bool julia::isSafepoint(const CallBase &Call, IntrinsicKind Kind,
                        const Dialect &D) {
  if (Call.hasFnAttr(Attribute::ReturnsTwice) || hasTransition(Call, D))
    return true;
  const Function *Callee = Call.getCalledFunction();
  if (neverCollects(Kind) || (Callee && neverCollects(*Callee)))
    return false;
  if ((Callee && rulesOutCollection(Callee->getMemoryEffects())) ||
      rulesOutCollection(Call.getMemoryEffects()))
    return isMarkedSafepoint(Call);
  return true;
}
