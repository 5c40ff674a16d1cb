//===- HeapRemarks.h - Why an object stays on the heap ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The remarks julia-escape. Unlike those of alloc-opt, which have the words of
/// Julia's own pass, they speak of the programmer's lines and functions.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HEAPREMARKS_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HEAPREMARKS_H

#include "../Analysis/Escape.h"

namespace llvm::julia {

/// Why jl-alloc-opt keeps an allocation.
enum class HeapReason : uint8_t {
  /// The default: it is no candidate at all.
  Size,
  Escapes,
  ReturnedOrThrown,
  Volatile,
  IrregularField,
  MixedFields,
  Intrinsic,
};

/// Whether anyone listens to explainHeapObject.
bool wantsHeapRemarks(const OptimizationRemarkEmitter &ORE);

void explainHeapObject(OptimizationRemarkEmitter &ORE, AllocInst &Alloc,
                       HeapReason Reason, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_HEAPREMARKS_H
