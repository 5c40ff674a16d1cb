//===- Identities.h - Host objects as arguments -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A kernel can take a reference to an object on the host, such as a Symbol,
/// for as long as it only asks which object that is.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_IDENTITIES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_IDENTITIES_H

#include "llvm/IR/Instruction.h"

namespace llvm {
class Argument;
} // namespace llvm

namespace llvm::julia {

inline constexpr StringLiteral HostArgumentReason =
    " of the kernel is a tracked pointer to a host object";
inline constexpr StringLiteral HostArgumentHint =
    "pass only isbits values, such as a device array";

/// "argument 2 (name)", counted without the kernel state.
std::string describeArgument(const Argument &Arg);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_IDENTITIES_H
