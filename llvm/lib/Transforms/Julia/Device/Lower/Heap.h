//===- Heap.h - Memory that a thread gives back -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each thread keeps a list of the objects that it has on the heap, and frees
/// them when it ends. Their memory comes from gpu_malloc if the module defines
/// that, and else from an arena.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_HEAP_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_HEAP_H

#include "../DeviceModule.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::julia {

class Heap {
public:
  explicit Heap(DeviceModule &DM) : DM(DM) {}

  /// Emits the address of \p Size bytes with a word before them, or a throw.
  Value *allocate(IRBuilderBase &B, Value *Size);

  /// Frees the objects at each end of a thread, and when a library's function
  /// returns. The objects of \p Givers are their callers' to keep.
  void finish(const SmallPtrSetImpl<const Function *> &Givers);

private:
  DeviceModule &DM;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_HEAP_H
