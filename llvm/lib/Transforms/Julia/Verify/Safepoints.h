//===- Safepoints.h - Where objects may be collected ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds the safepoints of a lowered function, and proves objects rooted there.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_VERIFY_SAFEPOINTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_VERIFY_SAFEPOINTS_H

#include "Frames.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm::julia::verify {

/// An object that may be collected before its last use.
struct LostRoot {
  /// Its instruction is a call, for references that a callee put on the stack.
  Ref Object;
  const Instruction *Safepoint;
  const Instruction *Use;
  /// The stack memory that carries the object to that use, if any.
  const Instruction *Memory = nullptr;
};

class Safepoints {
public:
  Safepoints(const Function &F, const Dialect &D, const DominatorTree &DT,
             References &Refs, Frames &Slots);

  /// The first safepoint from \p First to \p Last, which are in one block, at
  /// which \p R cannot be shown to be rooted. Null if there is none.
  const Instruction *findUnrooted(Ref R, const Instruction &First,
                                  const Instruction &Last);

  /// The first safepoint from \p First to \p Last, or null.
  const Instruction *findFirst(const Instruction &First,
                               const Instruction &Last) const;

  /// Whether an earlier question has shown that \p R never needs a root.
  bool isKnownPermanent(Ref R) const { return Permanent.contains(R); }

private:
  std::optional<Guarantee> prove(Ref R, const Instruction &At);
  bool isRootedByCallee(Ref R, const Instruction &At);

  const DominatorTree &DT;
  References &Refs;
  Frames &Slots;
  DenseMap<const BasicBlock *, SmallVector<const Instruction *, 2>> ByBlock;
  DenseSet<Ref> Permanent = {NoRef};
};

/// Finds the objects that are lost while an SSA value refers to them.
void findLostValues(const Function &F, const DominatorTree &DT,
                    References &Refs, Frames &Slots, Safepoints &Points,
                    SmallVectorImpl<LostRoot> &Lost);

/// Finds those that are lost in stack memory that the collector does not scan.
void findLostStackCopies(const Function &F, const DominatorTree &DT,
                         References &Refs, Frames &Slots, Safepoints &Points,
                         SmallVectorImpl<LostRoot> &Lost);

} // namespace llvm::julia::verify

#endif // LLVM_LIB_TRANSFORMS_JULIA_VERIFY_SAFEPOINTS_H
