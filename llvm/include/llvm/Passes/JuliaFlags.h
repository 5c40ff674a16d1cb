//===- JuliaFlags.h - Flags for all Julia passes ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIAFLAGS_H
#define LLVM_PASSES_JULIAFLAGS_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// The options that -julia-version, -julia-runtime-facts and -julia-host-triple
/// give.
PassOptions getPassFlags();

/// Those options, with what PassOptions::parse makes of the arguments.
Expected<PassOptions> parsePassOptions(StringRef PassName, StringRef Text,
                                       StringRef Accepted);

} // namespace llvm::julia

#endif // LLVM_PASSES_JULIAFLAGS_H
