//===- ThrowEffects.cpp - What code before a throw does -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThrowEffects.h"
#include "../Analysis/ExceptionNames.h"
#include "../Analysis/HandlerRegions.h"
#include "../Analysis/HostAddresses.h"
#include "../Analysis/Messages.h"
#include "../Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::isTrap(const Instruction *I) {
  const auto *Call = dyn_cast_if_present<IntrinsicInst>(I);
  return Call && Call->getIntrinsicID() == Intrinsic::trap;
}

/// Whether \p I is one of the calls that jl-device-handlers spells out.
static bool servesHandler(const Instruction &I) {
  StringRef Name = getRuntimeCallee(I);
  return isa<ExceptEnterInst>(I) || Name.contains("excstack") ||
         Name.starts_with("pop_handler") || Name == "current_exception";
}

/// What \p V is an offset from, or a part of. Null if there is no such thing.
static const Value *getParent(const Value *V) {
  if (const auto *Loaded = dyn_cast<GCLoadedInst>(V))
    return Loaded->getData();
  // Up to Julia 1.11, a Ptr is an integer.
  const auto *I = dyn_cast<Instruction>(V);
  return I && (isa<GetElementPtrInst, CastInst, LoadInst, ExtractValueInst,
                   PHINode, PointerFromObjrefInst>(I) ||
               I->getOpcode() == Instruction::Add)
             ? I->getOperand(0)
             : nullptr;
}

Effects EffectFinder::getWriteEffects(const Value *Address) const {
  const Value *Object = getUnderlyingObject(Address, /*MaxLookup=*/32);
  if (isa<AllocaInst>(Object) || isSpecialPointer(Object->getType()) ||
      (isa<Argument>(Object) && cast<Argument>(Object)->hasStructRetAttr()))
    return {};
  if (isPointerIn(Address->getType(), DM.Target.Spaces.Global))
    return {Need::Nothing, /*IsVisible=*/true, /*IsPlainlyVisible=*/true};
  for (unsigned Depth = 0; Depth != 32 && getParent(Address); ++Depth)
    Address = getParent(Address);
  // What the runtime has made does not outlive the throw.
  if (const auto *Call = dyn_cast<CallBase>(Address);
      Call && getEffects(*Call).Needs == Need::Runtime)
    return {};
  // A noalias parameter is where Julia wants a result.
  const auto *Given = dyn_cast<Argument>(Address);
  return {Need::Nothing, /*IsVisible=*/true,
          Given && !isTrackedPointer(Given->getType()) &&
              !Given->hasNoAliasAttr()};
}

Effects EffectFinder::getCallEffects(const CallBase &Call) const {
  if (isa<ThrowInst>(Call))
    return {};
  if (isa<RefusalInst>(Call))
    return {Need::Runtime, false, false, /*IsRefused=*/true};
  if (isa<AllocInst>(Call))
    return {Need::Heap};
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&Call))
    return getWriteEffects(Fill->getRawDest());
  const Function *Callee = getTargetFunction(Call);
  if (!Callee)
    return {Call.isInlineAsm() ? Need::Nothing : Need::Runtime, true};
  if (!Callee->isDeclaration()) {
    auto It = Summaries.find(Callee);
    return It == Summaries.end() ? Effects{Need::Heap} : It->second;
  }
  if (classifyName(*Callee) != IntrinsicKind::None || isTrap(&Call))
    return {};
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  bool Writes =
      Call.mayWriteToMemory() && !(Builtin && Builtin->isAssumeLikeIntrinsic());
  return {Need::Nothing, Writes, Writes && Callee->getName() == "vprintf"};
}

Effects EffectFinder::getEffects(const Instruction &I) const {
  if (servesHandler(I))
    return {};
  if (accessesHostDirectly(I, Objects))
    return {Need::Runtime};
  if (const GlobalValue *Symbol = findHostSymbol(I)) {
    if (getRuntimeName(*Symbol).starts_with("box_"))
      return {Need::Heap};
    if (!isFoldedOnDevice(*Symbol))
      return {Need::Runtime};
  }
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return getCallEffects(*Call);
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return getWriteEffects(Store->getPointerOperand());
  // The task is not readable either.
  if (const auto *Load = dyn_cast<LoadInst>(&I);
      Load &&
      isa<GetPGCStackInst>(getUnderlyingObject(Load->getPointerOperand())))
    return {Need::Runtime};
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
             ? getWriteEffects(I.getOperand(0))
             : Effects();
}

/// Whether \p V is a constant, or memory that only the code up to a throw at
/// \p At can know.
bool EffectFinder::isTemporary(const Value *V, const Instruction &At) const {
  if (!V->getType()->isPointerTy())
    return true;
  V = getUnderlyingObject(V, /*MaxLookup=*/32);
  if (isa<AllocaInst, Constant>(V) || Objects.find(V))
    return true;
  const auto *Call = dyn_cast<CallBase>(V);
  if (!Call || Call->getParent() != At.getParent())
    return false;
  // A variable that a handler reads is volatile.
  return (isa<AllocInst>(Call) || isStringBuilder(*Call, Objects) ||
          getRuntimeCallee(*Call).starts_with("box_")) &&
         none_of(Call->users(), [&](const User *U) {
           const auto *Store = dyn_cast<StoreInst>(U);
           return Store && Store->getValueOperand() == Call &&
                  (Store->isVolatile() ||
                   !isa<AllocaInst, AllocInst>(
                       getUnderlyingObject(Store->getPointerOperand())));
         });
}

bool EffectFinder::isVisibleToHandler(const Instruction &I) const {
  if (I.isVolatile() ? I.mayWriteToMemory() : servesHandler(I))
    return true;
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return !isTemporary(Store->getPointerOperand(), I);
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&I))
    return !isTemporary(Fill->getRawDest(), I);
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(I);
  const Function *Callee = getTargetFunction(*Call);
  if ((Callee && Callee->isDeclaration() && !isa<GenericCallInst>(Call)) ||
      isStringBuilder(*Call, Objects))
    return false;
  // A constructor only keeps its arguments.
  StringRef Name = getCalleeName(*Call, Objects);
  return !Name.ends_with("Error") && !Name.ends_with("Exception") &&
         !all_of(Call->args(),
                 [&](const Value *V) { return isTemporary(V, I); });
}
