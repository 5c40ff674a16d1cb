//===- AllocationRemarks.h - What allocates in a kernel ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object that survives optimization takes memory that is never freed. The
/// remarks of jl-device-objects name each one, with the lines that lead to it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ALLOCATIONREMARKS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ALLOCATIONREMARKS_H

#include "StackObjects.h"

namespace llvm::julia {

/// Keeps the name of the type, which is lost once its address is folded.
void noteAllocatedType(CallBase &Alloc, StringRef Type);

/// Emits a remark for each allocation in the module.
void explainAllocations(const DeviceModule &DM, const Placement &Places);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_ALLOCATIONREMARKS_H
