//===- RootValues.h - Roots as IR values ------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Emits the scalar reference that a root stands for.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_ROOTVALUES_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_ROOTVALUES_H

#include "../Analysis/BasePointers.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class DominatorTree;

namespace julia {

class RootValues {
public:
  /// Creates all shadows.
  RootValues(const BasePointers &Bases, const Dialect &D,
             function_ref<DominatorTree &()> GetDomTree);

  /// The reference \p Id, or null if that is no root. Any code goes before
  /// \p Before.
  Value *emitRoot(RootId Id, Instruction *Before);

  /// The tracked component of \p V at \p Path.
  Value *emitComponent(Value *V, const ComponentPath &Path,
                       Instruction *Before);

private:
  bool maySimplify(const Value *V) const;
  SmallVector<Value *, 2> emitBases(Value *V, unsigned Count,
                                    Instruction *Before);
  void completePhis(PHINode &Phi, ArrayRef<Instruction *> Shadows);
  void completeSelects(const Choice &C, ArrayRef<Instruction *> Shadows);
  void completeExtraction(ExtractElementInst &Extract, Instruction &Shadow);

  const BasePointers &Bases;
  const Dialect &D;
  function_ref<DominatorTree &()> GetDomTree;
  Constant *Null;
  /// For each root, its shadow or null.
  SmallVector<Instruction *, 32> ShadowOf;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_ROOTVALUES_H
