//===- BasePointers.h - What keeps a pointer valid --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Maps each component of a value to the reference that keeps it valid.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BASEPOINTERS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BASEPOINTERS_H

#include "Components.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

/// The number of a root, or one of the two constants below.
using RootId = unsigned;
/// An object that is never collected.
inline constexpr RootId PermanentRoot = ~0u;
/// An object that someone else keeps alive while the function runs.
inline constexpr RootId ExternalRoot = ~0u - 1;
inline bool isRoot(RootId Id) { return Id < ExternalRoot; }

/// A reference that may need a slot in the frame.
struct Root {
  Instruction *Def;
  unsigned Component;
  /// Def merges interior pointers. The reference is the same merge of their
  /// objects, which is not in the IR yet.
  bool IsShadow;
};

/// The value that a pointer was derived from, without looking into aggregates
/// or at how a vector was put together.
struct PointerBase {
  Value *V;
  /// Set if the base is only this element of V.
  std::optional<unsigned> Lane = std::nullopt;

  bool isScalar() const { return Lane || V->getType()->isPointerTy(); }
};

/// An instruction that cannot be lowered, and why.
struct Obstacle {
  const Instruction *At;
  StringRef Reason;
};

/// llvm.masked.load or llvm.masked.gather.
class MaskedLoadInst : public IntrinsicInst {
public:
  Value *getAddress() const { return getArgOperand(0); }
  Value *getMask() const { return getArgOperand(arg_size() - 2); }
  Value *getPassThrough() const { return getArgOperand(arg_size() - 1); }
  void setPassThrough(Value *V) { setArgOperand(arg_size() - 1, V); }

  bool loadsDataPointers() const {
    return isPointerIn(getType()->getScalarType(), AddrSpace::Loaded);
  }

  static bool classof(const Value *V) {
    const auto *Call = dyn_cast<IntrinsicInst>(V);
    return Call && (Call->getIntrinsicID() == Intrinsic::masked_load ||
                    Call->getIntrinsicID() == Intrinsic::masked_gather);
  }
};

/// An instruction whose roots are those of one of two values. A scalar value
/// stands for all lanes.
struct Choice {
  Value *Condition;
  Value *IfTrue;
  Value *IfFalse;

  /// Matches a select, and a masked load of data pointers whose pass-through
  /// lanes may have owners of their own.
  static std::optional<Choice> match(const Instruction &I);
};

class BasePointers {
public:
  BasePointers(const Dialect &D, SmallVectorImpl<Obstacle> &Obstacles)
      : D(D), Obstacles(Obstacles) {}

  /// The root of each component of \p V, which must have some. A single entry
  /// stands for all components. Roots are numbered as they are first asked for.
  ArrayRef<RootId> resolve(Value *V);

  bool isResolved(Value *V) const { return Known.contains(V); }

  /// The queries below are for values that have been resolved.
  ArrayRef<RootId> getRoots(Value *V) const { return lookup(V).Roots; }
  PointerBase getBase(Value *V) const { return lookup(V).Base; }

  /// The root of one component. A scalar \p V stands for all components, and
  /// an ordinary pointer is external.
  RootId getRoot(Value *V, unsigned Component = 0) const;

  ArrayRef<Root> roots() const { return Roots; }
  const Components &getComponents() const { return Types; }

private:
  struct Resolution {
    /// Empty while the value's sources are being resolved.
    ArrayRef<RootId> Roots;
    PointerBase Base;
  };

  Resolution lookup(Value *V) const;
  Value *getInheritedOperand(Instruction &I) const;
  SmallVector<Instruction *, 4> getInsertions(Instruction &Last) const;
  void collectSources(Instruction &I, SmallVectorImpl<Value *> &Sources) const;

  Resolution compute(Instruction &I, unsigned Count);
  Resolution inherit(Instruction &I, Value *Source, unsigned Count);
  Resolution slice(Instruction &I, Value *Source, uint64_t First,
                   unsigned Count);
  Resolution extractElement(ExtractElementInst &Extract);
  Resolution insert(Instruction &Last, unsigned Count);
  Resolution shuffle(ShuffleVectorInst &Shuffle, unsigned Count);
  Resolution define(Instruction &I, unsigned Count, bool IsShadow);
  Resolution refuse(Instruction &I, unsigned Count, StringRef Reason);
  MutableArrayRef<RootId> allocate(unsigned Count, RootId Initial);

  const Dialect &D;
  SmallVectorImpl<Obstacle> &Obstacles;
  Components Types;
  BumpPtrAllocator Storage;
  SmallDenseMap<Value *, Resolution, 16> Known;
  SmallVector<Root, 32> Roots;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_BASEPOINTERS_H
