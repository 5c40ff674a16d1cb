//===- MultiVersioning.h - Clone for several CPUs ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_MULTIVERSIONING_H
#define LLVM_TRANSFORMS_JULIA_MULTIVERSIONING_H

#include "llvm/Transforms/Julia/PassOptions.h"
#include <vector>

namespace llvm::julia {

/// One of the CPUs that an image is compiled for. The first target of a list is
/// that of the original functions.
struct CloneTarget {
  enum Flag : unsigned {
    /// Clones every function. A target without this is partial, and clones the
    /// functions that have one of the following.
    Full = 1 << 0,
    Math = 1 << 1,
    Loops = 1 << 2,
    Vectors = 1 << 3,
    CPUQueries = 1 << 4,
    Float16 = 1 << 5,
    BFloat16 = 1 << 6,

    OptSize = 1 << 7,
    MinSize = 1 << 8,
  };

  std::string CPU;
  std::string Features;
  /// The target that a partial one falls back on: 0, or an earlier full one.
  unsigned Base = 0;
  /// A set of Flag. A module holds them in the encoding of its Julia.
  unsigned Flags = 0;

  bool has(Flag F) const { return Flags & F; }
};

/// Copies the functions of an image for several CPUs, and writes the tables
/// from which Julia's loader picks one version of each.
class MultiVersioningPass : public JuliaPass<MultiVersioningPass> {
public:
  using JuliaPass::JuliaPass;
  /// \p Targets serves a module that lacks the flag julia.mv.specs.
  MultiVersioningPass(PassOptions Opts, std::vector<CloneTarget> Targets)
      : JuliaPass(std::move(Opts)), Targets(std::move(Targets)) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  std::vector<CloneTarget> Targets;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_MULTIVERSIONING_H
