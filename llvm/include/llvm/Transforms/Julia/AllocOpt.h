//===- AllocOpt.h - Take objects off the heap -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_ALLOCOPT_H
#define LLVM_TRANSFORMS_JULIA_ALLOCOPT_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Deletes GC allocations that do not escape, splits them into one stack slot
/// per field, or moves them to the stack whole.
class AllocOptPass : public JuliaPass<AllocOptPass> {
public:
  /// Only the last run of a pipeline knows which objects stay on the heap, so
  /// the others leave that remark to it.
  explicit AllocOptPass(PassOptions Opts = {}, bool IsLast = true)
      : JuliaPass(std::move(Opts)), IsLast(IsLast) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);

private:
  bool IsLast;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_ALLOCOPT_H
