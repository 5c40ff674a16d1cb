//===- CloneFunctions.cpp - Make the versions of functions ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Targets form groups: a leader, which has a version of every function, and
/// the partial targets that fall back on it. The loader picks one target. So a
/// reference inside a partial target's code is known statically, and so is one
/// inside a leader's code, unless a member of its group clones the function
/// referred to. Those references, and all in variables and aliases, go through
/// memory that the loader fills.
///
/// Tools match the order of the functions and variables made here.
///
//===----------------------------------------------------------------------===//

#include "ClonePlan.h"
#include "ConstantUses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral TargetCPUAttr = "target-cpu";
static constexpr StringLiteral TargetFeaturesAttr = "target-features";

namespace {
class Cloner {
public:
  Cloner(const ClonePlan &Plan, Module &M, const Dialect &D)
      : Plan(Plan), M(M), DL(M.getDataLayout()), D(D) {}

  VersionMap run();

private:
  const Annotation &getAnnotation(Function *F) const {
    return Plan.Functions.find(F)->second;
  }

  void createSlot(Function &F, Versions &V);
  void declareClones(Function &F, Versions &V);
  void cloneBodies();
  void label(Function &Version, unsigned Target);
  void replaceAlias(GlobalAlias &Alias, Function &F);
  void redirectGlobals();
  void redirectCode(Function &Version, GlobalVariable &Slot, unsigned Leader);
  bool isClonedInGroup(const Versions &V, unsigned Leader) const;

  const ClonePlan &Plan;
  Module &M;
  const DataLayout &DL;
  const Dialect &D;
  VersionMap Originals;
  /// The target of each version of a function that has julia.mv.clones.
  DenseMap<const Function *, unsigned> TargetOf;
};
} // namespace

void julia::makeHidden(GlobalValue &G) {
  G.setLinkage(GlobalValue::ExternalLinkage);
  G.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  G.setVisibility(GlobalValue::HiddenVisibility);
  G.setDSOLocal(true);
}

static LoadInst *createSlotLoad(GlobalVariable &Slot) {
  auto *Load = new LoadInst(Slot.getValueType(), &Slot, "",
                            /*isVolatile=*/false, Align(8));
  setAccessTag(*Load, AccessTag::Constant);
  return Load;
}

/// A function that passes its arguments on to the version of \p F in \p Slot.
static Function *createTrampoline(Function &F, GlobalVariable &Slot,
                                  const Twine &Name) {
  LLVMContext &Ctx = F.getContext();
  Function *Trampoline =
      Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                       F.getAddressSpace(), Name, F.getParent());
  Trampoline->copyAttributesFrom(&F);
  makeHidden(*Trampoline);
  Trampoline->removeFnAttr(mvattr::Reloc);
  Trampoline->removeFnAttr(mvattr::Clones);

  IRBuilder<> B(BasicBlock::Create(Ctx, "top", Trampoline));
  SmallVector<Value *> Args(make_pointer_range(Trampoline->args()));
  CallInst *Call =
      B.CreateCall(F.getFunctionType(), B.Insert(createSlotLoad(Slot)), Args);
  Call->setTailCallKind(F.isVarArg() ? CallInst::TCK_MustTail
                                     : CallInst::TCK_Tail);
  Call->setCallingConv(F.getCallingConv());
  AttributeList Attrs = F.getAttributes().removeFnAttributes(Ctx);
  for (unsigned ArgNo = 0; ArgNo != F.arg_size(); ++ArgNo)
    Attrs = Attrs.removeParamAttribute(Ctx, ArgNo, attr::ReturnRoots);
  Call->setAttributes(Attrs);
  if (Call->getType()->isVoidTy())
    B.CreateRetVoid();
  else
    B.CreateRet(Call);
  return Trampoline;
}

void Cloner::createSlot(Function &F, Versions &V) {
  V.Slot = new GlobalVariable(M, F.getType(), /*isConstant=*/false,
                              GlobalValue::ExternalLinkage, nullptr,
                              F.getName() + ".reloc_slot");
  makeHidden(*V.Slot);
  if (F.isDeclaration())
    return;
  if (!D.has(Feature::AutoInitAdopt))
    return V.Slot->setInitializer(ConstantPointerNull::get(F.getType()));

  // A call that comes before the runtime has started starts it, and that fills
  // the slot.
  Function *Trampoline =
      createTrampoline(F, *V.Slot, F.getName() + ".autoinit_trampoline");
  IRBuilder<> B(&Trampoline->front().front());
  B.CreateCall(getPrototype(RuntimeFunction::AdoptThread, D).Type,
               declare(M, RuntimeFunction::AdoptThread, D));
  V.Slot->setInitializer(Trampoline);
}

void Cloner::declareClones(Function &F, Versions &V) {
  const Annotation &A = getAnnotation(&F);
  V.ByTarget.resize(Plan.Targets.size());
  V.ByTarget[0] = &F;
  for (unsigned Target = 1; Target != Plan.Targets.size(); ++Target) {
    if (!A.isClonedFor(Target))
      continue;
    Function *Clone = Function::Create(F.getFunctionType(), F.getLinkage(),
                                       F.getAddressSpace(),
                                       F.getName() + "." + Twine(Target), &M);
    Clone->setVisibility(F.getVisibility());
    Clone->setCallingConv(F.getCallingConv());
    Clone->setAttributes(F.getAttributes());
    Clone->setDSOLocal(true);
    V.ByTarget[Target] = Clone;
  }
}

static void cloneBody(Function &From, Function &To, ValueToValueMapTy &Map) {
  for (auto [Old, New] : zip_equal(From.args(), To.args())) {
    New.setName(Old.getName());
    Map[&Old] = &New;
  }
  SmallVector<ReturnInst *, 8> Returns;
  CloneFunctionInto(&To, &From, Map, CloneFunctionChangeType::GlobalChanges,
                    Returns);
  // The subprogram of a function that was inlined here now maps to itself, but
  // must be duplicated when that function's own turn comes.
  Map.getMDMap().reset();
}

/// Gives \p F, which still has the attributes of the original, those of \p
/// Target.
static void applySettings(Function &F, const CloneTarget &Target) {
  SmallVector<std::string> Features;
  if (Attribute Own = F.getFnAttribute(TargetFeaturesAttr); Own.isValid())
    Features.push_back(Own.getValueAsString().str());
  for (StringRef Item : split(Target.Features, ',')) {
    // An item without a sign has always turned its feature off.
    bool NeedsSign = !AllowsEmptyFeatureItems && !Item.empty() &&
                     Item.front() != '+' && Item.front() != '-';
    Features.push_back(((NeedsSign ? "-" : "") + Item).str());
  }
  if (!AllowsEmptyFeatureItems)
    erase(Features, "");
  F.addFnAttr(TargetFeaturesAttr, join(Features, ","));
  F.addFnAttr(TargetCPUAttr, Target.CPU);
  if (F.hasOptNone() || F.hasFnAttribute(Attribute::OptimizeForDebugging))
    return;
  if (Target.has(CloneTarget::OptSize))
    F.addFnAttr(Attribute::OptimizeForSize);
  else if (Target.has(CloneTarget::MinSize))
    F.addFnAttr(Attribute::MinSize);
}

void Cloner::label(Function &Version, unsigned Target) {
  Version.addFnAttr(mvattr::Clone, std::to_string(Target));
  TargetOf[&Version] = Target;
}

void Cloner::cloneBodies() {
  // A leader is cloned from the original and a member from its leader, which
  // comes first. A member thus inherits the leader's references.
  for (unsigned Target = 1; Target != Plan.Targets.size(); ++Target) {
    unsigned Source = Plan.isLeader(Target) ? 0 : Plan.Targets[Target].Base;
    ValueToValueMapTy Map;
    for (Versions &V : make_second_range(Originals))
      if (V.ByTarget[Target])
        Map[V.ByTarget[Source]] = V.ByTarget[Target];
    for (auto &[F, V] : Originals)
      if (V.ByTarget[Target] && !F->isDeclaration())
        cloneBody(*V.ByTarget[Source], *V.ByTarget[Target], Map);
  }
  // Only now, so that no member inherits its leader's settings.
  for (Versions &V : make_second_range(Originals)) {
    for (auto [Target, Version] : drop_begin(enumerate(V.ByTarget))) {
      if (!Version)
        continue;
      label(*Version, Target);
      applySettings(*Version, Plan.Targets[Target]);
    }
  }
}

void Cloner::replaceAlias(GlobalAlias &Alias, Function &F) {
  Function *Trampoline = createTrampoline(F, *Originals[&F].Slot, "");
  Trampoline->addFnAttr(mvattr::Alias);
  Trampoline->takeName(&Alias);
  Trampoline->setLinkage(Alias.getLinkage());
  Trampoline->setVisibility(Alias.getVisibility());
  Trampoline->setDSOLocal(Alias.isDSOLocal());
  Trampoline->setDLLStorageClass(Alias.getDLLStorageClass());
  Alias.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      Trampoline, Alias.getType()));
  Alias.eraseFromParent();
}

void Cloner::redirectGlobals() {
  IntegerType *Word = DL.getIntPtrType(M.getContext());
  SetVector<GlobalVariable *> Holders;
  SmallVector<std::pair<GlobalAlias *, Function *>> Aliases;
  ValueToValueMapTy Nulls;
  for (auto &[F, V] : Originals) {
    if (!getAnnotation(F).Clones)
      continue;
    for (const HeldUse &U : ConstantUses(*F, DL)) {
      User *Holder = U.Operand->getUser();
      if (auto *Alias = dyn_cast<GlobalAlias>(Holder)) {
        Aliases.emplace_back(Alias, F);
      } else if (auto *Var = dyn_cast<GlobalVariable>(Holder)) {
        // Adding zero folds away.
        V.Relocations.push_back(
            ConstantExpr::getAdd(ConstantExpr::getPtrToInt(Var, Word),
                                 ConstantInt::get(Word, U.Offset)));
        Holders.insert(Var);
        Nulls[F] = ConstantPointerNull::get(F->getType());
      }
    }
  }
  // An initializer is rebuilt once, however many functions it holds.
  for (GlobalVariable *Var : Holders)
    Var->setInitializer(MapValue(Var->getInitializer(), Nulls));
  Nulls.clear();
  for (auto [Alias, F] : Aliases)
    replaceAlias(*Alias, *F);
}

/// Makes the code of \p Leader load \p Slot where it refers to \p Version.
void Cloner::redirectCode(Function &Version, GlobalVariable &Slot,
                          unsigned Leader) {
  ConstantUses Users(Version, DL);
  auto Load = [&] { return createSlotLoad(Slot); };
  // A phi must have one value for all edges from a block.
  DenseMap<std::pair<PHINode *, BasicBlock *>, Value *> EdgeValues;
  for (const HeldUse &U : Users) {
    auto *I = dyn_cast<Instruction>(U.Operand->getUser());
    auto *C = dyn_cast<Constant>(U.Operand->get());
    if (!I || !C)
      continue;
    auto Owner = TargetOf.find(I->getFunction());
    if (Owner == TargetOf.end() || Owner->second != Leader)
      continue;
    auto *Phi = dyn_cast<PHINode>(I);
    if (!Phi) {
      U.Operand->set(Users.expand(*C, *I, Load));
      continue;
    }
    BasicBlock *From = Phi->getIncomingBlock(*U.Operand);
    Value *&Incoming = EdgeValues[{Phi, From}];
    if (!Incoming)
      Incoming = Users.expand(*C, *From->getTerminator(), Load);
    U.Operand->set(Incoming);
  }
}

bool Cloner::isClonedInGroup(const Versions &V, unsigned Leader) const {
  for (auto [Target, Version] : enumerate(V.ByTarget))
    if (Version && !Plan.isLeader(Target) &&
        Plan.Targets[Target].Base == Leader)
      return true;
  return false;
}

VersionMap Cloner::run() {
  for (const InputTable *Table : {&Plan.FunctionTable, &Plan.VariableTable}) {
    if (!Table->Var)
      continue;
    Table->Var->removeDeadConstantUsers();
    Table->Var->eraseFromParent();
  }
  for (const auto &[F, A] : Plan.Functions)
    if (!F->isDeclaration() || A.Clones)
      Originals.insert({F, Versions()});

  for (auto &[F, V] : Originals)
    if (getAnnotation(F).Reloc)
      createSlot(*F, V);
  for (auto &[F, V] : Originals)
    declareClones(*F, V);
  cloneBodies();
  redirectGlobals();
  for (auto &[F, V] : Originals)
    if (getAnnotation(F).Clones)
      label(*F, 0);
  // A function without a slot has no use that would need one.
  for (unsigned Leader = 0; Leader != Plan.Targets.size(); ++Leader)
    if (Plan.isLeader(Leader))
      for (Versions &V : make_second_range(Originals))
        if (V.Slot && isClonedInGroup(V, Leader))
          redirectCode(*V.ByTarget[Leader], *V.Slot, Leader);
  for (Function *F : make_first_range(Originals))
    applySettings(*F, Plan.Targets[0]);
  return std::move(Originals);
}

VersionMap julia::cloneFunctions(const ClonePlan &Plan, Module &M,
                                 const Dialect &D) {
  return Cloner(Plan, M, D).run();
}
