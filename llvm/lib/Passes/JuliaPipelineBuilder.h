//===- JuliaPipelineBuilder.h - Build Julia's pipeline ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Turns rows of pass names, those of JuliaPipeline.def or others, into nested
/// pass managers.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_PASSES_JULIAPIPELINEBUILDER_H
#define LLVM_LIB_PASSES_JULIAPIPELINEBUILDER_H

#include "llvm/Passes/JuliaPipelines.h"

namespace llvm::julia {

/// The columns are those of JuliaPipeline.def.
struct PipelineRow {
  StringRef Manager;
  StringRef Passes;
};

/// The rows for the one release \p Release.
SmallVector<PipelineRow, 0> selectRows(const PipelineOptions &Opts,
                                       ReleaseSet Release);

/// Adds the passes of \p Rows to \p MPM. \p Release decides what the names in
/// capitals stand for.
void addRows(ModulePassManager &MPM, ArrayRef<PipelineRow> Rows,
             const PipelineOptions &Opts, ReleaseSet Release);

} // namespace llvm::julia

#endif // LLVM_LIB_PASSES_JULIAPIPELINEBUILDER_H
