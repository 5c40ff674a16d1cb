//===- Annotations.cpp - Julia's metadata and bundles ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;
using namespace llvm::julia;

bool julia::isJuliaBundle(StringRef Tag) {
  return is_contained({bundle::Roots, bundle::Transition,
                       bundle::PointerOffsets, bundle::ZeroInit,
                       bundle::ZeroInitIndirect},
                      Tag);
}

MDNode *julia::getAccessTag(LLVMContext &Ctx, AccessTag Tag) {
  MDBuilder B(Ctx);
  MDNode *Ty = B.createTBAAScalarTypeNode(TBAARoot, B.createTBAARoot(TBAARoot));
  switch (Tag) {
  case AccessTag::Frame:
    Ty = B.createTBAAScalarTypeNode("jtbaa_gcframe", Ty);
    break;
  case AccessTag::Header:
    Ty = B.createTBAAScalarTypeNode(
        "jtbaa_tag", B.createTBAAScalarTypeNode("jtbaa_data", Ty));
    break;
  case AccessTag::Constant:
    Ty = B.createTBAAScalarTypeNode("jtbaa_const", Ty);
    break;
  }
  return B.createTBAAStructTagNode(Ty, Ty, 0, Tag == AccessTag::Constant);
}

template <typename T> static const T *getOperand(const MDNode &N, unsigned I) {
  return I < N.getNumOperands() ? dyn_cast_if_present<T>(N.getOperand(I).get())
                                : nullptr;
}

static StringRef getString(const MDNode &N, unsigned I) {
  const auto *Text = getOperand<MDString>(N, I);
  return Text ? Text->getString() : "";
}

bool julia::anyTBAAAncestor(const MDNode *Tag,
                            function_ref<bool(StringRef)> Matches) {
  if (!Tag)
    return false;
  SmallPtrSet<const MDNode *, 8> Seen;
  for (const auto *Ty = getOperand<MDNode>(*Tag, 1);
       Ty && Seen.insert(Ty).second; Ty = getOperand<MDNode>(*Ty, 1)) {
    const auto *Name = getOperand<MDString>(*Ty, 0);
    if (!Name)
      return false;
    if (Matches(Name->getString()))
      return true;
  }
  return false;
}

bool julia::hasJuliaTBAA(const Instruction &I) {
  return anyTBAAAncestor(I.getMetadata(LLVMContext::MD_tbaa),
                         [](StringRef Name) { return Name == TBAARoot; });
}

bool julia::isJuliaScope(const MDNode &Scope) {
  const auto *Domain = getOperand<MDNode>(Scope, 1);
  return Domain && getString(*Domain, 0) == "jnoalias";
}

StringRef julia::getJuliaScopeName(const MDNode &Scope) {
  if (!isJuliaScope(Scope))
    return "";
  StringRef Name = getString(Scope, 2);
  return Name.empty() ? getString(Scope, 0) : Name;
}
