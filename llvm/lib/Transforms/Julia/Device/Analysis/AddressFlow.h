//===- AddressFlow.h - Follow addresses through a module --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Finds all the values that some addresses may reach: through casts, offsets,
/// merges, aggregates, calls, returns and memory. It tells the fields of an
/// object apart, but neither the order of instructions nor the callers of a
/// function.
///
/// To follow an address through memory, it has to know what all other pointers
/// point to. That is found in the same way, but only if there is a need.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ADDRESSFLOW_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ADDRESSFLOW_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace llvm::julia {

/// Whether the integer \p V is plainly a distance, and not an address.
bool isOffset(const Value *V, unsigned Depth = 0);

class AddressFlow {
public:
  virtual ~AddressFlow() = default;

protected:
  /// A number of bytes that is not known.
  static constexpr int64_t Anywhere = INT64_MIN;

  /// A value, or the memory of an object, may hold an address.
  struct Fact {
    /// Where in the holder.
    int64_t Field;
    /// What makes the memory that it points to, or null for all that is outside
    /// of the module.
    const Value *Object;
    /// Where in that memory.
    int64_t Offset;
    /// Whether it is one of the addresses that are followed.
    bool IsFollowed;
    /// Whether it was stored as a reference. A load of a number that may or may
    /// not be of this field then does not get it.
    bool IsReference;
  };

  explicit AddressFlow(const Module &M) : M(M), DL(M.getDataLayout()) {}

  /// Follows the address \p Arg.
  void addOrigin(const Argument &Arg);
  /// Follows the references in the struct that \p Arg points to.
  void addOriginWithin(const Argument &Arg);
  /// Follows these, and the instructions and constants that \p IsOrigin names.
  void solve(function_ref<bool(const Value *)> IsOrigin);

  /// Follows nothing, but finds what every pointer points to.
  void solveForAll();

  /// Whether \p U is known not to be the address of \p Origin.
  virtual bool isRuledOut(const Use &, const Value * /*Origin*/) {
    return false;
  }

  ArrayRef<Fact> getFacts(const Value *V) const { return get({V, Itself}); }
  ArrayRef<Fact> getContents(const Fact &Pointer) const;
  static bool isOutside(const Fact &F) { return !F.Object; }

  /// A value itself, the memory that it makes, or what a function returns.
  enum Part : uint8_t { Itself, Contents, Result };
  using Holder = std::pair<const Value *, unsigned>;
  const DenseMap<Holder, SmallVector<Fact, 1>> &getAllFacts() const {
    return Facts;
  }

private:
  ArrayRef<Fact> get(Holder H) const;
  void add(Holder H, Fact F);
  void addAll(function_ref<bool(const Value *)> IsWanted, bool AreFollowed);
  void addOtherPointers();
  void propagate();

  void visitUse(const Use &U, Fact F);
  void visitAggregate(const Use &U, Fact F);
  void visitArgument(const CallBase &Call, const Use &U, Fact F);
  void visitResult(const Function &Callee, Fact F);
  void visitAccess(const Instruction &I, const Use &U, const Fact &F);
  void read(const Instruction &Reader, int64_t Offset, Fact Content,
            bool IsOutside = false);
  void write(const Fact &Pointer, Fact F);

  const Module &M;
  const DataLayout &DL;
  bool NeedsMemory = false;
  DenseMap<Holder, SmallVector<Fact, 1>> Facts;
  /// A holder has one fact for each field and object.
  DenseMap<std::tuple<Holder, int64_t, const Value *, unsigned>, unsigned>
      Indices;
  SmallVector<std::pair<Holder, Fact>, 0> Worklist;
  /// The instructions that read each object, with their offsets.
  DenseMap<const Value *,
           SmallVector<std::pair<const Instruction *, int64_t>, 1>>
      Readers;
  SmallVector<const Function *> IndirectCallees;
  SmallVector<const CallBase *> IndirectCalls;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ADDRESSFLOW_H
