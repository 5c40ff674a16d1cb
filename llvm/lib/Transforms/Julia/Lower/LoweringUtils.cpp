//===- LoweringUtils.cpp - Helpers of the lowerings -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LoweringUtils.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;
using namespace llvm::julia;

void julia::replacePair(IRBuilderBase &B, Instruction &Pair, Value *First,
                        Value *Second) {
  // In unreachable code, an element may itself be extracted from the pair.
  WeakTrackingVH Elements[] = {First, Second};
  for (User *U : make_early_inc_range(Pair.users())) {
    auto *Extract = dyn_cast<ExtractValueInst>(U);
    if (!Extract || Extract->getNumIndices() != 1)
      continue;
    Value *Element = Elements[Extract->getIndices().front()];
    Extract->replaceAllUsesWith(
        Element == Extract ? PoisonValue::get(Extract->getType()) : Element);
    Extract->eraseFromParent();
  }
  if (Pair.use_empty())
    return;
  Value *Rebuilt = UndefValue::get(Pair.getType());
  for (unsigned Index : {0, 1})
    Rebuilt = B.CreateInsertValue(Rebuilt, Elements[Index], Index);
  Pair.replaceAllUsesWith(Rebuilt == &Pair ? PoisonValue::get(Pair.getType())
                                           : Rebuilt);
}

CallInst *julia::emitSetjmp(IRBuilderBase &B, FunctionCallee Setjmp,
                            Value *Buffer) {
  SmallVector<Value *, 2> Args = {Buffer};
  // The signal mask is not saved.
  Args.resize(Setjmp.getFunctionType()->getNumParams(), B.getInt32(0));
  CallInst *Call = B.CreateCall(Setjmp, Args);
  Call->setCanReturnTwice();
  return Call;
}

CallInst *julia::getCallTiedToReturn(BasicBlock &BB) {
  CallInst *Call = BB.getTerminatingMustTailCall();
  return Call ? Call : BB.getTerminatingDeoptimizeCall();
}
