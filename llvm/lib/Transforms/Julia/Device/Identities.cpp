//===- Identities.cpp - Host objects as arguments -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Identities.h"
#include "Hooks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

std::string julia::describeArgument(const Argument &Arg) {
  unsigned First = Arg.getParent()->hasFnAttribute(HasStateAttr) ? 0 : 1;
  std::string Text = "argument " + std::to_string(Arg.getArgNo() + First);
  return Arg.hasName() ? (Text + " (" + Arg.getName() + ")").str() : Text;
}

/// Whether \p U is content with the address.
static bool needsOnlyAddress(const Use &U, unsigned GlobalAddrSpace) {
  // The device's own `nothing` is not where the host's is.
  if (const auto *Compare = dyn_cast<ICmpInst>(U.getUser()))
    return !isa<GlobalValue>(
        getUnderlyingObject(Compare->getOperand(1 - U.getOperandNo())));
  // An array of symbols.
  if (const auto *Store = dyn_cast<StoreInst>(U.getUser()))
    return U.getOperandNo() == 0 &&
           Store->getPointerAddressSpace() == GlobalAddrSpace;
  return isa<SwitchInst>(U.getUser()) ||
         classify(cast<Instruction>(U.getUser())) ==
             IntrinsicKind::PreserveBegin;
}

Instruction *julia::findUseOfContents(Argument &Reference,
                                      unsigned GlobalAddrSpace) {
  SmallSetVector<Value *, 8> Copies;
  Copies.insert(&Reference);
  for (size_t Next = 0; Next != Copies.size(); ++Next) {
    for (Use &U : Copies[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallInst>(I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (isa<CastInst, PHINode, SelectInst, FreezeInst, PointerFromObjrefInst>(
              I))
        Copies.insert(I);
      else if (Callee && !Callee->isDeclaration() &&
               U.getOperandNo() < Callee->arg_size())
        Copies.insert(Callee->getArg(U.getOperandNo()));
      else if (!needsOnlyAddress(U, GlobalAddrSpace))
        return I;
    }
  }
  return nullptr;
}
