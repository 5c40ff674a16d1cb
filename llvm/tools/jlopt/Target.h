//===- Target.h - The target that jlopt compiles for ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_TARGET_H
#define LLVM_TOOLS_JLOPT_TARGET_H

#include "llvm/Target/TargetMachine.h"
#include <memory>
#include <string>

namespace llvm {
class Module;

namespace jlopt {

struct Arguments;

struct TargetChoice {
  /// -mcpu and -mattr, with "native" spelled out. Either may be empty.
  std::string CPU;
  std::string Features;
  /// Null if the module has no triple, or this LLVM lacks its target.
  std::unique_ptr<TargetMachine> TM;
};

/// Applies -mtriple, -mcpu and -mattr to \p M.
TargetChoice prepareForTarget(Module &M, const Arguments &Args);

} // namespace jlopt
} // namespace llvm

#endif // LLVM_TOOLS_JLOPT_TARGET_H
