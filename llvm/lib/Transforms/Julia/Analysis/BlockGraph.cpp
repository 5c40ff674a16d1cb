//===- BlockGraph.cpp - The CFG over block numbers ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockGraph.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace llvm::julia;

BlockGraph::BlockGraph(const Function &F) {
  for (const BasicBlock &BB : F)
    Blocks.push_back({&BB});
  Numbers.reserve(size());
  for (unsigned B : seq(size()))
    Numbers[getBlock(B)] = B;
  for (unsigned B : seq(size())) {
    for (const BasicBlock *Successor : llvm::successors(getBlock(B))) {
      unsigned S = getNumber(Successor);
      // Repeated edges count once.
      if (!Blocks[S].Preds.empty() && Blocks[S].Preds.back() == B)
        continue;
      Blocks[B].Succs.push_back(S);
      Blocks[S].Preds.push_back(B);
    }
  }
  computeOrder();
}

void BlockGraph::computeOrder() {
  SmallVector<bool, 32> Seen(size());
  Seen[Entry] = true;
  // A block, and how many of its successors have been followed.
  SmallVector<std::pair<unsigned, unsigned>, 32> Path = {{Entry, 0}};
  while (!Path.empty()) {
    auto &[B, Next] = Path.back();
    if (Next == successors(B).size()) {
      Order.push_back(B);
      Path.pop_back();
    } else if (unsigned S = successors(B)[Next++];
               !std::exchange(Seen[S], true)) {
      Path.emplace_back(S, 0);
    }
  }
  std::reverse(Order.begin(), Order.end());
  NumReachable = Order.size();
  for (unsigned B : seq(size()))
    if (!Seen[B])
      Order.push_back(B);
  for (auto [Position, B] : enumerate(Order))
    Blocks[B].Position = Position;
}

// Finds inner loops first, by walking back from their latches, and collapses
// each into its header so that no block is walked twice.
std::optional<BlockGraph::LoopNest> BlockGraph::findLoops() const {
  LoopNest Nest;
  Nest.Parent.assign(size(), NoLoop);
  Nest.IsHeader.assign(size(), false);
  auto CollapsedInto = to_vector<32>(seq(size()));
  auto GetOutermost = [&](unsigned B) {
    while (CollapsedInto[B] != B)
      B = CollapsedInto[B] = CollapsedInto[CollapsedInto[B]];
    return B;
  };

  SmallVector<unsigned, 16> Worklist;
  for (unsigned Header : reverse(reachable())) {
    for (unsigned P : predecessors(Header))
      if (isReachable(P) && getPosition(P) >= getPosition(Header))
        Worklist.push_back(P);
    Nest.IsHeader[Header] = !Worklist.empty();
    while (!Worklist.empty()) {
      unsigned B = GetOutermost(Worklist.pop_back_val());
      if (B == Header || !isReachable(B))
        continue;
      // The walk has left the loop by another entry than its header.
      if (getPosition(B) < getPosition(Header))
        return std::nullopt;
      Nest.Parent[B] = CollapsedInto[B] = Header;
      append_range(Worklist, predecessors(B));
    }
  }
  return Nest;
}
