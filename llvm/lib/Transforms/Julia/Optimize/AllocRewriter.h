//===- AllocRewriter.h - Replace a GC allocation ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The three ways in which jl-alloc-opt replaces an object, and what they
/// share. Each leaves the allocation call in place, without uses.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_ALLOCREWRITER_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_ALLOCREWRITER_H

#include "../Analysis/Escape.h"
#include "InstructionOrder.h"
#include "SlotPromoter.h"
#include "StackLifetimes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace llvm::julia {

/// What the rewrites of one function share.
struct RewriteContext {
  RewriteContext(const Dialect &D, function_ref<DominatorTree &()> GetDomTree)
      : D(D), DL(D.getModule().getDataLayout()), Order(D),
        Lifetimes(Order, GetDomTree), Promoter(GetDomTree) {}

  const Dialect &D;
  const DataLayout &DL;
  InstructionOrder Order;
  StackLifetimes Lifetimes;
  SlotPromoter Promoter;
  /// Allocations that were stored in a replaced object, and so may no longer
  /// escape.
  SmallVector<AllocInst *, 4> Released;
  /// Whether a moved object can be reached through raw pointers.
  bool ExposedStackMemory = false;
};

/// Erases the stores to an object that nothing reads.
void removeObject(AllocInst &Alloc, RewriteContext &Ctx);

/// Gives each of the \p Fields that matters a slot of its own.
void splitObject(AllocInst &Alloc, const EscapeInfo &Info,
                 ArrayRef<ObjectField> Fields, RewriteContext &Ctx);

/// Whether each of LLVM's intrinsics that uses \p Alloc would take stack memory
/// in its place, and leaves no references there unseen.
bool canMoveObject(AllocInst &Alloc, const DataLayout &DL);

/// Replaces an object of \p Size bytes with one alloca.
void moveObject(AllocInst &Alloc, uint64_t Size, const EscapeInfo &Info,
                RewriteContext &Ctx);

/// Replaces the uses of \p TypeOf with the type of \p Alloc.
void foldTypeOf(CallInst &TypeOf, const AllocInst &Alloc);

/// The instructions that a rewrite touches. Unlike the escape analysis, this
/// does not look behind julia.gc_loaded, whose result keeps its meaning.
struct ObjectUsers {
  explicit ObjectUsers(AllocInst &Alloc);

  bool isPointer(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    return I && Pointers.contains(I);
  }

  /// The allocation, then its casts and GEPs, each after its operand.
  SmallSetVector<Instruction *, 8> Pointers;
  /// The other users of those.
  SmallSetVector<Instruction *, 8> Others;
};

/// The base of the three rewrites.
class ObjectRewriter {
protected:
  ObjectRewriter(AllocInst &Alloc, RewriteContext &Ctx)
      : Alloc(Alloc), Ctx(Ctx), Users(Alloc),
        Prologue(Alloc.getFunction()->getEntryBlock().front()) {}

  /// Takes the object out of \p Call if that is a julia.typeof or a write
  /// barrier. Returns whether nothing is left to do for it.
  bool rewriteTypeOfOrBarrier(CallInst &Call);

  /// Whether \p Call is a preserve region's begin with the object as argument.
  bool isPreserveOfObject(CallInst &Call) const;

  /// Replaces the object among the operands of \p Call with \p Root, or else
  /// with null.
  void replaceOperands(CallInst &Call, Value *Root = nullptr);

  /// Like replaceOperands with null, and has finish() erase a preserve region
  /// that holds nothing else.
  void dropFrom(CallInst &Call);

  /// Erases \p Store, and notes an allocation that it stored.
  void eraseStore(StoreInst &Store);

  /// Erases the casts and GEPs, which must have no other users left.
  void finish();

  /// The type of \p Size bytes of stack memory without references.
  Type *getBitsType(uint64_t Size) const;

  /// The alignment of stack objects, if this Julia has one for all sizes.
  MaybeAlign getUniformAlign() const;

  /// A new alloca at the start of the function.
  AllocaInst *createAlloca(Type *Ty, Align Alignment, Value *Count = nullptr);

  /// Whether the program may read the object before it writes it.
  bool needsInitialization() const;

  /// Initializes \p Slot where the object was allocated, as this Julia does.
  void initializeBits(AllocaInst &Slot);

  AllocInst &Alloc;
  RewriteContext &Ctx;
  ObjectUsers Users;
  /// New allocas go before this.
  Instruction &Prologue;

private:
  SmallVector<CallInst *, 2> EmptyPreserves;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_ALLOCREWRITER_H
