//===- PluginPassBuilder.h - A PassBuilder with the plugin ------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Comes before each further source of libLLVMGPU, so that a PassBuilder that
/// it makes knows the Julia passes, as it would in a patched LLVM.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_PREBUILT_PLUGINPASSBUILDER_H
#define JULIA_PASSES_PREBUILT_PLUGINPASSBUILDER_H

#include "llvm/Passes/JuliaCallbacks.h"
#include "llvm/Passes/PassBuilder.h"
// Its functions take LLVM's class.
#include "llvm/Target/TargetMachine.h"

namespace llvm {

struct PluginPassBuilder : PassBuilder {
  template <typename... ArgsT>
  explicit PluginPassBuilder(ArgsT &&...Args)
      : PassBuilder(std::forward<ArgsT>(Args)...) {
    julia::registerCallbacks(*this);
  }
};

} // namespace llvm

// NOLINTNEXTLINE(readability-identifier-naming)
#define PassBuilder PluginPassBuilder

#endif // JULIA_PASSES_PREBUILT_PLUGINPASSBUILDER_H
