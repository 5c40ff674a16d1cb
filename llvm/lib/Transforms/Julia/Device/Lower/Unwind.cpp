//===- Unwind.cpp - End a thread by returning -----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A GPU may have no instruction that ends a thread. So a function that has to
/// end one sets a flag and returns, and so does each of its callers:
///
///   %r = call i64 @f(i64 %x)
///     ->  %r = call i64 @f(i64 %x, ptr %ended)
///         %stop = load i8, ptr %ended
///         br (%stop), label %return, label %rest
///
/// The flag is on the stack of the outermost function, so that a thread ends no
/// other, and a launch leaves nothing behind. A function that other modules can
/// call keeps its signature, and returns zero to them.
///
//===----------------------------------------------------------------------===//

#include "Unwind.h"
#include "../DeviceModule.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

static Value *createFlag(Function &F) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Value *Flag = B.CreateAlloca(B.getInt8Ty(), nullptr, "ended");
  B.CreateStore(B.getInt8(0), Flag);
  return Flag;
}

/// The calls of \p F that can be given another argument.
static SmallVector<CallInst *> getPlainCalls(Function &F) {
  SmallVector<CallInst *> Calls = getDirectCalls(&F);
  erase_if(Calls, [&](CallInst *Call) {
    return F.isVarArg() || !Call->getCalledFunction();
  });
  return Calls;
}

/// Moves the body of \p F to a function that takes the flag too. \p F then
/// calls that with a flag of its own.
static Function *addFlagParameter(Function &F) {
  Module &M = *F.getParent();
  SmallVector<Type *> Params(F.getFunctionType()->params());
  Params.push_back(M.getDataLayout().getAllocaPtrType(M.getContext()));
  Function *New = Function::Create(
      FunctionType::get(F.getReturnType(), Params, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, F.getAddressSpace(),
      F.getName() + ".throwing", &M);
  New->setAttributes(F.getAttributes());
  New->setCallingConv(F.getCallingConv());
  New->setSubprogram(F.getSubprogram());
  F.setSubprogram(nullptr);
  New->splice(New->begin(), &F);
  for (auto [Old, Param] : zip(F.args(), New->args()))
    Old.replaceAllUsesWith(&Param);

  IRBuilder<> B(BasicBlock::Create(M.getContext(), "", &F));
  SmallVector<Value *> Args(make_pointer_range(F.args()));
  Args.push_back(createFlag(F));
  CallInst *Call = B.CreateCall(New, Args);
  Call->setAttributes(New->getAttributes().removeFnAttributes(M.getContext()));
  Call->setCallingConv(New->getCallingConv());
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return New;
}

void julia::exitByReturning(ArrayRef<UnreachableInst *> Exits) {
  SmallSetVector<Function *, 8> Ending;
  for (UnreachableInst *Exit : Exits)
    Ending.insert(Exit->getFunction());
  SmallVector<CallInst *> Calls;
  for (size_t Next = 0; Next != Ending.size(); ++Next) {
    for (CallInst *Call : getPlainCalls(*Ending[Next])) {
      Calls.push_back(Call);
      Ending.insert(Call->getFunction());
    }
  }

  // The flag of each body, and the function that has taken each one over.
  DenseMap<Function *, Value *> Flags;
  DenseMap<Function *, Function *> Successors;
  for (Function *F : Ending) {
    allowEarlyReturn(*F);
    if (getPlainCalls(*F).empty()) {
      Flags[F] = createFlag(*F);
      continue;
    }
    Function *New = Successors[F] = addFlagParameter(*F);
    Flags[New] = New->getArg(F->arg_size());
  }

  for (CallInst *Old : Calls) {
    Function *Callee = Successors.lookup(Old->getCalledFunction());
    Value *Flag = Flags.lookup(Old->getFunction());
    SmallVector<Value *> Args(Old->args());
    Args.push_back(Flag);
    CallInst *Call = replaceCall(*Old, Callee->getFunctionType(), Args,
                                 Old->getAttributes());
    Call->setCalledFunction(Callee);
    Call->dropUBImplyingAttrsAndMetadata();
    allowEarlyReturn(*Call);
    IRBuilder<> B(Call->getNextNode());
    Value *Ended = B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), Flag));
    returnInstead(*SplitBlockAndInsertIfThen(
        Ended, B.GetInsertPoint(), /*Unreachable=*/true,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  }
  for (UnreachableInst *Exit : Exits) {
    IRBuilder<> B(Exit);
    B.CreateStore(B.getInt8(1), Flags.lookup(Exit->getFunction()));
    returnInstead(*Exit);
  }
}
