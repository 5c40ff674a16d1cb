//===- State.cpp - Pass the kernel state down the calls -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each function that asks for the kernel state, or calls one that does, gets
/// it as its first parameter.
///
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "../Hooks.h"
#include "../Symbols.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace llvm::julia;

static void replaceGetter(DeviceModule &DM, Function &Getter) {
  SmallSetVector<Function *, 8> Users;
  for (CallInst *Call : getDirectCalls(&Getter))
    Users.insert(Call->getFunction());
  for (size_t Next = 0; Next != Users.size(); ++Next) {
    Function *F = Users[Next];
    // The parent of a child kernel passes the state as the host does.
    if (!DM.isKernel(*F) && F->hasAddressTaken(/*PutOffender=*/nullptr,
                                               /*IgnoreCallbackUses=*/false,
                                               /*IgnoreAssumeLikeCalls=*/true,
                                               /*IgnoreLLVMUsed=*/true))
      return abandon(DM.M, ErrorKind::Device,
                     escapeName(getSourceName(*F)) +
                         " is called through a pointer, so it cannot be given "
                         "the kernel state, which a throw needs too");
    for (CallInst *Call : getDirectCalls(F))
      Users.insert(Call->getFunction());
  }

  SmallVector<Function *> Changed;
  for (Function *F : Users)
    if (!F->hasFnAttribute(HasStateAttr))
      Changed.push_back(prependParameter(*F, Getter.getReturnType(), "state"));
  for (Function *F : Changed)
    prependArgument(*F, [](Function &Caller) { return Caller.getArg(0); });
  for (CallInst *Call : getDirectCalls(&Getter)) {
    Call->replaceAllUsesWith(Call->getFunction()->getArg(0));
    Call->eraseFromParent();
  }
}

void DeviceStatePass::lower(DeviceModule &DM) {
  releaseHooks(DM.M);
  if (Function *Getter = DM.M.getFunction(StateGetterName))
    replaceGetter(DM, *Getter);
  for (Function &F : DM.M)
    F.removeFnAttr(HasStateAttr);
}
