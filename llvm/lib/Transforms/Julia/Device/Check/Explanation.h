//===- Explanation.h - From refusals to their causes ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// One mistake in Julia leads to many instructions that a device cannot run,
/// most of them deep in Base. The programmer needs the cause, once, at a line
/// that they wrote.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_CHECK_EXPLANATION_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_CHECK_EXPLANATION_H

#include "../DeviceModule.h"

namespace llvm::julia {

struct Refusal {
  /// The function or variable concerned.
  const GlobalValue *Owner;
  /// May be null.
  const Instruction *At;
  Finding What;
  /// Whether other mistakes lead to this, as they do to dynamic dispatch.
  bool IsSymptom = false;
};

/// The findings to report. Those with source lines take a screen at most.
std::vector<Finding> explain(const DeviceModule &DM, ArrayRef<Refusal> Found);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_CHECK_EXPLANATION_H
