//===- InstructionOrder.h - Positions that survive edits --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM numbers a block anew after each insertion, which is quadratic for a
/// pass that alternates between asking and inserting. These numbers stay.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_INSTRUCTIONORDER_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_INSTRUCTIONORDER_H

#include "llvm/ADT/DenseMap.h"
#include <map>

namespace llvm {
class BasicBlock;
class CallInst;
class Instruction;

namespace julia {
class Dialect;

/// Numbers the instructions of a block when the first of them is asked about,
/// and lists its safepoints. An instruction that is inserted later has no
/// position, unless it replaces one that has. Calls must be erased through this
/// class.
class InstructionOrder {
public:
  explicit InstructionOrder(const Dialect &D) : D(D) {}

  /// Unique in the function. Those of a block are consecutive and ascending.
  unsigned getPosition(Instruction &I);

  /// The first call of \p BB at which the collector may run, or null.
  CallInst *findFirstSafepoint(BasicBlock &BB);
  /// The first such call after \p I in its block, or null.
  CallInst *findSafepointAfter(Instruction &I);

  /// Gives \p New the uses, name and position of \p Old, which it erases.
  void replace(CallInst &Old, CallInst &New);
  /// Erases \p I, which may be a safepoint.
  void erase(Instruction &I);

private:
  /// Numbers \p BB if need be, and returns its first position.
  unsigned number(BasicBlock &BB);
  CallInst *findSafepoint(const BasicBlock &BB, unsigned From) const;

  const Dialect &D;
  unsigned NextPosition = 0;
  DenseMap<const BasicBlock *, unsigned> BlockStarts;
  DenseMap<const Instruction *, unsigned> Positions;
  std::map<unsigned, CallInst *> Safepoints;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_INSTRUCTIONORDER_H
