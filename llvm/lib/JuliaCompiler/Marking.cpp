//===- Marking.cpp - Telling the passes about a module --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/Marking.h"
#include "llvm/IR/Metadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;

static std::string getFlagName(Fact F) {
  return ("julia.runtime." + getFactName(F)).str();
}

static void addFlag(Module &M, StringRef Name, StringRef Value) {
  M.addModuleFlag(Module::Error, Name, MDString::get(M.getContext(), Value));
}

static void removeFlag(Module &M, StringRef Name) {
  NamedMDNode *List = M.getModuleFlagsMetadata();
  if (!List)
    return;
  SmallVector<MDNode *> Flags(List->operands());
  List->clearOperands();
  for (MDNode *Flag : Flags)
    if (Flag->getNumOperands() < 2 || !Flag->getOperand(1).equalsStr(Name))
      List->addOperand(Flag);
  if (List->getNumOperands() == 0)
    List->eraseFromParent();
}

/// Whether the flag julia.version, which \p M must have, agrees with \p Julia.
static bool isMarkedAs(const Module &M, Version Julia) {
  const auto *Text = dyn_cast<MDString>(M.getModuleFlag(VersionFlag));
  std::optional<Version> Own =
      expectedToOptional(Version::parse(Text ? Text->getString() : ""));
  return Own && Own->Minor == Julia.Minor &&
         (!Own->Patch || !Julia.Patch || Own->Patch == Julia.Patch);
}

Error julia::markModule(Module &M, Version Julia) {
  if (!isMarked(M))
    addFlag(M, VersionFlag, Version{Julia.Minor, std::nullopt}.str());
  else if (!isMarkedAs(M, Julia))
    return createStringError(M.getModuleIdentifier() +
                             ": the module flag julia.version names another "
                             "Julia than " +
                             Julia.str());
  return Error::success();
}

Error julia::markKernel(Function &F) {
  if (F.isDeclaration())
    return createStringError("the kernel '" + F.getName() + "' has no body");
  MDNode *Entry = MDNode::get(F.getContext(), ValueAsMetadata::get(&F));
  NamedMDNode *List = F.getParent()->getOrInsertNamedMetadata(md::Kernels);
  if (!is_contained(List->operands(), Entry))
    List->addOperand(Entry);
  return Error::success();
}

void julia::setFact(Module &M, Fact F, const FactValue &Value) {
  removeFlag(M, getFlagName(F));
  addFlag(M, getFlagName(F), Value.Text);
}

Error julia::setFacts(Module &M, const FactsFile &File) {
  if (Error E = markModule(M, File.Julia))
    return E;
  for (const auto &[F, Value] : File.Facts)
    setFact(M, F, Value);
  return Error::success();
}

void julia::withDefaultFacts(Module &M, const FactsFile &Defaults,
                             function_ref<void()> Action) {
  SmallVector<std::string> Added;
  auto Offer = [&](StringRef Name, StringRef Value) {
    if (!M.getModuleFlag(Name))
      addFlag(M, Added.emplace_back(Name), Value);
  };
  if (isMarked(M)
          ? isMarkedAs(M, Defaults.Julia)
          : detectReleases(M).intersects(ReleaseSet::of(Defaults.Julia))) {
    Offer(VersionFlag, Defaults.Julia.str());
    for (const auto &[F, Value] : Defaults.Facts)
      Offer(getFlagName(F), Value.Text);
  }
  Action();
  for (StringRef Name : Added)
    removeFlag(M, Name);
}
