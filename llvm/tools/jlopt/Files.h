//===- Files.h - Reading and writing jlopt's files --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_FILES_H
#define LLVM_TOOLS_JLOPT_FILES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace llvm {
class LLVMContext;
class Module;

namespace jlopt {

/// Reads text or bitcode from \p Path, which may be "-". The module is not
/// verified. \p Producer receives the name of the LLVM that wrote bitcode.
Expected<std::unique_ptr<Module>> readModule(StringRef Path, LLVMContext &Ctx,
                                             std::string &Producer);

/// Verifies a module from readModule, and drops debug info that is invalid.
Error verifyInput(Module &M);

/// Replaces the file \p Path, which may be "-", with \p Content. On failure an
/// existing file is left as it was, and no new one is left behind.
Error writeFile(StringRef Path, StringRef Content);

} // namespace jlopt
} // namespace llvm

#endif // LLVM_TOOLS_JLOPT_FILES_H
