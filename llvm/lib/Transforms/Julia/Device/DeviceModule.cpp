//===- DeviceModule.cpp - A module on its way to a GPU --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceModule.h"
#include "../LLVMCompat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

/// LLVM ignores a processor or feature that it does not know, and would compile
/// for some other GPU than the user's.
static Error checkTargetMachine(const TargetMachine *TM) {
  if (!TM || !getDeviceTarget(TM->getTargetTriple()))
    return createStringError(
        "the Julia device passes need the architecture nvptx64, amdgcn or "
        "spirv64; name a target with -mtriple and -mcpu");
  const MCSubtargetInfo &Info = *TM->getMCSubtargetInfo();
  StringRef Triple = TM->getTargetTriple().str();
  StringRef CPU = TM->getTargetCPU();
  if (!CPU.empty() && !Info.isCPUStringValid(CPU))
    return createStringError("unknown processor '" + CPU + "' for " + Triple +
                             "; -mcpu=help lists the known ones");
  if (!getDeviceTarget(TM->getTargetTriple())->HasGenericPointers(*TM))
    return createStringError(
        "Julia code needs generic pointers; name a newer processor with -mcpu");
  for (StringRef Feature : split(TM->getTargetFeatureString(), ','))
    if (!Feature.empty() && !isKnownFeature(Info, Feature))
      return createStringError("unknown feature '" + Feature + "' for " +
                               Triple + "; -mattr=help lists the known ones");
  return Error::success();
}

bool julia::isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature) {
  return any_of(Info.getAllProcessorFeatures(),
                [Name = Feature.ltrim("+-")](const SubtargetFeatureKV &Known) {
                  return Name == Known.Key;
                });
}

static void removeAllCode(Module &M) {
  for (GlobalValue &GV : M.global_values())
    GV.replaceAllUsesWith(PoisonValue::get(GV.getType()));
  M.dropAllReferences();
  for (GlobalValue *GV : to_vector(make_pointer_range(M.global_values())))
    GV->eraseFromParent();
  if (NamedMDNode *Annotations = M.getNamedMetadata("nvvm.annotations"))
    Annotations->eraseFromParent();
}

void julia::abandon(Module &M, ErrorKind Kind, const Twine &Message) {
  reportError(M, Kind, Message);
  removeAllCode(M);
}

void julia::withDeviceModule(Module &M, const DeviceOptions &Opts,
                             const TargetMachine *TM,
                             function_ref<void(DeviceModule &)> Action) {
  if (Error E = checkTargetMachine(TM))
    return abandon(M, ErrorKind::Option, toString(std::move(E)));
  if (Opts.HeapSize > HugeSize)
    return abandon(M, ErrorKind::Option,
                   "a heap of " + Twine(Opts.HeapSize) + " bytes is too large");
  std::optional<Dialect> D = Dialect::get(M, Opts.Common.Julia);
  if (!D)
    return removeAllCode(M);
  DeviceModule DM = {M, Opts, *TM, *getDeviceTarget(TM->getTargetTriple()), *D};
  Action(DM);
}

std::optional<DevicePlan> julia::planDeviceLowering(Module &M,
                                                    const DeviceOptions &Opts,
                                                    const TargetMachine *TM) {
  auto Resolve = [](FloatPolicy &Policy, bool IsNative) {
    if (Policy == FloatPolicy::Auto)
      Policy = IsNative ? FloatPolicy::Keep : FloatPolicy::Demote;
  };
  std::optional<DevicePlan> Plan;
  withDeviceModule(M, Opts, TM, [&](DeviceModule &DM) {
    Plan = {Opts, DM.Target.Passes};
    PassOptions &Common = Plan->Opts.Common;
    Common.Julia =
        DM.D.getStatedVersion().value_or(DM.D.getReleases().getNewest());
    Resolve(Common.FP16, DM.Target.HasHalfArithmetic(DM.TM));
    Resolve(Common.BF16, DM.Target.HasBFloatArithmetic(DM.TM));
  });
  return Plan;
}

SmallVector<CallInst *> julia::getDirectCalls(Function *F) {
  SmallVector<CallInst *> Calls;
  if (F)
    for (Use &U : F->uses())
      if (auto *Call = dyn_cast<CallInst>(U.getUser());
          Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

SmallVector<CallInst *> DeviceModule::getIntrinsicCalls() const {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    if (classifyName(F, D) != IntrinsicKind::None)
      append_range(Calls, getDirectCalls(&F));
  return Calls;
}

GlobalVariable *DeviceModule::createGlobal(Constant *Initializer,
                                           bool IsConstant, Align Alignment,
                                           const Twine &Name) const {
  auto *GV = new GlobalVariable(M, Initializer->getType(), IsConstant,
                                GlobalValue::InternalLinkage, Initializer, Name,
                                nullptr, GlobalValue::NotThreadLocal,
                                Target.GlobalAddrSpace);
  GV->setAlignment(Alignment);
  return GV;
}

void julia::exportSymbol(GlobalValue &GV, GlobalValue::LinkageTypes Linkage) {
  // Local linkage implies dso_local, which a code object's symbol cannot keep.
  bool WasLocal = GV.hasLocalLinkage();
  GV.setLinkage(Linkage);
  if (WasLocal)
    GV.setDSOLocal(false);
}

void julia::removeUnusedGlobals(Module &M) {
  SmallPtrSet<Constant *, 32> Live;
  SmallVector<Constant *> Worklist;
  auto Mark = [&](Value *V) {
    auto *C = dyn_cast_if_present<Constant>(V);
    if (C && !isa<ConstantData>(C) && Live.insert(C).second)
      Worklist.push_back(C);
  };
  for (GlobalValue &GV : M.global_values())
    if (!GV.isDeclaration() && (!GV.isDiscardableIfUnused() || GV.hasComdat()))
      Mark(&GV);
  while (!Worklist.empty()) {
    Constant *C = Worklist.pop_back_val();
    for_each(C->operand_values(), Mark);
    if (auto *F = dyn_cast<Function>(C))
      for (Instruction &I : instructions(*F))
        for_each(I.operand_values(), Mark);
  }

  SmallVector<GlobalValue *> Dead;
  for (GlobalValue &GV : M.global_values())
    if (!Live.contains(&GV))
      Dead.push_back(&GV);
  for (GlobalValue *GV : Dead) {
    if (auto *F = dyn_cast<Function>(GV))
      F->dropAllReferences();
    else
      GV->dropAllReferences();
  }
  for (GlobalValue *GV : Dead) {
    GV->removeDeadConstantUsers();
    GV->eraseFromParent();
  }
}

void julia::moveBody(Function &From, Function &To, ArrayRef<Value *> Args) {
  To.splice(To.begin(), &From);
  for (auto [Old, New] : zip_equal(From.args(), Args)) {
    if (Old.hasName() && !isa<Constant>(New))
      New->takeName(&Old);
    Old.replaceAllUsesWith(New);
  }
  To.copyMetadata(&From, 0);
  To.takeName(&From);
  From.replaceAllUsesWith(&To);
  From.eraseFromParent();
}

void julia::replaceBodyWithTrap(Function &F) {
  GlobalValue::LinkageTypes Linkage = F.getLinkage();
  F.deleteBody();
  F.setLinkage(Linkage);
  F.removeFnAttr(Attribute::Memory);
  F.removeFnAttr(Attribute::WillReturn);
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  B.CreateCall(declareIntrinsic(*F.getParent(), Intrinsic::trap));
  B.CreateUnreachable();
}

void julia::forceInlining(Function &F) {
  F.removeFnAttr(Attribute::NoInline);
  F.removeFnAttr(Attribute::OptimizeNone);
  F.addFnAttr(Attribute::AlwaysInline);
  for (CallInst *Call : getDirectCalls(&F))
    Call->removeFnAttr(Attribute::NoInline);
}

void julia::forgetInferredEffects(Module &M) {
  AttributeMask Inferred;
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoFree, Attribute::NoSync,
        Attribute::WillReturn, Attribute::Speculatable})
    Inferred.addAttribute(Kind);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttrs(Inferred);
    // julia.typeof has become a load.
    for (Argument &Arg : F.args()) {
      Arg.removeAttr(Attribute::ReadNone);
      Arg.removeAttr(Attribute::WriteOnly);
    }
  }
}

CallInst *julia::callHook(IRBuilderBase &B, Function &Hook,
                          ArrayRef<Value *> Args) {
  SmallVector<Value *> Converted;
  for (auto [Arg, Param] : zip_equal(Args, Hook.args()))
    Converted.push_back(Arg->getType()->isPointerTy()
                            ? B.CreatePointerCast(Arg, Param.getType())
                            : Arg);
  CallInst *Call = B.CreateCall(&Hook, Converted);
  Call->setCallingConv(Hook.getCallingConv());
  // A call that can be inlined needs a location in a function that has some.
  if (DISubprogram *SP = Call->getFunction()->getSubprogram();
      SP && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(B.getContext(), 0, 0, SP));
  return Call;
}

// The attributes that hold a placeholder's texts.
static constexpr StringLiteral TextAttr = "julia.text";
static constexpr StringLiteral HintAttr = "julia.hint";

static CallInst *createPlaceholder(IRBuilderBase &B, StringRef Name,
                                   StringRef Text) {
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(M.getOrInsertFunction(Name, B.getVoidTy()));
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

ThrowInst *ThrowInst::create(IRBuilderBase &B, StringRef Exception) {
  CallInst *Call = createPlaceholder(B, Name, Exception);
  Call->setDoesNotReturn();
  Call->addFnAttr(Attribute::Cold);
  return static_cast<ThrowInst *>(Call);
}

StringRef ThrowInst::getException() const {
  return getFnAttr(TextAttr).getValueAsString();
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
