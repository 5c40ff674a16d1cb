//===- StatedVersion.h - Several sources of a version -----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_STATEDVERSION_H
#define LLVM_TRANSFORMS_JULIA_STATEDVERSION_H

#include "llvm/Transforms/Julia/Version.h"

namespace llvm::julia {

/// Takes \p Text, which comes from \p Source, as the version if none is known
/// yet, or else as the patch number of a version that agrees with it.
Error refineVersion(std::optional<Version> &Known, StringRef Text,
                    StringRef Source);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_STATEDVERSION_H
