//===- Globals.cpp - Names and properties of globals ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace llvm::downgrade;

static void legalizeName(Downgrade &D, GlobalValue &GV) {
  std::string Name = GV.hasName() ? GV.getName().str() : "__unnamed";
  if (D.isLibNVVM()) {
    for (char &C : Name)
      if (!isAlnum(C) && C != '$')
        C = '_';
    if (isDigit(Name.front()))
      Name.insert(0, "_");
  }
  if (Name == GV.getName())
    return;
  // Other modules and the host know a symbol by its name.
  if (GV.hasName() && !GV.hasLocalLinkage())
    return D.refuse("a symbol whose name is not an identifier of PTX");
  std::string Unique = Name;
  for (unsigned Number = 2; D.M.getNamedValue(Unique); ++Number)
    Unique = Name + "_" + std::to_string(Number);
  GV.setName(Unique);
}

bool downgrade::isStructorList(const GlobalValue &GV) {
  return GV.hasAppendingLinkage() && (GV.getName() == "llvm.global_ctors" ||
                                      GV.getName() == "llvm.global_dtors");
}

/// Drops the third field, which only lets a linker discard an entry.
static void shortenStructors(GlobalVariable *List) {
  if (!List || !isStructorList(*List))
    return;
  auto *ListTy = cast<ArrayType>(List->getValueType());
  auto *Ty = StructType::get(
      List->getContext(), ListTy->getElementType()->subtypes().take_front(2));
  SmallVector<Constant *> Entries;
  for (unsigned N : seq<unsigned>(ListTy->getNumElements())) {
    Constant *Entry = List->getInitializer()->getAggregateElement(N);
    Entries.push_back(ConstantStruct::get(Ty, Entry->getAggregateElement(0U),
                                          Entry->getAggregateElement(1U)));
  }
  Constant *Init =
      ConstantArray::get(ArrayType::get(Ty, Entries.size()), Entries);
  auto *Short =
      new GlobalVariable(*List->getParent(), Init->getType(),
                         /*isConstant=*/false, List->getLinkage(), Init);
  Short->takeName(List);
  List->replaceAllUsesWith(Short);
  List->eraseFromParent();
}

/// Without externally_initialized, a variable keeps the optimizer from using
/// its initializer by being writable from outside.
static void lowerExternallyInitialized(Module &M) {
  SmallVector<GlobalValue *> Hidden;
  for (GlobalVariable &GV : M.globals()) {
    if (!GV.isExternallyInitialized())
      continue;
    GV.setExternallyInitialized(false);
    GV.setConstant(false);
    if (GV.hasLocalLinkage())
      Hidden.push_back(&GV);
  }
  if (!Hidden.empty())
    appendToUsed(M, Hidden);
}

void downgrade::legalizeGlobals(Downgrade &D) {
  if (D.is32()) {
    shortenStructors(D.M.getNamedGlobal("llvm.global_ctors"));
    shortenStructors(D.M.getNamedGlobal("llvm.global_dtors"));
    lowerExternallyInitialized(D.M);
  }
  // libNVVM objects to these, and clang declares threadIdx and its kin so.
  for (GlobalVariable &GV : make_early_inc_range(D.M.globals()))
    if (D.isLibNVVM() && GV.hasExternalWeakLinkage() && !GV.isConstantUsed()) {
      GV.removeDeadConstantUsers();
      GV.eraseFromParent();
    }
  for (GlobalValue &GV : D.M.global_values()) {
    auto *F = dyn_cast<Function>(&GV);
    if (GV.getName().starts_with("llvm.") || (F && D.getOldIntrinsic(*F)))
      continue;
    D.setPlace(&GV);
    legalizeName(D, GV);
    if (auto *Variable = dyn_cast<GlobalVariable>(&GV);
        Variable && Variable->hasInitializer() &&
        !Variable->getInitializer()->isNullValue() &&
        !isa<UndefValue>(Variable->getInitializer()) &&
        containsPackedVector(GV.getValueType()))
      D.refuse(*GV.getValueType(), "an initializer of ");
    auto *Object = dyn_cast<GlobalObject>(&GV);
    if (!Object)
      continue;
    // The linkage of its members is what merges a group without comdats.
    if (D.is32() || D.isLibNVVM())
      Object->setComdat(nullptr);
    // PTX has no sections, and does not align code.
    if (D.isLibNVVM() && Object->getSection() != "llvm.metadata")
      Object->setSection("");
    if (D.isLibNVVM() && F)
      F->setAlignment(MaybeAlign());
  }
}
