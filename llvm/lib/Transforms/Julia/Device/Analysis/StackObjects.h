//===- StackObjects.h - How long objects must live --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// No collector runs on a device, so an object needs only memory that outlasts
/// its uses. Being passed to a call, stored in another object or merged with
/// one does not keep it off the stack.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_STACKOBJECTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_STACKOBJECTS_H

#include "../DeviceModule.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::julia {

/// Pointers that may point into earlier objects of one allocation, and that are
/// still needed when it runs again.
using Predecessors = SmallVector<WeakTrackingVH, 2>;

struct Placement {
  /// The allocations that can use the frame of their function.
  MapVector<AllocInst *, Predecessors> OnStack;
  /// Functions, other than kernels, that give objects to an unknown caller.
  SmallPtrSet<const Function *, 4> Givers;
  /// Allocations whose objects another thread may come to hold as its own.
  SmallVector<const AllocInst *, 0> Shared;
};

Placement placeObjects(const DeviceModule &DM, ArrayRef<AllocInst *> Allocs);

/// Emits the address of a slot for \p Size bytes and a header that none of
/// \p Live points into.
Value *takeFromStack(IRBuilderBase &B, uint64_t Size, const Predecessors &Live);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_STACKOBJECTS_H
