//===- Frames.h - What the GC frames hold -----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds the GC frames of a function, as intrinsics or as stack memory, and
/// tells what the collector would find in them.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_VERIFY_FRAMES_H
#define LLVM_LIB_TRANSFORMS_JULIA_VERIFY_FRAMES_H

#include "References.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class BasicBlock;
class Function;
class StoreInst;

namespace julia::verify {

/// Something that is true from a given instruction on, within its block.
struct Guarantee {
  /// The last instruction at whose start it is true.
  const Instruction *Until;

  void limitTo(Guarantee Other);
};

class Frames {
public:
  Frames(const Function &F, const DominatorTree &DT, References &Refs);

  /// Whether \p V is a call of julia.new_gc_frame, or the alloca made of one.
  bool isFrame(const Value *V) const { return Starts.contains(V); }

  /// Whether, on every path to \p At, a slot of a pushed frame has \p R or
  /// something that stands for it.
  std::optional<Guarantee> holds(Ref R, const Instruction &At);

  /// Whether, just before \p At, \p R is put in a slot that nothing else uses.
  bool mirrors(Ref R, const Instruction &At);

  /// Whether, just before \p At, \p R is put in a slot with a variable index.
  bool mirrorsByIndex(Ref R, const Instruction &At) const;

  /// The stores to slots.
  ArrayRef<const StoreInst *> getStores() const { return Stores; }

  /// Frees what earlier questions left behind to speed up similar ones.
  void forget() { OnEntry.clear(); }

private:
  /// A frame and a word of it. Word 0 tells whether the frame is pushed.
  using Cell = std::pair<const Instruction *, unsigned>;
  struct Write {
    const Instruction *At;
    Ref Content;
  };

  void addFrame(const Instruction &Frame);
  void addSecondReturns(const Function &F);
  std::optional<Guarantee> contains(Cell C, Ref Content, const Instruction &At);
  bool containsOnEntry(Cell C, Ref Content, const BasicBlock &BB);

  const DominatorTree &DT;
  References &Refs;
  SmallPtrSet<const Value *, 2> Starts;
  SmallVector<const StoreInst *> Stores;
  /// The writes to each cell in each block, in order.
  DenseMap<Cell, SmallDenseMap<const BasicBlock *, SmallVector<Write, 1>, 2>>
      Writes;
  /// The slots that each object is ever stored to.
  DenseMap<Ref, SmallVector<Cell, 1>> Homes;
  /// The stores of each object to a slot with a variable index.
  DenseMap<Ref, SmallVector<const Instruction *, 1>> IndexedStores;
  /// The merges that have a home, by selector.
  DenseMap<std::pair<const Value *, unsigned>, SmallVector<Ref, 1>> Merges;
  /// For each object that was asked for, those with a home that stand for it.
  DenseMap<Ref, SmallVector<Ref, 1>> StandIns;
  DenseMap<std::tuple<Cell, Ref, const BasicBlock *>, bool> OnEntry;
};

} // namespace julia::verify
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_VERIFY_FRAMES_H
