//===- Downgrade.cpp - What the steps of a downgrade share ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::downgrade;

static Triple getOutputTriple(const Module &M, DowngradeTarget Target) {
  Triple Own(M.getTargetTriple());
  if (Target == DowngradeTarget::NVVM ||
      (Target == DowngradeTarget::LLVM3_2 && Own.getArch() == Triple::nvptx64))
    return Triple("nvptx64-nvidia-cuda");
  return Own;
}

Downgrade::Downgrade(Module &M, DowngradeTarget Target)
    : M(M), Target(Target), TT(getOutputTriple(M, Target)) {}

void Downgrade::refuse(const Twine &What) {
  std::string Line;
  raw_string_ostream OS(Line);
  if (const auto *I = dyn_cast_if_present<Instruction>(Place)) {
    if (const DILocation *Loc = I->getDebugLoc(); Loc && Loc->getLine())
      OS << Loc->getFilename() << ':' << Loc->getLine() << ": ";
    OS << "in function '" << I->getFunction()->getName() << "': ";
  } else if (Place && Place->hasName()) {
    OS << (isa<Function>(Place) ? "in function '" : "in global '")
       << Place->getName() << "': ";
  }
  OS << What << " cannot be expressed for ";
  if (isLibNVVM())
    OS << (is32() ? "the libNVVM of LLVM 3.2" : "libNVVM");
  else
    OS << (is32() ? "LLVM 3.2" : "LLVM 7");
  Refusals.insert(Line);
}

void Downgrade::refuse(const Type &Ty, const Twine &Before) {
  std::string Name;
  raw_string_ostream OS(Name);
  Ty.print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  refuse(Before + "the type '" + Name + "'");
}

Error Downgrade::takeRefusals() {
  if (Refusals.empty())
    return Error::success();
  return createStringError(join(Refusals.takeVector(), "\n"));
}

CallInst *Downgrade::callOldIntrinsic(IRBuilderBase &B, const Twine &Name,
                                      Type *Result, ArrayRef<Value *> Args,
                                      Type *Pointee) {
  auto &Entry = *StandIns.try_emplace(Name.str()).first;
  SmallVector<Type *> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  auto *Ty = FunctionType::get(Result, Params, /*isVarArg=*/false);
  if (!Entry.second) {
    Entry.second = Function::Create(Ty, Function::ExternalLinkage, "", M);
    OldIntrinsics[Entry.second] = {Entry.first(),
                                   Pointee ? Pointee : B.getInt8Ty()};
  } else if (Entry.second->getFunctionType() != Ty) {
    refuse("the intrinsic '" + Name + "' with two types");
  }
  return B.CreateCall(Ty, Entry.second, Args);
}

const OldIntrinsic *Downgrade::getOldIntrinsic(const Function &F) const {
  auto It = OldIntrinsics.find(&F);
  return It == OldIntrinsics.end() ? nullptr : &It->second;
}

AllocaInst *downgrade::createSlot(IRBuilderBase &B, Type *Ty) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

bool downgrade::isPackedVector(const Type *Ty) {
  unsigned Bits = Ty->getScalarSizeInBits();
  return Ty->isVectorTy() && Ty->isIntOrIntVectorTy() &&
         (Bits < 8 || !isPowerOf2_32(Bits));
}

bool downgrade::containsPackedVector(const Type *Ty) {
  return isPackedVector(Ty) || any_of(Ty->subtypes(), containsPackedVector);
}
