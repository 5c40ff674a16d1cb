//===- ReplaceFile.h - Write all of a file or none --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_SUPPORT_REPLACEFILE_H
#define LLVM_SUPPORT_REPLACEFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {

/// Replaces the file \p Path, which may be "-", with \p Content. After a
/// failure or an interrupt, an existing file is as it was and there is no new
/// one. Unlike writeToOutput, this keeps a link and the file's permissions, and
/// writes to a pipe or a device in place.
///
/// For tools: it installs LLVM's signal handlers, and changes the process's
/// umask while it runs.
Error replaceFile(StringRef Path, StringRef Content);

} // namespace llvm

#endif // LLVM_SUPPORT_REPLACEFILE_H
