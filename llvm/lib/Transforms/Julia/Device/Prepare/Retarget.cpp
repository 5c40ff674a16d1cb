//===- Retarget.cpp - Make host IR fit a GPU ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// code_llvm prints IR for the host: functions take the GC stack, poll for
/// collections and probe their stack, and all memory is in address space 0.
/// This makes such a module look like one that was generated for the GPU.
///
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Utils/IntrinsicTables.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

static void dropHostAttributes(Function &F, const TargetMachine &TM) {
  for (StringRef Name : {"probe-stack", "frame-pointer", "stack-probe-size",
                         "stack-protector-buffer-size", "tune-cpu"})
    F.removeFnAttr(Name);
  for (Attribute::AttrKind Kind :
       {Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq, Attribute::UWTable})
    F.removeFnAttr(Kind);

  F.clearGC();

  const MCSubtargetInfo &Info = *TM.getMCSubtargetInfo();
  auto Replace = [&](StringRef Name, StringRef Value) {
    F.removeFnAttr(Name);
    if (!Value.empty())
      F.addFnAttr(Name, Value);
  };
  Attribute CPU = F.getFnAttribute("target-cpu");
  if (CPU.isValid() && !Info.isCPUStringValid(CPU.getValueAsString()))
    Replace("target-cpu", TM.getTargetCPU());
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  if (any_of(split(Features, ','), [&](StringRef Feature) {
        return !Feature.empty() && !isKnownFeature(Info, Feature);
      }))
    Replace("target-features", TM.getTargetFeatureString());
}

static std::optional<unsigned> findGCStack(AttributeList Attrs,
                                           unsigned NumArgs) {
  for (unsigned I = 0; I != NumArgs; ++I)
    if (Attrs.hasParamAttr(I, Attribute::SwiftSelf) ||
        Attrs.getParamAttrs(I).hasAttribute(attr::GCStack))
      return I;
  return std::nullopt;
}

static FunctionType *dropParameter(FunctionType *Ty, unsigned Index) {
  SmallVector<Type *> Params(Ty->params());
  Params.erase(Params.begin() + Index);
  return FunctionType::get(Ty->getReturnType(), Params, Ty->isVarArg());
}

static AttributeList dropParameter(LLVMContext &Ctx, AttributeList Attrs,
                                   unsigned NumArgs, unsigned Index) {
  SmallVector<AttributeSet> Params;
  for (unsigned I = 0; I != NumArgs; ++I)
    if (I != Index)
      Params.push_back(Attrs.getParamAttrs(I));
  return AttributeList::get(Ctx, Attrs.getFnAttrs(), Attrs.getRetAttrs(),
                            Params);
}

static void dropGCStackParameter(Function &F, unsigned Index) {
  Module &M = *F.getParent();
  Function *New = Function::Create(dropParameter(F.getFunctionType(), Index),
                                   F.getLinkage(), F.getAddressSpace());
  M.getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setAttributes(
      dropParameter(M.getContext(), F.getAttributes(), F.arg_size(), Index));
  SmallVector<Value *> Args(make_pointer_range(New->args()));
  Argument *Stack = F.getArg(Index);
  Value *Getter = PoisonValue::get(Stack->getType());
  if (!Stack->use_empty())
    Getter = CallInst::Create(
        M.getOrInsertFunction(getIntrinsicName(IntrinsicKind::GetPGCStack),
                              Stack->getType()),
        "", F.getEntryBlock().getFirstInsertionPt());
  Args.insert(Args.begin() + Index, Getter);
  moveBody(F, *New, Args);
}

static CallInst *dropGCStackArgument(CallInst *Call) {
  if (Call->getCallingConv() == CallingConv::Swift)
    Call->setCallingConv(CallingConv::C);
  FunctionType *Ty = Call->getFunctionType();
  AttributeList Attrs = Call->getAttributes();
  std::optional<unsigned> Index = findGCStack(Attrs, Ty->getNumParams());
  if (auto *Callee = Call->getCalledFunction(); Callee && !Index)
    Index = findGCStack(Callee->getAttributes(), Ty->getNumParams());
  if (!Index)
    return Call;
  SmallVector<Value *> Args(Call->args());
  Args.erase(Args.begin() + *Index);
  return replaceCall(
      *Call, dropParameter(Ty, *Index), Args,
      dropParameter(Call->getContext(), Attrs, Call->arg_size(), *Index));
}

/// Julia passes an alloca where the callee expects a generic pointer, without a
/// cast. That is undefined behavior if the stack has its own address space.
static void castArguments(CallInst &Call) {
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee || Call.getCalledFunction() || Callee->isVarArg() ||
      Callee->getReturnType() != Call.getType() ||
      Callee->arg_size() != Call.arg_size() ||
      classifyName(*Callee) != IntrinsicKind::None)
    return;
  for (auto [Arg, Param] : zip(Call.args(), Callee->args()))
    if (Arg->getType() != Param.getType() &&
        !(Arg->getType()->isPointerTy() && Param.getType()->isPointerTy()))
      return;
  IRBuilder<> B(&Call);
  SmallVector<Value *> Args;
  for (auto [Arg, Param] : zip(Call.args(), Callee->args()))
    Args.push_back(B.CreateAddrSpaceCast(Arg, Param.getType()));
  replaceCall(Call, Callee->getFunctionType(), Args, Call.getAttributes());
}

static void moveGlobal(GlobalVariable &Old, unsigned AddrSpace) {
  auto *New = new GlobalVariable(
      *Old.getParent(), Old.getValueType(), Old.isConstant(), Old.getLinkage(),
      Old.hasInitializer() ? Old.getInitializer() : nullptr, "", &Old,
      Old.getThreadLocalMode(), AddrSpace);
  New->copyAttributesFrom(&Old);
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  Old.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(New, Old.getType()));
  Old.eraseFromParent();
}

static void dropSafepoint(SafepointInst &Poll) {
  for (Instruction *Neighbor : {Poll.getPrevNode(), Poll.getNextNode()})
    if (auto *Fence = dyn_cast_if_present<FenceInst>(Neighbor);
        Fence && Fence->getSyncScopeID() == SyncScope::SingleThread)
      Fence->eraseFromParent();
  Poll.eraseFromParent();
}

/// Removes the uses of the task that a device can do without.
static void dropTask(DeviceModule &DM) {
  SmallVector<WeakTrackingVH> MaybeDead;
  for (SafepointInst *Poll : DM.getCalls<SafepointInst>()) {
    MaybeDead.push_back(Poll->getPage());
    dropSafepoint(*Poll);
  }
  for (CancellationPointInst *Point : DM.getCalls<CancellationPointInst>()) {
    Point->replaceAllUsesWith(Constant::getNullValue(Point->getType()));
    Point->eraseFromParent();
  }
  for (AllocInst *Alloc : DM.getCalls<AllocInst>()) {
    MaybeDead.push_back(Alloc->getTask());
    Alloc->replaceUsesOfWith(
        Alloc->getTask(), Constant::getNullValue(Alloc->getTask()->getType()));
  }
  for (GetPGCStackInst *Getter : DM.getCalls<GetPGCStackInst>()) {
    // From here on it goes away with its last use.
    Getter->setDoesNotAccessMemory();
    Getter->setDoesNotThrow();
    Getter->addFnAttr(Attribute::WillReturn);
    MaybeDead.push_back(Getter);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
}

void DeviceRetargetPass::lower(DeviceModule &DM) {
  const DataLayout &DL = DM.M.getDataLayout();
  SmallVector<CallInst *> Calls;
  for (Function &F : DM.M) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (auto *Call = dyn_cast<CallInst>(&I))
        Calls.push_back(dropGCStackArgument(Call));
      else if (auto *Alloca = dyn_cast<AllocaInst>(&I);
               Alloca && Alloca->getAddressSpace() != DL.getAllocaAddrSpace())
        moveAlloca(*Alloca, DL.getAllocaAddrSpace());
    }
  }
  for (Function &F : make_early_inc_range(DM.M)) {
    dropHostAttributes(F, DM.TM);
    if (F.getCallingConv() == CallingConv::Swift)
      F.setCallingConv(CallingConv::C);
    if (std::optional<unsigned> Index =
            findGCStack(F.getAttributes(), F.arg_size()))
      dropGCStackParameter(F, *Index);
  }
  for (CallInst *Call : Calls)
    castArguments(*Call);

  if (unsigned AS = DL.getDefaultGlobalsAddressSpace())
    for (GlobalVariable &GV : make_early_inc_range(DM.M.globals()))
      if (GV.getAddressSpace() == 0 && !GV.getName().starts_with("llvm."))
        moveGlobal(GV, AS);
  dropTask(DM);
}
