//===- ThreadAdoption.h - Entry points that C calls -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A function that C calls may find itself on a thread without a task, or on a
/// Julia thread that is in the GC-safe state. It adopts the former, takes the
/// latter into the unsafe state, and restores the state when it returns.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADADOPTION_H
#define LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADADOPTION_H

#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm {
class DominatorTree;

namespace julia {

/// Whether emitAdoption can handle \p Getter, a call of
/// julia.get_pgcstack_or_new. Reports an error if not.
bool checkAdoption(CallInst &Getter, const Dialect &D,
                   const RuntimeFacts &Facts,
                   function_ref<const DominatorTree &()> GetDomTree);

/// Builds the adoption after \p Getter, which from then on need only return
/// null on a foreign thread.
void emitAdoption(CallInst &Getter, const Dialect &D,
                  const RuntimeFacts &Facts);

/// The weights of a branch whose first successor is the usual one.
MDNode *getFastPathWeights(LLVMContext &Ctx);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADADOPTION_H
