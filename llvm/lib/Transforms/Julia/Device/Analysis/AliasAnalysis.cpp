//===- AliasAnalysis.cpp - Alias analysis by address space ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A GPU's alias analysis may take any two address spaces but the generic
/// one for disjoint, Julia's 10 and 11 included, and so moves a load across a
/// store to the same object. This one, which replaces the target's while the
/// module is lowered, speaks only of the spaces that are separate memories.
///
//===----------------------------------------------------------------------===//

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Transforms/Julia/Device.h"
#include "llvm/Transforms/Julia/DeviceTarget.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class DeviceAAResult : public AAResultBase {
public:
  explicit DeviceAAResult(DeviceAddrSpaces Spaces) : Spaces(Spaces) {}

  bool invalidate(Function &, const PreservedAnalyses &,
                  FunctionAnalysisManager::Invalidator &) {
    return false;
  }

  AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                    AAQueryInfo &, const Instruction *) {
    unsigned SpaceA = A.Ptr->getType()->getPointerAddressSpace();
    unsigned SpaceB = B.Ptr->getType()->getPointerAddressSpace();
    return SpaceA != SpaceB && isSeparate(SpaceA) && isSeparate(SpaceB)
               ? AliasResult::NoAlias
               : AliasResult::MayAlias;
  }

  ModRefInfo getModRefInfoMask(const MemoryLocation &Location, AAQueryInfo &,
                               bool /*IgnoreLocals*/) {
    return Location.Ptr->getType()->getPointerAddressSpace() == Spaces.Constant
               ? ModRefInfo::NoModRef
               : ModRefInfo::ModRef;
  }

private:
  bool isSeparate(unsigned AS) const {
    return AS == Spaces.Global || AS == Spaces.Shared || AS == Spaces.Private;
  }

  DeviceAddrSpaces Spaces;
};

struct DeviceAA : AnalysisInfoMixin<DeviceAA> {
  using Result = DeviceAAResult;

  explicit DeviceAA(DeviceAddrSpaces Spaces) : Spaces(Spaces) {}
  Result run(Function &, FunctionAnalysisManager &) { return Result(Spaces); }

  static AnalysisKey Key;
  DeviceAddrSpaces Spaces;
};
} // namespace

AnalysisKey DeviceAA::Key;

void julia::registerDeviceAliasAnalysis(AAManager &AA,
                                        FunctionAnalysisManager &FAM,
                                        const TargetMachine &TM) {
  std::unique_ptr<DeviceTarget> Target = DeviceTarget::create(TM);
  if (!Target)
    return;
  FAM.registerPass([&] { return DeviceAA(Target->Spaces); });
  AA.registerFunctionAnalysis<DeviceAA>();
}
