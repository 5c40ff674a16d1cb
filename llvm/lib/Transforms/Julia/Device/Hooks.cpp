//===- Hooks.cpp - What a client's runtime provides -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "DeviceModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

/// The result of the hook \p Name, and then its parameters.
static SmallVector<StringRef, 5> getTypeNames(StringRef Name) {
  if (Name == hook::Malloc)
    return {"ptr", "i64"};
  if (Name == hook::Signal)
    return {"void"};
  if (Name == hook::ReportFrame)
    return {"void", "i32", "ptr", "ptr", "i32"};
  if (Name == hook::ReportText)
    return {"void", "ptr", "ptr"};
  return {"void", "ptr"};
}

static bool fits(const DeviceTarget &Target, Type *Ty, StringRef Name) {
  if (Name == "void")
    return Ty->isVoidTy();
  if (Name != "ptr")
    return Ty->isIntegerTy(Name == "i32" ? 32 : 64);
  // Up to Julia 1.11, a Ptr is an integer.
  return Ty->isIntegerTy(64) || isPointerIn(Ty, AddrSpace::Generic) ||
         isPointerIn(Ty, Target.Spaces.Generic) ||
         isPointerIn(Ty, Target.Spaces.Global);
}

Type *julia::getStateParameterType(const Function &Hook) {
  Type *First = Hook.arg_empty() ? nullptr : Hook.getArg(0)->getType();
  return First && First->isAggregateType() ? First : nullptr;
}

Function *julia::getHook(const DeviceModule &DM, StringRef Name) {
  Function *F = DM.M.getFunction(Name);
  if (!F || F->isDeclaration() || F->isVarArg())
    return nullptr;
  SmallVector<Type *, 5> Types = {F->getReturnType()};
  append_range(Types, drop_begin(F->getFunctionType()->params(),
                                 getStateParameterType(*F) ? 1 : 0));
  return all_of_zip(Types, getTypeNames(Name),
                    [&](Type *Ty, StringRef TypeName) {
                      return fits(DM.Target, Ty, TypeName);
                    })
             ? F
             : nullptr;
}

std::string julia::getHookSignature(StringRef Name) {
  SmallVector<StringRef, 5> Names = getTypeNames(Name);
  return (Names.front() + " (" + join(drop_begin(Names), ", ") + ")").str();
}

CallInst *julia::callHook(IRBuilderBase &B, Function &Hook,
                          ArrayRef<Value *> Args) {
  SmallVector<Value *> Converted;
  if (Type *State = getStateParameterType(Hook))
    Converted.push_back(B.CreateCall(
        Hook.getParent()->getOrInsertFunction(StateGetterName, State)));
  for (Value *Arg : Args) {
    Type *Param = Hook.getArg(Converted.size())->getType();
    Converted.push_back(
        Arg->getType()->isPointerTy() ? B.CreatePointerCast(Arg, Param) : Arg);
  }
  CallInst *Call = B.CreateCall(&Hook, Converted);
  Call->setCallingConv(Hook.getCallingConv());
  // A call that can be inlined needs a location in a function that has some.
  if (DISubprogram *SP = Call->getFunction()->getSubprogram();
      SP && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(B.getContext(), 0, 0, SP));
  return Call;
}

void julia::keepHook(GlobalValue &GV) {
  exportSymbol(GV, GlobalValue::WeakODRLinkage);
}

void julia::releaseHooks(Module &M) {
  for (StringRef Name : hook::All)
    if (Function *F = M.getFunction(Name); F && F->hasWeakODRLinkage())
      F->setLinkage(GlobalValue::InternalLinkage);
  removeUnusedGlobals(M);
}
