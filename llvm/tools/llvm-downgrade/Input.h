//===- Input.h - Reading llvm-downgrade's input -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_LLVM_DOWNGRADE_INPUT_H
#define LLVM_TOOLS_LLVM_DOWNGRADE_INPUT_H

#include "llvm/IRDowngrade/IRDowngrade.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class LLVMContext;

namespace downgrade {

cl::OptionCategory &getToolCategory();

/// Returns the verified module to write for \p Target. A build has one of two
/// definitions, depending on whether it has a dialect to lower first.
Expected<std::unique_ptr<Module>>
readInput(MemoryBufferRef Buffer, LLVMContext &Ctx, DowngradeTarget Target);

} // namespace downgrade
} // namespace llvm

#endif // LLVM_TOOLS_LLVM_DOWNGRADE_INPUT_H
