//===- BlockGraph.h - The CFG over block numbers ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A copy of a function's CFG for dataflow over arrays. Blocks are numbered in
/// layout order.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BLOCKGRAPH_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BLOCKGRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class BasicBlock;
class Function;

namespace julia {

class BlockGraph {
public:
  static constexpr unsigned Entry = 0;
  static constexpr unsigned NoLoop = ~0u;

  explicit BlockGraph(const Function &F);

  unsigned size() const { return Blocks.size(); }
  const BasicBlock *getBlock(unsigned B) const { return Blocks[B].BB; }
  unsigned getNumber(const BasicBlock *BB) const { return Numbers.at(BB); }

  ArrayRef<unsigned> successors(unsigned B) const { return Blocks[B].Succs; }
  ArrayRef<unsigned> predecessors(unsigned B) const { return Blocks[B].Preds; }

  /// The reachable blocks in reverse post-order, then the others.
  ArrayRef<unsigned> order() const { return Order; }
  ArrayRef<unsigned> reachable() const {
    return order().take_front(NumReachable);
  }
  unsigned getPosition(unsigned B) const { return Blocks[B].Position; }
  bool isReachable(unsigned B) const { return getPosition(B) < NumReachable; }

  /// The loop nest. Unlike LoopInfo, it takes linear space at any depth.
  struct LoopNest {
    /// For each block, the header of the innermost loop that contains it and
    /// that it is not itself the header of, or NoLoop.
    SmallVector<unsigned, 32> Parent;
    SmallVector<bool, 32> IsHeader;
  };

  /// Nothing if the CFG is irreducible.
  std::optional<LoopNest> findLoops() const;

private:
  struct Block {
    const BasicBlock *BB;
    unsigned Position = 0;
    SmallVector<unsigned, 2> Succs = {};
    SmallVector<unsigned, 2> Preds = {};
  };

  void computeOrder();

  SmallVector<Block, 16> Blocks;
  SmallDenseMap<const BasicBlock *, unsigned, 32> Numbers;
  SmallVector<unsigned, 32> Order;
  unsigned NumReachable = 0;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BLOCKGRAPH_H
