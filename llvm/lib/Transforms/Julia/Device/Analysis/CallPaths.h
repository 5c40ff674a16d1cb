//===- CallPaths.h - How a kernel reaches an instruction --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_CALLPATHS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_CALLPATHS_H

#include "../DeviceModule.h"
#include "llvm/ADT/MapVector.h"

namespace llvm::julia {

/// A shortest chain of calls from a kernel to each function.
class CallPaths {
public:
  explicit CallPaths(const DeviceModule &DM);

  /// \p I, then the calls that lead to it, innermost first.
  SmallVector<const Instruction *> getPath(const Instruction &I) const;

  /// The Julia frames of all of those.
  std::vector<SourceFrame> getFrames(const Instruction &I) const;

private:
  MapVector<const Function *, const CallBase *> Callers;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_CALLPATHS_H
