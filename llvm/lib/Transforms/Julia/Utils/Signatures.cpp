//===- Signatures.cpp - Parameters that a back end cannot pass ------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Utils/Signatures.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::hasPart(Type *Ty, TypeTest Matches) {
  SmallVector<Type *> Worklist = {Ty};
  SmallPtrSet<Type *, 8> Seen;
  while (!Worklist.empty()) {
    Type *Next = Worklist.pop_back_val();
    if (Matches(Next))
      return true;
    if (Next->isAggregateType())
      for (Type *Member : Next->subtypes())
        if (Seen.insert(Member).second)
          Worklist.push_back(Member);
  }
  return false;
}

static Type *getPassedType(Type *Ty, const DataLayout &DL, TypeTest IsOdd) {
  if (!IsOdd(Ty) || !Ty->isSized() || Ty->isScalableTy())
    return Ty;
  return ArrayType::get(Type::getInt64Ty(Ty->getContext()),
                        divideCeil(DL.getTypeStoreSize(Ty).getFixedValue(), 8));
}

static FunctionType *getPassedType(FunctionType *Ty, const DataLayout &DL,
                                   TypeTest IsOdd) {
  SmallVector<Type *> Params;
  for (Type *Param : Ty->params())
    if (!Param->isEmptyTy())
      Params.push_back(getPassedType(Param, DL, IsOdd));
  return FunctionType::get(getPassedType(Ty->getReturnType(), DL, IsOdd),
                           Params, Ty->isVarArg());
}

/// \p Attrs without what describes the values that change.
static AttributeList getPassedAttributes(AttributeList Attrs, FunctionType *Ty,
                                         unsigned NumArgs, TypeTest IsOdd) {
  SmallVector<AttributeSet> Params;
  for (unsigned I = 0; I != NumArgs; ++I) {
    Type *Param = I < Ty->getNumParams() ? Ty->getParamType(I) : nullptr;
    if (!Param || !Param->isEmptyTy())
      Params.push_back(Param && IsOdd(Param) ? AttributeSet()
                                             : Attrs.getParamAttrs(I));
  }
  return AttributeList::get(Ty->getContext(), Attrs.getFnAttrs(),
                            IsOdd(Ty->getReturnType()) ? AttributeSet()
                                                       : Attrs.getRetAttrs(),
                            Params);
}

/// The bytes of \p V as a \p Ty. The back end promotes the stack slot.
static Value *reinterpret(IRBuilderBase &B, Value *V, Type *Ty) {
  if (V->getType() == Ty)
    return V;
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  const DataLayout &DL = Entry.getDataLayout();
  bool Grows = DL.getTypeAllocSize(Ty) > DL.getTypeAllocSize(V->getType());
  AllocaInst *Slot = IRBuilder<>(&Entry, Entry.begin())
                         .CreateAlloca(Grows ? Ty : V->getType());
  Slot->setAlignment(Align(16));
  B.CreateAlignedStore(V, Slot, Slot->getAlign());
  return B.CreateAlignedLoad(Ty, Slot, Slot->getAlign());
}

static void rewriteCall(CallInst &Call, FunctionType *Ty, TypeTest IsOdd) {
  FunctionType *OldTy = Call.getFunctionType();
  IRBuilder<> B(&Call);
  SmallVector<Value *> Args;
  for (auto [Index, Arg] : enumerate(Call.args()))
    if (Index >= OldTy->getNumParams())
      Args.push_back(Arg);
    else if (!Arg->getType()->isEmptyTy())
      Args.push_back(reinterpret(B, Arg, Ty->getParamType(Args.size())));
  CallInst *New = B.CreateCall(Ty, Call.getCalledOperand(), Args);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(
      getPassedAttributes(Call.getAttributes(), OldTy, Call.arg_size(), IsOdd));
  Call.replaceAllUsesWith(reinterpret(B, New, Call.getType()));
  Call.eraseFromParent();
}

static void rewriteFunction(Function &F, FunctionType *Ty, TypeTest IsOdd) {
  Function *New = Function::Create(Ty, F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setAttributes(getPassedAttributes(F.getAttributes(), F.getFunctionType(),
                                         F.arg_size(), IsOdd));
  IRBuilder<> B(F.getContext());
  for (BasicBlock &BB : F) {
    auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
    if (!Return || !Return->getReturnValue())
      continue;
    B.SetInsertPoint(Return);
    Return->setOperand(
        0, reinterpret(B, Return->getReturnValue(), Ty->getReturnType()));
  }
  if (!F.isDeclaration())
    B.SetInsertPointPastAllocas(&F);
  B.SetCurrentDebugLocation(DebugLoc());
  SmallVector<Value *> Args;
  Argument *Next = New->arg_begin();
  for (Argument &Old : F.args())
    Args.push_back(Old.getType()->isEmptyTy() || F.isDeclaration()
                       ? Constant::getNullValue(Old.getType())
                       : reinterpret(B, Next++, Old.getType()));
  moveBody(F, *New, Args);
}

void julia::rewriteSignatures(Module &M, TypeTest IsOdd) {
  const DataLayout &DL = M.getDataLayout();
  for (Function &F : make_early_inc_range(M)) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm())
        if (FunctionType *Ty =
                getPassedType(Call->getFunctionType(), DL, IsOdd);
            Ty != Call->getFunctionType())
          rewriteCall(*Call, Ty, IsOdd);
    if (FunctionType *Ty = getPassedType(F.getFunctionType(), DL, IsOdd);
        Ty != F.getFunctionType() && !F.isIntrinsic())
      rewriteFunction(F, Ty, IsOdd);
  }
}
