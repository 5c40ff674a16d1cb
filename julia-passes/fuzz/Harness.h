//===- Harness.h - Run passes for a fuzzer ----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What both fuzzers share. An error that the passes report is a right answer.
/// A finding is a crash, a hang, a leak, invalid IR or a stale analysis.
///
//===----------------------------------------------------------------------===//

#ifndef JULIA_PASSES_FUZZ_HARNESS_H
#define JULIA_PASSES_FUZZ_HARNESS_H

#include "llvm/IR/Module.h"

namespace llvm::julia::fuzz {

/// Reports a finding.
[[noreturn]] void fail(const Twine &Message);

/// Whether \p M is valid input, for some target.
bool isValid(Module &M);

/// Runs the pipeline \p Passes on the valid module \p M. \p Target is "cpu",
/// "nvptx" or "amdgpu". Runtime facts that \p M lacks are made up.
void runPasses(Module &M, StringRef Target, StringRef Passes);

} // namespace llvm::julia::fuzz

#endif // JULIA_PASSES_FUZZ_HARNESS_H
