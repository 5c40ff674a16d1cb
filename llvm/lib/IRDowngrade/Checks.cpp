//===- Checks.cpp - What no rewrite can help ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace llvm::downgrade;

namespace {
/// Finds the types without a size that the passes could compute with.
class TypeChecker {
public:
  explicit TypeChecker(Downgrade &D) : D(D) {}

  void check(Type *Ty) {
    if (!Seen.insert(Ty).second)
      return;
    if (isa<ScalableVectorType, TargetExtType>(Ty))
      return D.refuse(*Ty);
    for (Type *Part : Ty->subtypes())
      check(Part);
  }

  void check(AttributeList Attrs) {
    for (AttributeSet Set : Attrs)
      for (Attribute A : Set)
        if (A.isTypeAttribute())
          check(A.getValueAsType());
  }

  /// Covers the constants that \p V is made of too.
  void check(const Value &V) {
    check(V.getType());
    if (const auto *GEP = dyn_cast<GEPOperator>(&V))
      check(GEP->getSourceElementType());
    else if (const auto *Slot = dyn_cast<AllocaInst>(&V))
      check(Slot->getAllocatedType());
    else if (const auto *Call = dyn_cast<CallBase>(&V))
      check(Call->getAttributes());
    for (const Value *Op : cast<User>(V).operands())
      if (isa<Constant>(Op) && !isa<GlobalValue>(Op) && Seen.insert(Op).second)
        check(*Op);
  }

private:
  Downgrade &D;
  DenseSet<const void *> Seen;
};
} // namespace

void downgrade::checkInput(Downgrade &D) {
  Triple Own(D.M.getTargetTriple());
  bool ChangesTarget =
      Own.getArch() != Triple::UnknownArch && Own.getArch() != D.TT.getArch();
  if (ChangesTarget && (!Own.isArch64Bit() || !Own.isLittleEndian()))
    D.refuse("the triple '" + Own.str() + "'");
  if (ChangesTarget && !D.M.getModuleInlineAsm().empty())
    D.refuse("inline assembly for " + Own.getArchName());

  TypeChecker Checker(D);
  for (const GlobalValue &GV : D.M.global_values()) {
    const auto *F = dyn_cast<Function>(&GV);
    if (F && F->isIntrinsic())
      continue;
    D.setPlace(&GV);
    Checker.check(GV.getValueType());
    Checker.check(GV);
    if (!F)
      continue;
    Checker.check(F->getAttributes());
    for (const Instruction &I : instructions(F)) {
      D.setPlace(&I);
      Checker.check(I);
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm() && ChangesTarget)
        D.refuse("inline assembly for " + Own.getArchName());
    }
  }
}

static void checkVariable(Downgrade &D, const GlobalVariable &GV) {
  if (isStructorList(GV))
    D.refuse("a list of constructors or destructors");
  if (GV.isThreadLocal())
    D.refuse("'thread_local'");
  unsigned Space = GV.getAddressSpace();
  if (!is_contained({PTXGeneric, PTXGlobal, PTXShared, PTXConstant}, Space))
    D.refuse("a variable in address space " + Twine(Space));
  if (Space == PTXShared && GV.hasInitializer() &&
      !isa<UndefValue>(GV.getInitializer()))
    D.refuse("an initializer of shared memory");
}

static void checkSignature(Downgrade &D, const Function &F) {
  for (Type *Ty : F.getFunctionType()->params())
    if (Ty->isEmptyTy())
      D.refuse(*Ty, "a parameter of ");
  if (F.getCallingConv() == CallingConv::PTX_Kernel &&
      !F.getReturnType()->isVoidTy())
    D.refuse("a kernel that returns a value");
}

static void checkInstruction(Downgrade &D, const Instruction &I) {
  if (isa<InvokeInst, LandingPadInst, ResumeInst, IndirectBrInst>(I))
    D.refuse("the instruction '" + Twine(I.getOpcodeName()) + "'");
  if (isa<LoadInst, StoreInst>(I) && I.isAtomic())
    D.refuse("an atomic load or store of over 8 bytes");

  auto CheckType = [&](Type *Ty) {
    Ty = Ty->getScalarType();
    if (Ty->isFloatingPointTy() && Ty->getScalarSizeInBits() > 64)
      D.refuse(*Ty);
    if (Ty->isPointerTy() && Ty->getPointerAddressSpace() > PTXLocal)
      D.refuse(*Ty);
  };
  CheckType(I.getType());
  for (const Value *Op : I.operands())
    CheckType(Op->getType());
}

/// Whether the reader can pass the integers in \p Ty to and from a function.
/// \p Outer is the type that it is a part of, if any.
static bool canPass(const Downgrade &D, Type *Ty, Type *Outer = nullptr) {
  if (!Ty->isIntegerTy())
    return all_of(Ty->subtypes(),
                  [&](Type *Part) { return canPass(D, Part, Ty); });
  if (!Ty->isIntegerTy(128))
    return is_contained({1U, 8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth());
  if (D.Target == DowngradeTarget::NVVM)
    return !Outer || !Outer->isVectorTy();
  return !Outer && !D.is32();
}

static void checkPassedTypes(Downgrade &D, const Function &F) {
  // The signature does not matter if the function is inlined or unused.
  if (F.isIntrinsic() || (F.isDeclaration() && F.use_empty()) ||
      (F.isDiscardableIfUnused() && !F.hasFnAttribute(Attribute::NoInline) &&
       F.getCallingConv() != CallingConv::PTX_Kernel))
    return;
  D.setPlace(&F);
  for (Type *Ty : F.getFunctionType()->params())
    if (!canPass(D, Ty))
      D.refuse(*Ty, "a parameter of ");
  if (!canPass(D, F.getReturnType()))
    D.refuse(*F.getReturnType(), "a result of ");
}

void downgrade::checkForPTX(Downgrade &D) {
  if (!D.isPTX())
    return;
  for (const Function &F : D.M)
    checkPassedTypes(D, F);
  if (!D.isLibNVVM())
    return;
  for (const GlobalValue &GV : D.M.global_values()) {
    D.setPlace(&GV);
    if (GV.hasExternalWeakLinkage())
      D.refuse("the linkage 'extern_weak'");
    if (const auto *Variable = dyn_cast<GlobalVariable>(&GV))
      checkVariable(D, *Variable);
    if (const auto *F = dyn_cast<Function>(&GV); F && !F->isIntrinsic())
      checkSignature(D, *F);
  }
  for (const Function &F : D.M)
    for (const Instruction &I : instructions(F)) {
      D.setPlace(&I);
      checkInstruction(D, I);
    }
}
