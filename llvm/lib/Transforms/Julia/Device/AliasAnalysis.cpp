//===- AliasAnalysis.cpp - Alias analysis by address space ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// NVPTX's alias analysis takes any two address spaces other than the generic
/// one for disjoint, Julia's 10 and 11 included, and so moves a load across a
/// store to the same object. This one, which replaces the target's while the
/// module is lowered, speaks only of the spaces that are separate memories.
///
//===----------------------------------------------------------------------===//

#include "llvm/Analysis/AliasAnalysis.h"
#include "DeviceTarget.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class DeviceAAResult : public AAResultBase {
public:
  explicit DeviceAAResult(const DeviceTarget &Target) : Target(Target) {}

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
    return Location.Ptr->getType()->getPointerAddressSpace() ==
                   Target.ConstantAddrSpace
               ? ModRefInfo::NoModRef
               : ModRefInfo::ModRef;
  }

private:
  bool isSeparate(unsigned AS) const {
    return AS == Target.GlobalAddrSpace || AS == Target.SharedAddrSpace ||
           AS == Target.PrivateAddrSpace;
  }

  const DeviceTarget &Target;
};

struct DeviceAA : AnalysisInfoMixin<DeviceAA> {
  using Result = DeviceAAResult;

  explicit DeviceAA(const DeviceTarget &Target) : Target(Target) {}
  Result run(Function &, FunctionAnalysisManager &) { return Result(Target); }

  static AnalysisKey Key;
  const DeviceTarget &Target;
};
} // namespace

AnalysisKey DeviceAA::Key;

void julia::registerDeviceAliasAnalysis(AAManager &AA,
                                        FunctionAnalysisManager &FAM,
                                        const Triple &T) {
  const DeviceTarget *Target = getDeviceTarget(T);
  if (!Target)
    return;
  FAM.registerPass([&] { return DeviceAA(*Target); });
  AA.registerFunctionAnalysis<DeviceAA>();
}
