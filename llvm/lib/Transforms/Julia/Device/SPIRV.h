//===- SPIRV.h - What the SPIR-V back end can take --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SPIRV_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SPIRV_H

#include "llvm/Transforms/Julia/Diagnostic.h"
#include <optional>

namespace llvm::julia {

struct CodeGenModule;

/// Why SPIR-V cannot express \p I, if that is so.
std::optional<Finding> checkForSPIRV(const Instruction &I);

/// Rewrites what the back end refuses, or would turn into an invalid or a wrong
/// module. No optimizer may run after it.
void prepareForSPIRV(Module &M);

/// Refuses what OpenCL forbids, or the back end gets wrong, in a whole module.
void guardSPIRV(CodeGenModule &CM);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_SPIRV_H
