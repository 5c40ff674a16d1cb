//===- JuliaInstallation.h - Asking a Julia about itself --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_JULIAINSTALLATION_H
#define LLVM_TOOLS_JLOPT_JULIAINSTALLATION_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm::jlopt {

/// A file that goes away with this object, or when the process is interrupted.
class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;
  ~ScratchFile();

  Error create();
  StringRef getPath() const { return Path; }

private:
  SmallString<128> Path;
};

/// The version and the runtime facts of an installed Julia.
class JuliaInstallation {
public:
  /// Runs \p Program, unless its answer is in the cache. \p Program is the
  /// executable, a name on the PATH, or the directory that has bin/julia.
  static Expected<std::unique_ptr<JuliaInstallation>> ask(StringRef Program);

  const julia::FactsFile &getFacts() const { return Facts; }
  /// A file with these facts, which lasts at least as long as this object.
  StringRef getFactsPath() const { return FactsPath; }

private:
  bool readCache(StringRef Entry);
  Error measure(StringRef Executable, StringRef Entry);

  julia::FactsFile Facts;
  std::string FactsPath;
  ScratchFile Answer;
};

} // namespace llvm::jlopt

#endif // LLVM_TOOLS_JLOPT_JULIAINSTALLATION_H
