//===- NVPTXJuliaProcessor.cpp - Which GPU the code is for ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

unsigned julia::getComputeCapability(const TargetMachine &TM) {
  StringRef CPU = TM.getTargetCPU();
  unsigned Number = 0;
  if (!CPU.consume_front("sm_") || CPU.consumeInteger(10, Number))
    return 0;
  return Number;
}

/// The version of PTX that brought the processor.
static unsigned getFirstPTXVersion(const TargetMachine &TM) {
  static constexpr std::pair<unsigned, unsigned> Versions[] = {
      {32, 40}, {35, 32},  {37, 41},  {50, 40},  {52, 41},  {53, 42}, {60, 50},
      {70, 60}, {72, 61},  {75, 63},  {80, 70},  {86, 71},  {87, 74}, {88, 90},
      {89, 78}, {100, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};
  unsigned Version = 32;
  for (auto [SM, PTX] : Versions)
    if (SM <= getComputeCapability(TM))
      Version = PTX;
  StringRef CPU = TM.getTargetCPU();
  return std::max(Version, CPU.ends_with("f")   ? 88U
                           : CPU.ends_with("a") ? 80U
                                                : 0U);
}

/// The newest version among the features, or 0.
static unsigned getChosenPTXVersion(const TargetMachine &TM) {
  const MCSubtargetInfo &Info = *TM.getMCSubtargetInfo();
  unsigned Newest = 0;
  for (const SubtargetFeatureKV &Feature : Info.getAllProcessorFeatures()) {
    unsigned Version = 0;
    if (StringRef Key = Feature.Key; Info.hasFeature(Feature.Value) &&
                                     Key.consume_front("ptx") &&
                                     !Key.getAsInteger(10, Version))
      Newest = std::max(Newest, Version);
  }
  return Newest;
}

unsigned julia::getPTXVersion(const TargetMachine &TM) {
  if (unsigned Chosen = getChosenPTXVersion(TM))
    return Chosen;
  return std::max(getFirstPTXVersion(TM), NVPTXDefaultPTXVersion);
}

static constexpr StringLiteral ReflectNames[] = {
    "__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"};

/// Whether \p U is the callee of a call that passes a constant C string.
static bool isWellFormedQuery(const Use &U) {
  const auto *Query = dyn_cast<CallInst>(U.getUser());
  if (!Query || !Query->isCallee(&U) || !Query->getCalledFunction() ||
      Query->getNumOperands() != 2 || !Query->getType()->isIntegerTy())
    return false;
  const Value *Key = Query->getArgOperand(0);
  // Old versions of libdevice cast the string with an intrinsic.
  if (const auto *Cast = dyn_cast<IntrinsicInst>(Key);
      Cast && Cast->arg_size() == 1)
    Key = Cast->getArgOperand(0);
  const auto *GV = dyn_cast<GlobalVariable>(Key->stripPointerCasts());
  const auto *Text =
      GV && GV->hasInitializer()
          ? dyn_cast<ConstantDataSequential>(GV->getInitializer())
          : nullptr;
  return Text && Text->isCString();
}

/// A function of ReflectNames that would make nvvm-reflect abort, or null.
static const Function *findMisusedReflect(const Module &M) {
  for (StringRef Name : ReflectNames) {
    const Function *F = M.getFunction(Name);
    if (!F)
      continue;
    F->removeDeadConstantUsers();
    if (!F->isDeclaration() || !all_of(F->uses(), isWellFormedQuery))
      return F;
  }
  return nullptr;
}

/// nvvm-reflect answers the other questions, but when it is run by name it does
/// not know this one. The branches have to be folded at every level.
Error julia::foldArchitecture(Module &M, const TargetMachine &TM) {
  if (const Function *F = findMisusedReflect(M))
    return createStringError(F->getName() +
                             " must be a declaration that is only called, "
                             "with a constant string, for an integer");
  SmallSetVector<Function *, 8> Changed;
  for (StringRef Name : ReflectNames) {
    for (CallInst *Query : getDirectCalls(M.getFunction(Name))) {
      StringRef Key;
      if (!Query->getType()->isIntegerTy(32) ||
          !getConstantStringInfo(Query->getArgOperand(0)->stripPointerCasts(),
                                 Key) ||
          Key != "__CUDA_ARCH")
        continue;
      Changed.insert(Query->getFunction());
      Query->replaceAllUsesWith(
          ConstantInt::get(Query->getType(), 10 * getComputeCapability(TM)));
      Query->eraseFromParent();
    }
  }
  for (Function *F : Changed)
    foldConstantBranches(*F);
  return Error::success();
}
