//===- Placeholders.cpp - Throws and refusals to be lowered ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placeholders.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::julia;

// The attributes that hold a placeholder's texts.
static constexpr StringLiteral TextAttr = "julia.text";
static constexpr StringLiteral HintAttr = "julia.hint";

static CallInst *createPlaceholder(IRBuilderBase &B, StringRef Name,
                                   StringRef Text) {
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(M.getOrInsertFunction(Name, B.getVoidTy()));
  Call->addFnAttr(Attribute::get(M.getContext(), TextAttr, Text));
  // Two calls that are merged lose their source lines.
  Call->addFnAttr(Attribute::NoMerge);
  Call->setDoesNotThrow();
  // Earlier stores must happen, but those around it may be optimized.
  Call->setMemoryEffects(MemoryEffects::readOnly() |
                         MemoryEffects::inaccessibleMemOnly());
  return Call;
}

static bool isCallOf(const Value *V, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName() == Name;
}

ThrowInst *ThrowInst::create(IRBuilderBase &B, StringRef Exception) {
  CallInst *Call = createPlaceholder(B, Name, Exception);
  Call->setDoesNotReturn();
  Call->addFnAttr(Attribute::Cold);
  return static_cast<ThrowInst *>(Call);
}

StringRef ThrowInst::getException() const {
  return getFnAttr(TextAttr).getValueAsString();
}

bool ThrowInst::classof(const Value *V) { return isCallOf(V, Name); }

RefusalInst *RefusalInst::create(IRBuilderBase &B, const Twine &Reason,
                                 StringRef Hint) {
  CallInst *Call = createPlaceholder(B, Name, Reason.str());
  Call->addFnAttr(Attribute::get(B.getContext(), HintAttr, Hint));
  return static_cast<RefusalInst *>(Call);
}

StringRef RefusalInst::getReason() const {
  return getFnAttr(TextAttr).getValueAsString();
}

StringRef RefusalInst::getHint() const {
  return getFnAttr(HintAttr).getValueAsString();
}

bool RefusalInst::classof(const Value *V) { return isCallOf(V, Name); }
