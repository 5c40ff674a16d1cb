//===- Pipeline.h - Running jlopt's pipeline --------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_PIPELINE_H
#define LLVM_TOOLS_JLOPT_PIPELINE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;

namespace jlopt {

struct Arguments;
struct TargetChoice;

/// Runs the pipeline of \p Args on \p M, verifies the result and writes it to
/// \p OS.
Error runPipeline(Module &M, const Arguments &Args, const TargetChoice &Target,
                  raw_ostream &OS);

} // namespace jlopt
} // namespace llvm

#endif // LLVM_TOOLS_JLOPT_PIPELINE_H
