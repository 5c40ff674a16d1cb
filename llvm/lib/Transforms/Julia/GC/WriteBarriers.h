//===- WriteBarriers.h - Object headers and write barriers ------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Emits the code that reads the header of an object, and the write barrier
/// that is built on it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_WRITEBARRIERS_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_WRITEBARRIERS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

namespace llvm::julia {

/// The address of the header of \p Object, taken to be of type \p HeaderTy.
Value *emitTagAddress(IRBuilderBase &B, Type *HeaderTy, Value *Object,
                      const Dialect &D);

/// Loads the header of \p Object as an integer.
LoadInst *emitTagLoad(IRBuilderBase &B, Value *Object, const Dialect &D);

/// A write barrier, and those of its children that may be young.
struct BarrierCheck {
  WriteBarrierInst *Barrier;
  /// Not empty.
  SmallVector<Value *, 4> Children;
};

/// Replaces each barrier with a test of the headers and a conditional call of
/// julia.queue_gc_root, which inherits !julia.reset_region. Returns those
/// calls. \p Checks must be in function order; then this takes linear time.
SmallVector<CallInst *> expandWriteBarriers(ArrayRef<BarrierCheck> Checks,
                                            const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_WRITEBARRIERS_H
