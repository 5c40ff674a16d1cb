//===- UndefinedRoots.h - Keep garbage out of a frame -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_UNDEFINEDROOTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_UNDEFINEDROOTS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Instruction;
class ShuffleVectorInst;
class Use;

namespace julia {

/// Makes null of the undefined pointers that may reach a frame. The function
/// never reads such a pointer, but the collector follows whatever is in a slot.
class UndefinedRoots {
public:
  /// Does that for all that the value of \p Stored may be copied from.
  void replaceWithNull(Use &Stored);

private:
  void follow(Use &U, unsigned Lane);
  void followAllLanes(Use &U);
  void visit(Instruction &I, unsigned Lane);
  void visitShuffle(ShuffleVectorInst &Shuffle, unsigned Lane);

  /// An instruction and a lane of its result, which is 0 if that is no vector.
  using Item = std::pair<Instruction *, unsigned>;
  SmallVector<Item, 8> Worklist;
  SmallDenseSet<Item, 8> Seen;
  /// The shuffles whose users see no undefined lane any more.
  SmallDenseSet<ShuffleVectorInst *, 1> Filled;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_UNDEFINEDROOTS_H
