//===- Cleanup.h - Remove what served implicit roots ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Once roots are explicit, nothing keeps an object alive for a load that is
/// moved or for an intrinsic that hides a pointer. The cleanup withdraws the
/// promises that allowed such moves and replaces the intrinsics.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_CLEANUP_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_CLEANUP_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

namespace llvm::julia {

/// Lowers the calls that need Julia's runtime.
class RuntimeCallLowering {
public:
  virtual ~RuntimeCallLowering() = default;

  /// Emits, before \p Call, the value that replaces it. \p Call allocates, or
  /// is julia.typeof or julia.blackbox. Returns null after an error.
  virtual Value *lowerIntrinsic(CallInst &Call, IntrinsicKind Kind) = 0;

  /// Surrounds \p Call, which has a gc-transition bundle, with the changes of
  /// the GC state.
  virtual void emitTransition(CallInst &Call) = 0;
};

/// Rewrites all of \p F but its write barriers, and keeps the CFG. Without
/// \p Runtime, \p F must have no call that would need it. Returns whether
/// anything changed.
bool cleanUp(Function &F, const Dialect &D, RuntimeCallLowering *Runtime);

/// The operand bundles of \p Call that are not Julia's.
SmallVector<OperandBundleDef, 1> getForeignBundles(const CallBase &Call);

/// The bytes that a zeroing bundle names.
struct ZeroedRange {
  Value *Offset;
  Value *Size;
};

/// The range in the bundle \p Tag of \p Call. Nothing if there is no such
/// bundle or the range is empty, or after reporting a malformed bundle.
std::optional<ZeroedRange> getZeroedRange(const CallInst &Call, StringRef Tag);

/// Casts \p Object to address space 11.
Value *emitDerivedPointer(IRBuilderBase &B, Value *Object);

/// Zeroes \p Size bytes at \p Pointer, which is aligned like a pointer.
void emitZeroFill(IRBuilderBase &B, Value *Pointer, Value *Size);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_CLEANUP_H
