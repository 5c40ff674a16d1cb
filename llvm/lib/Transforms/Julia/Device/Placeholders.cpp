//===- Placeholders.cpp - Throws and refusals to be lowered ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placeholders.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

// The attributes that hold a placeholder's texts.
static constexpr StringLiteral TextAttr = "julia.text";
static constexpr StringLiteral HintAttr = "julia.hint";
static constexpr StringLiteral FormatAttr = "julia.format";
/// The last argument is the object.
static constexpr StringLiteral ObjectAttr = "julia.has_object";

static CallInst *createPlaceholder(IRBuilderBase &B, StringRef Name,
                                   StringRef Text,
                                   ArrayRef<Value *> Args = {}) {
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(
          Name, FunctionType::get(B.getVoidTy(), /*isVarArg=*/true)),
      Args);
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

ThrowInst *ThrowInst::create(IRBuilderBase &B, StringRef Exception,
                             const ExceptionText &Text, Value *Object) {
  SmallVector<Value *> Args(Text.Values.begin(), Text.Values.end());
  if (Object)
    Args.push_back(Object);
  CallInst *Call = createPlaceholder(B, Name, Exception, Args);
  if (!Text.Format.empty())
    Call->addFnAttr(Attribute::get(B.getContext(), FormatAttr, Text.Format));
  if (Object)
    Call->addFnAttr(Attribute::get(B.getContext(), ObjectAttr));
  Call->setDoesNotReturn();
  Call->addFnAttr(Attribute::Cold);
  return static_cast<ThrowInst *>(Call);
}

StringRef ThrowInst::getException() const {
  return getFnAttr(TextAttr).getValueAsString();
}

ExceptionText ThrowInst::getText() const {
  return {getFnAttr(FormatAttr).getValueAsString().str(),
          to_vector_of<Value *, 2>(drop_end(args(), getObject() ? 1 : 0))};
}

Value *ThrowInst::getObject() const {
  return hasFnAttr(ObjectAttr) && !arg_empty() ? getArgOperand(arg_size() - 1)
                                               : nullptr;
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

void julia::throwIf(IRBuilderBase &B, Value *Failed, StringRef Exception) {
  Instruction *Rest = &*B.GetInsertPoint();
  DebugLoc Location = B.getCurrentDebugLocation();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Failed, Rest->getIterator(), /*Unreachable=*/true,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.SetCurrentDebugLocation(Location);
  ThrowInst::create(B, Exception);
  B.SetInsertPoint(Rest);
  B.SetCurrentDebugLocation(Location);
}

CallInst *julia::createAllocation(IRBuilderBase &B, uint64_t Size, Value *Tag) {
  PointerType *Tracked = getTrackedPointerType(B.getContext());
  FunctionCallee Allocate =
      B.GetInsertBlock()->getModule()->getOrInsertFunction(
          getIntrinsicName(IntrinsicKind::AllocObj), Tracked, B.getPtrTy(),
          B.getInt64Ty(), Tracked);
  CallInst *Object = B.CreateCall(
      Allocate, {Constant::getNullValue(B.getPtrTy()), B.getInt64(Size),
                 B.CreateAddrSpaceCast(Tag, Tracked)});
  Object->addRetAttr(Attribute::NoAlias);
  Object->addRetAttr(Attribute::NonNull);
  return Object;
}
