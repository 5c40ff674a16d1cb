//===- Addrspaces.cpp - Map Julia's address spaces to a GPU's -------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia's special address spaces become the target's generic one.
///
/// To Julia, space 0 is generic too: a Ptr may point anywhere. OpenCL has the
/// stack there. So on that target 0 also becomes the generic space, except for
/// what is known to be on the stack. That is first moved to a stand-in, which
/// then becomes 0.
///
//===----------------------------------------------------------------------===//

#include "Addrspaces.h"
#include "../DeviceModule.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/RemoveAddrspaces.h"

using namespace llvm;
using namespace llvm::julia;

/// The mangled name of an OpenCL built-in says where its pointers point, so
/// those in space 0 have to stay there.
static void keepPrivateParameters(Function &F, Type *Private) {
  SmallVector<Type *> Params(F.getFunctionType()->params());
  for (Type *&Param : Params)
    if (isPointerIn(Param, AddrSpace::Generic))
      Param = Private;
  auto *Ty = FunctionType::get(F.getReturnType(), Params, F.isVarArg());
  if (Ty == F.getFunctionType())
    return;
  for (CallInst *Call : getDirectCalls(&F)) {
    if (!Call->getCalledFunction())
      continue;
    IRBuilder<> B(Call);
    SmallVector<Value *> Args(Call->args());
    for (auto [Arg, Param] : zip(Args, Params))
      Arg = B.CreateAddrSpaceCast(Arg, Param);
    replaceCall(*Call, Ty, Args, Call->getAttributes());
  }
  Function *New = Function::Create(Ty, F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->takeName(&F);
  F.replaceAllUsesWith(New);
  F.eraseFromParent();
}

static void moveStackToStandIn(Module &M, unsigned StandIn) {
  for (Function &F : make_early_inc_range(M)) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Alloca = dyn_cast<AllocaInst>(&I);
          Alloca && Alloca->getAddressSpace() != StandIn)
        moveAlloca(*Alloca, StandIn);
    if (F.isDeclaration() && F.getName().starts_with("_Z"))
      keepPrivateParameters(F, PointerType::get(M.getContext(), StandIn));
  }
}

/// llvm/llvm-project#171890, LLVM 22: an address that is computed from generic
/// constants alone gets no space, and becomes a null operand where it meets one
/// that has a space.
void julia::hideConstantAddresses(Module &M, bool Variables) {
  auto IsPointer = [](const Use &U) {
    return U->getType()->isPtrOrPtrVectorTy();
  };
  auto HasNoSpace = [&](const Use &U) {
    if (!isa<Constant>(U))
      return false;
    const Value *Base = getUnderlyingObject(U);
    return Base->getType()->getPointerAddressSpace() == AddrSpace::Generic &&
           (Variables || !isa<GlobalVariable>(Base));
  };
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      auto Pointers = make_filter_range(I.operands(), IsPointer);
      if (!isa<GetElementPtrInst, PHINode, SelectInst>(I) || Pointers.empty() ||
          !all_of(Pointers, HasNoSpace))
        continue;
      Value *Address = *Pointers.begin();
      I.replaceUsesOfWith(
          Address, new FreezeInst(Address, "", F.getEntryBlock().begin()));
    }
  }
}

/// In LLVM 22, InferAddressSpaces casts a generic alloca to the stack's space.
/// InstCombine may then put a constant in the place of the alloca, and keep the
/// cast. So until code generation, the former must not see the allocas.
static void hideGenericAllocas(Function &F) {
  for (Instruction *I : listInstructions(F)) {
    auto *Alloca = dyn_cast<AllocaInst>(I);
    if (!Alloca || Alloca->getAddressSpace() != AddrSpace::Generic)
      continue;
    auto *Hidden = new FreezeInst(Alloca, "", std::next(I->getIterator()));
    Alloca->replaceUsesWithIf(Hidden, [&](Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      return User != Hidden && !User->isLifetimeStartOrEnd();
    });
  }
}

void DeviceAddrspacesPass::lower(DeviceModule &DM) {
  const DeviceTarget &Target = DM.Target;
  DataLayout DL = DM.TM.createDataLayout();
  bool HasStandIn = Target.Spaces.Generic != AddrSpace::Generic;
  if (HasStandIn)
    moveStackToStandIn(DM.M, Target.Spaces.Private);
  remapAddressSpaces(DM.M, [&](unsigned AS) {
    if (AS == AddrSpace::Generic || isSpecialAddrSpace(AS))
      return Target.Spaces.Generic;
    return HasStandIn && AS == Target.Spaces.Private ? DL.getAllocaAddrSpace()
                                                     : AS;
  });
  DM.M.setDataLayout(DL);
  if (HasStandIn || DM.Opts.Level == 0)
    return;
  hideConstantAddresses(DM.M, /*Variables=*/true);
  for (Function &F : DM.M)
    hideGenericAllocas(F);
}
