//===- LegalizeAtomics.cpp - Atomics that a back end lacks ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Where a back end refuses or ignores an ordering, the access becomes a
/// relaxed one between fences, and a fence becomes a barrier intrinsic. No
/// ordering and no scope is ever weakened.
///
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Julia/Utils/Atomics.h"
#include "llvm/Transforms/Utils/ExplicitFences.h"

using namespace llvm;
using namespace llvm::julia;

/// Whether no other thread can change or watch the memory at \p Address.
static bool isThreadPrivate(const DeviceModule &DM, const Value *Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects, /*LI=*/nullptr, /*MaxLookup=*/32);
  return all_of(Objects, [&](const Value *V) {
    const auto *Arg = dyn_cast<Argument>(V);
    return isa<AllocaInst>(V) || (Arg && Arg->hasByValAttr()) ||
           is_contained({DM.Target.Spaces.Private, DM.Target.Spaces.Constant},
                        V->getType()->getPointerAddressSpace());
  });
}

static void legalizeFence(DeviceModule &DM, FenceInst &Fence) {
  if (DM.Target.selectsOrdering(Fence))
    return;
  IRBuilder<> B(&Fence);
  DM.Target.createFence(B, getScopeName(Fence));
  Fence.eraseFromParent();
}

void julia::legalizeAtomic(DeviceModule &DM, Instruction &I) {
  auto *Fence = dyn_cast<FenceInst>(&I);
  if (StringRef Scope = getScopeName(I);
      !Scope.empty() && !DM.Target.hasSyncScope(Scope)) {
    // Without signal handlers, a thread needs no fence against itself.
    if (Fence && Fence->getSyncScopeID() == SyncScope::SingleThread)
      return void(Fence->eraseFromParent());
    setScope(I, SyncScope::System);
  }
  if (Fence)
    return legalizeFence(DM, *Fence);

  if (isThreadPrivate(DM, AtomicAccess(I).Address))
    return makePlain(I);
  if (!DM.Target.selectsOrdering(I))
    for (FenceInst *Added : makeFencesExplicit(I))
      legalizeFence(DM, *Added);
}

std::optional<Finding> julia::checkAtomic(const DeviceModule &DM,
                                          const Instruction &I) {
  if (!I.isAtomic() || isa<FenceInst>(I))
    return std::nullopt;
  AtomicAccess Access(I);
  uint64_t Size = DM.M.getDataLayout().getTypeStoreSize(Access.Ty);
  std::string What = "an atomic access of " + std::to_string(Size) + " bytes";
  if (Size > 8)
    return Finding{
        What + " is not supported", "", {}, "use a type of at most 8 bytes"};
  if (Access.Alignment < Size)
    return Finding{What + " is aligned to only " +
                       std::to_string(Access.Alignment.value()),
                   "",
                   {},
                   "align it to its size"};
  return std::nullopt;
}
