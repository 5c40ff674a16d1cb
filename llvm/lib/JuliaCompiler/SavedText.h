//===- SavedText.h - What saving does to textual IR -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_JULIACOMPILER_SAVEDTEXT_H
#define LLVM_LIB_JULIACOMPILER_SAVEDTEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace llvm::julia {

/// \p Saved as UTF-8, without what a terminal or Julia's REPL has added to the
/// module. Lines keep their numbers.
Expected<std::string> cleanText(StringRef Saved);

/// Whether \p Text is a function as code_llvm prints it by default. That may
/// parse, but lacks its declarations and attributes.
bool isLoneFunction(StringRef Text);

/// The likely cause and the cure of a syntax error at \p Offset in \p Text.
StringRef explainSyntaxError(StringRef Text, size_t Offset, StringRef Message);

} // namespace llvm::julia

#endif // LLVM_LIB_JULIACOMPILER_SAVEDTEXT_H
