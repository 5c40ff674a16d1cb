//===- JuliaMarkers.h - Markers in Julia's pipeline -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Passes that do nothing, so that -print-before=BeforeLICM has one to name.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIAMARKERS_H
#define LLVM_PASSES_JULIAMARKERS_H

#include "llvm/IR/PassManager.h"

namespace llvm::julia {

template <typename DerivedT> struct MarkerPass : PassInfoMixin<DerivedT> {
  template <typename... ArgTs> PreservedAnalyses run(ArgTs &&...) {
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

// An IR dump starts with the class name, which must start with the marker's.
#define JULIA_MARKER(KIND, NAME)                                               \
  struct NAME##MarkerPass : MarkerPass<NAME##MarkerPass> {                     \
    static StringRef name() { return #NAME "MarkerPass"; }                     \
  };
#include "llvm/Passes/JuliaMarkers.def"

} // namespace llvm::julia

#endif // LLVM_PASSES_JULIAMARKERS_H
