//===- RuntimeCalls.h - Lower calls that need the runtime -------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The part of the cleanup that depends on Julia's runtime: allocations, type
/// tags and changes of the GC state.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_RUNTIMECALLS_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_RUNTIMECALLS_H

#include "Cleanup.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"

namespace llvm::julia {

class RuntimeCalls final : public RuntimeCallLowering {
public:
  /// \p GCStack may be null.
  RuntimeCalls(Function &F, Value *GCStack, const Dialect &D,
               const RuntimeFacts &Facts)
      : F(F), D(D), Emitter(F, D, Facts), GCStack(GCStack) {}

  /// Checks, before anything is changed, that \p Call can be lowered. Reports
  /// an error if not.
  bool prepare(const CallInst &Call, IntrinsicKind Kind);

  Value *lowerIntrinsic(CallInst &Call, IntrinsicKind Kind) override;
  void emitTransition(CallInst &Call) override;

private:
  Value *getTag(IRBuilderBase &B, Value *Type);
  CallInst *emitAllocation(IRBuilderBase &B, AllocInst &Call, Value *Size,
                           uint64_t KnownBytes);
  Value *lowerObject(IRBuilderBase &B, AllocObjInst &Call);
  Value *lowerMemory(IRBuilderBase &B, AllocMemoryInst &Call);
  Value *getGCStack(CallInst &User);

  Function &F;
  const Dialect &D;
  RuntimeEmitter Emitter;
  WeakTrackingVH GCStack;
  bool HasUsedGCStack = false;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_RUNTIMECALLS_H
