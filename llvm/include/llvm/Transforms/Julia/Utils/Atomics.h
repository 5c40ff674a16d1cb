//===- Atomics.h - Expansions of atomic accesses ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What several targets do to atomic accesses. None of it is about Julia.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_UTILS_ATOMICS_H
#define LLVM_TRANSFORMS_JULIA_UTILS_ATOMICS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

namespace llvm::julia {

/// What the four kinds of atomic access have in common.
struct AtomicAccess {
  explicit AtomicAccess(const Instruction &I);

  Value *Address;
  Type *Ty;
  Align Alignment;
  AtomicOrdering Ordering;
};

/// The atomic loads, stores, atomicrmw and cmpxchg of \p M.
SmallVector<Instruction *> getAtomicAccesses(Module &M);

/// Replaces the atomic access \p I with one that is not atomic.
void makePlain(Instruction &I);

/// Has a copy of \p I run in its place when the unlikely \p Condition holds.
/// Returns the copy.
Instruction &copyForCase(Instruction &I, Value *Condition);

/// Whether the atomic access \p I is to less than 32 bits.
bool isPartOfWord(const Instruction &I);

/// Replaces the atomic access \p I with an atomic load of the integer of 32 or
/// 64 bits that holds the value and, if \p I writes, a loop of cmpxchg on it.
void expandOnWord(Instruction &I);

/// Makes each atomic access of \p M plain where its generic pointer, one in
/// address space 0, turns out to be to the stack. The intrinsic \p IsStack
/// tells that. Loads and stores are left alone unless \p LoadsAndStores.
void makePlainOnStack(Module &M, Intrinsic::ID IsStack, bool LoadsAndStores);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_UTILS_ATOMICS_H
