//===- Messages.h - The text of an exception --------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A device cannot build a string. But the IR shows which constants and numbers
/// Julia would put together for an exception, and a device can print those.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MESSAGES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MESSAGES_H

#include "../Placeholders.h"
#include "HostObjects.h"

namespace llvm {
class DominatorTree;
} // namespace llvm

namespace llvm::julia {

/// The Julia function that \p Call runs, as far as the IR names it.
StringRef getCalleeName(const CallBase &Call, const HostObjects &Objects);

/// Whether \p Call only puts its arguments together into a string.
bool isStringBuilder(const CallBase &Call, const HostObjects &Objects);

/// What \p Throw says, which throws an \p Exception, in values that are
/// available at \p B. With \p KeepParameters, a part that is a parameter of the
/// function stays as a reference, until the function has been inlined.
ExceptionText findText(CallBase &Throw, StringRef Exception, IRBuilderBase &B,
                       const HostObjects &Objects, const DominatorTree &DT,
                       bool KeepParameters);

/// \p Format with a mark in place of each value.
std::string formatWithoutValues(StringRef Format);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_MESSAGES_H
