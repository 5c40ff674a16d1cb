//===- ExplicitFences.h - Orderings as fences -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For consumers that ignore the ordering of an atomic access, or lack a scope.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_UTILS_EXPLICITFENCES_H
#define LLVM_TRANSFORMS_UTILS_EXPLICITFENCES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Instructions.h"

namespace llvm {

/// The ordering of the atomic access \p I. That of a cmpxchg covers both cases.
AtomicOrdering getAccessOrdering(const Instruction &I);

/// The name of the scope of the fence or atomic access \p I.
StringRef getScopeName(const Instruction &I);

/// Gives the fence or atomic access \p I the scope \p Scope.
void setScope(Instruction &I, SyncScope::ID Scope);

/// Makes the atomic access \p I a monotonic one between fences, which it
/// returns.
SmallVector<FenceInst *, 2> makeFencesExplicit(Instruction &I);

} // namespace llvm

#endif // LLVM_TRANSFORMS_UTILS_EXPLICITFENCES_H
