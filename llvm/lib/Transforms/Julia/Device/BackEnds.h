//===- BackEnds.h - The limits of NVPTX and AMDGPU --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A back end aborts the process on IR that it has no code for. These functions
/// find such IR for jl-device-check, or rewrite it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_BACKENDS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_BACKENDS_H

#include "DeviceModule.h"

namespace llvm::julia {

/// Why no GPU, or not that of \p DM, can run \p I: a CPU's intrinsic, an
/// address space that does not exist, and the like.
std::optional<Finding> checkSelectable(const DeviceModule &DM,
                                       const Instruction &I);

/// Why AMDGPU cannot run \p I, if it makes or uses a pointer to a buffer.
std::optional<Finding> checkBufferPointers(const Instruction &I);

/// The variables and functions that neither back end can emit.
GlobalRefusals checkGlobals(const DeviceModule &DM);

/// Why \p I cannot run, if it calls an intrinsic that only other GPUs of the
/// same vendor have, or has operands that the instruction does not take.
std::optional<Finding> checkNVVMIntrinsic(const Instruction &I,
                                          const TargetMachine &TM);
std::optional<Finding> checkAMDGCNIntrinsic(const Instruction &I,
                                            const TargetMachine &TM);

/// The 90 of sm_90a, or 0 if no processor was chosen.
unsigned getComputeCapability(const TargetMachine &TM);

/// The 78 of PTX 7.8.
unsigned getPTXVersion(const TargetMachine &TM);

/// The result of checkGlobals, and what else PTX cannot express.
GlobalRefusals checkPTXGlobals(const DeviceModule &DM);

/// Whether \p Ty has a vector whose elements are narrower than 16 bits, or are
/// not a power of two in number or width.
bool hasOddVector(Type *Ty);

/// Changes the parameters and results that NVPTX cannot pass, in every function
/// and call.
void legalizePTXSignatures(Module &M);

/// Removes the parameters of size zero from every function and call.
void dropEmptyParameters(Module &M);

/// The value of the control constant \p Name of OCML and OCKL.
std::optional<uint64_t> getROCmSetting(StringRef Name, const Function &F,
                                       const TargetMachine &TM);

/// A faster form of \p I that its fast-math flags allow, or null.
Value *approximateForPTX(Instruction &I);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_BACKENDS_H
