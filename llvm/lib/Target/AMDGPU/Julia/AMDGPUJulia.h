//===- AMDGPUJulia.h - The parts of the target for AMDGPU -------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// This folder uses only LLVM's public headers, so that a plugin for an
/// unpatched LLVM can have it too.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TARGET_AMDGPU_JULIA_AMDGPUJULIA_H
#define LLVM_LIB_TARGET_AMDGPU_JULIA_AMDGPUJULIA_H

#include "llvm/Config/llvm-config.h"
#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

namespace llvm::julia {

/// Whether AMDGPU's operations across lanes take values of 16 and of 64 bits.
inline constexpr bool AMDGPUMovesAnyLanes = LLVM_VERSION_MAJOR >= 22;

/// Whether AMDGPU selects every atomic update of less than 32 bits.
inline constexpr bool AMDGPUSelectsNarrowAtomics = LLVM_VERSION_MAJOR >= 22;

/// Whether AMDGPU selects a compared value in place of an equal constant.
inline constexpr bool AMDGPUSelectsComparedValues = LLVM_VERSION_MAJOR >= 22;

/// Defines the control constants of OCML and OCKL that are missing, for code
/// like \p User.
void defineROCmSettings(Module &M, const Function &User,
                        const TargetMachine &TM);

/// Why \p I cannot run, if it calls an intrinsic that only other GPUs have, or
/// has operands that the instruction does not take.
std::optional<Finding> checkAMDGCNIntrinsic(const Instruction &I,
                                            const TargetMachine &TM);

/// Why \p I cannot run, if it makes or uses a pointer to a buffer.
std::optional<Finding> checkBufferPointers(const Instruction &I);

/// Runs the guards that work on IR.
void guardAMDGPU(CodeGenModule &CM);

void addAMDGPUBranchGuard(TargetPassConfig &Config);

} // namespace llvm::julia

#endif // LLVM_LIB_TARGET_AMDGPU_JULIA_AMDGPUJULIA_H
