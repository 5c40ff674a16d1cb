//===- StackLifetimes.h - Lifetime markers for objects ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_STACKLIFETIMES_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_STACKLIFETIMES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class AllocaInst;
class DominatorTree;
class Instruction;

namespace julia {
struct EscapeInfo;
class InstructionOrder;

/// Where the stack memory of one object is in use.
struct Lifetime {
  struct End {
    Instruction *Before;
    /// The position of the safepoint that the end belongs to, if any.
    std::optional<unsigned> Safepoint;
  };

  /// The allocation. Null if it is unreachable, and gets no markers.
  Instruction *Start = nullptr;
  SmallVector<End, 4> Ends;
};

/// Places the lifetime markers of the objects of one function.
class StackLifetimes {
public:
  StackLifetimes(InstructionOrder &Order,
                 function_ref<DominatorTree &()> GetDomTree)
      : Order(Order), GetDomTree(GetDomTree) {}

  /// The lifetime of \p Alloc, whose uses have not been rewritten yet.
  Lifetime compute(Instruction &Alloc, const EscapeInfo &Info);

  /// Marks \p Size bytes of \p Slot as live during \p Life.
  void mark(AllocaInst &Slot, uint64_t Size, Lifetime &Life);

private:
  Lifetime::End getEndBefore(Instruction &Safepoint);

  InstructionOrder &Order;
  function_ref<DominatorTree &()> GetDomTree;
  /// The newest end before the safepoint at each position, from which the
  /// search for the start of that run of markers goes on.
  DenseMap<unsigned, Instruction *> NewestEnds;
  /// How many more blocks and edges may be visited. Each object adds a few.
  int64_t Budget = 1 << 16;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_STACKLIFETIMES_H
