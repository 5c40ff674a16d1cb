//===- Legalize.h - Operations that a back end lacks ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A back end aborts the process on an operation that it cannot select. Each
/// such operation is expanded, handed to the vendor's library, or refused.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_LEGALIZE_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_LEGALIZE_H

#include "../DeviceModule.h"

namespace llvm::julia {

/// Expands the arithmetic operation \p I if it needs that, and erases it.
void legalizeArithmetic(const DeviceModule &DM, Instruction &I);

/// Rewrites the fence or atomic access \p I into what the back end selects.
void legalizeAtomic(DeviceModule &DM, Instruction &I);

/// The function of the vendor's math library that computes \p I, if any.
std::optional<std::string> getLibraryFunction(const DeviceModule &DM,
                                              const Instruction &I);

/// Replaces \p I with calls of getLibraryFunction(I).
void callLibraryFunction(DeviceModule &DM, Instruction &I);

/// Why \p I can be neither selected nor expanded, if that is so.
std::optional<Finding> checkArithmetic(const DeviceModule &DM,
                                       const Instruction &I);
std::optional<Finding> checkAtomic(const DeviceModule &DM,
                                   const Instruction &I);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_LEGALIZE_H
