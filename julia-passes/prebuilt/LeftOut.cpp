//===- LeftOut.cpp - What the tarball's libLLVM lacks ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// That library has neither Polly nor Z3. These stand in for what still names
/// them.
///
//===----------------------------------------------------------------------===//

#include "llvm/Plugins/PassPlugin.h"

// NOLINTBEGIN(misc-use-internal-linkage,readability-identifier-naming)

/// Debian's opt calls this.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

/// A function that is kept for debuggers calls this.
extern "C" LLVM_LIBRARY_VISIBILITY const char *Z3_model_to_string(void *,
                                                                  void *) {
  return "";
}

// NOLINTEND(misc-use-internal-linkage,readability-identifier-naming)
