//===- Keepers.h - Roots that others keep alive -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds the roots that need no slot while certain others are alive: their
/// keepers.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_KEEPERS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_KEEPERS_H

#include "Lifetimes.h"
#include "RootUses.h"

namespace llvm {
class DominatorTree;

namespace julia {

class Keepers {
public:
  Keepers(const BasePointers &Bases, const RootUses &Uses, const Dialect &D,
          function_ref<DominatorTree &()> GetDomTree);

  unsigned size() const { return Lifetimes.size(); }

  /// \p Id may also be one of the constants.
  Lifetime getLifetime(RootId Id) const {
    if (isRoot(Id))
      return Lifetimes[Id];
    return Id == PermanentRoot ? Lifetime::Permanent : Lifetime::External;
  }

  /// The roots that together keep \p Id alive. Empty if there are none, or if
  /// its lifetime is known. The relation has no cycles.
  ArrayRef<RootId> getKeepers(RootId Id) const { return Lists[Id].Keepers; }

  /// The roots that \p Id is a keeper of.
  ArrayRef<RootId> getDependents(RootId Id) const {
    return Lists[Id].Dependents;
  }

private:
  void repairPhi(RootId Phi, const BasePointers &Bases, DominatorTree &DT,
                 MutableArrayRef<RootId> SeenBy);
  void findDependents();
  void breakCycles();

  struct Relatives {
    SmallVector<RootId, 2> Keepers;
    SmallVector<RootId, 2> Dependents;
  };

  SmallVector<Lifetime, 64> Lifetimes;
  SmallVector<Relatives, 16> Lists;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_KEEPERS_H
