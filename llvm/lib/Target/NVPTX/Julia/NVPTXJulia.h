//===- NVPTXJulia.h - The parts of the target for NVPTX ---------*- C++ -*-===//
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

#ifndef LLVM_LIB_TARGET_NVPTX_JULIA_NVPTXJULIA_H
#define LLVM_LIB_TARGET_NVPTX_JULIA_NVPTXJULIA_H

#include "llvm/Config/llvm-config.h"
#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

namespace llvm::julia {

/// Whether NVPTX folds shifts into the selects and extensions that use them.
inline constexpr bool NVPTXFoldsShifts = LLVM_VERSION_MAJOR >= 22;

/// Whether NVPTX needs the IR's pointer to know the address space of an access.
inline constexpr bool NVPTXLosesAddrSpaces = LLVM_VERSION_MAJOR < 22;

/// Whether NVPTX passes vectors of bytes, and of any length, to functions.
inline constexpr bool NVPTXPassesOddVectors = LLVM_VERSION_MAJOR >= 22;

/// Whether NVPTX selects fences, and loads, stores and cmpxchg with orderings.
inline constexpr bool NVPTXHasOrderings = LLVM_VERSION_MAJOR >= 22;

/// Whether NVPTX passes scalars of over 64 bits, other than i128, to functions.
inline constexpr bool NVPTXPassesWideScalars = LLVM_VERSION_MAJOR >= 22;

/// Whether NVPTX has an address space for the shared memory of a cluster.
inline constexpr bool NVPTXHasClusterSpace = LLVM_VERSION_MAJOR >= 22;

/// The least version of PTX, times 10, where no feature names one.
inline constexpr unsigned NVPTXDefaultPTXVersion =
    LLVM_VERSION_MAJOR >= 22 ? 32 : 60;

/// The 90 of sm_90a, or 0 if no processor was chosen.
unsigned getComputeCapability(const TargetMachine &TM);

/// The 78 of PTX 7.8.
unsigned getPTXVersion(const TargetMachine &TM);

/// Answers __nvvm_reflect("__CUDA_ARCH"). Fails on a use of that function that
/// nvvm-reflect would abort on.
Error foldArchitecture(Module &M, const TargetMachine &TM);

/// Why \p I cannot run, if it calls an intrinsic that only other GPUs have, or
/// has operands that the instruction does not take.
std::optional<Finding> checkNVVMIntrinsic(const Instruction &I,
                                          const TargetMachine &TM);

/// Adds the variables and aliases that PTX cannot express to \p Found.
void checkPTXGlobals(const Module &M, const TargetMachine &TM,
                     GlobalRefusals &Found);

/// A faster form of \p I that its fast-math flags allow, or null.
Value *approximateForPTX(Instruction &I);

/// Reduces the debug info of \p M to source lines, in a form that ptxas takes.
void useDebugDirectives(Module &M);

/// The feature for the version of PTX that the parameters in \p M need, unless
/// \p TM has that version or was given another.
StringRef getMissingPTXFeature(const Module &M, const TargetMachine &TM);

/// Refuses parameters and variables that are too large for ptxas.
void checkPTXLimits(CodeGenModule &CM);

/// Whether one instruction does \p RMW with its ordering.
bool hasOrderedForm(const AtomicRMWInst &RMW, const TargetMachine &TM);

/// Puts fences around each atomicrmw that has an ordering, for a back end that
/// gets \p M without the guards. guardPTXAtomics removes them.
void addStandInFences(Module &M, const DeviceTarget &Target);

/// Gives atomic accesses the meaning that they have in the IR.
void guardPTXAtomics(CodeGenModule &CM);

/// Runs all guards.
void guardPTX(CodeGenModule &CM);

} // namespace llvm::julia

#endif // LLVM_LIB_TARGET_NVPTX_JULIA_NVPTXJULIA_H
