//===- OutputFile.h - Writing all of a file or nothing ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TOOLS_JLOPT_OUTPUTFILE_H
#define LLVM_TOOLS_JLOPT_OUTPUTFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm::jlopt {

/// Replaces the file \p Path, which may be "-", with \p Content. After a
/// failure or an interrupt, an existing file is as it was and there is no new
/// one. For tools: this installs LLVM's signal handlers.
Error writeFile(StringRef Path, StringRef Content);

} // namespace llvm::jlopt

#endif // LLVM_TOOLS_JLOPT_OUTPUTFILE_H
