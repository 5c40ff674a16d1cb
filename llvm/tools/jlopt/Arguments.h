//===- Arguments.h - jlopt's command line -----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_ARGUMENTS_H
#define LLVM_TOOLS_JLOPT_ARGUMENTS_H

#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace llvm::jlopt {

struct Arguments {
  std::string Input = "-";
  std::string Output = "-";
  /// With Julia's names already translated, and legacy flags as a pipeline.
  std::string Pipeline;
  /// Whether the pipeline began with Julia's name of jl-final-lower-gc.
  bool StartsWithFinalLowerGC = false;

  std::optional<std::string> Triple;
  std::string CPU;
  std::vector<std::string> Features;

  /// Each of these three is empty if its flag was not given.
  std::string JuliaPath;
  std::string JuliaVersion;
  std::string FactsPath;

  /// Where to write remarks as YAML, if anywhere, and those of which passes.
  std::string RemarksPath;
  std::string RemarksFilter;

  bool Text = false;
  bool PrintFacts = false;
  bool PrintPipeline = false;

  /// Ends the process after --help, --version or a flag that is not known.
  static Expected<Arguments> parse(int Count, const char *const *Words);
};

/// The value of the environment variable \p Name, or an empty string.
std::string getVariable(StringRef Name);

/// Sets the option of LLVM called \p Name, which must exist.
void setLLVMOption(StringRef Name, StringRef Value);

} // namespace llvm::jlopt

#endif // LLVM_TOOLS_JLOPT_ARGUMENTS_H
