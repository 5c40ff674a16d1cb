//===- ReplaceFile.cpp - Write all of a file or none ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Support/ReplaceFile.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/stat.h>

using namespace llvm;

static Error writeAll(raw_fd_ostream &OS, StringRef Content) {
  OS << Content;
  OS.flush();
  std::error_code EC = OS.error();
  OS.clear_error();
  return errorCodeToError(EC);
}

static Error writeInPlace(StringRef Path, StringRef Content) {
  std::error_code EC;
  raw_fd_ostream OS(Path, EC);
  return EC ? errorCodeToError(EC) : writeAll(OS, Content);
}

static Error writeAndRename(StringRef Path, StringRef Content) {
  // By itself, writeToOutput notices a full disk after it has replaced the
  // file.
  return writeToOutput(Path, [&](raw_ostream &OS) {
    return writeAll(static_cast<raw_fd_ostream &>(OS), Content);
  });
}

static Error writeRegularFile(StringRef Path, StringRef Content) {
  // Renaming over a link would replace the link and not its file.
  SmallString<128> Real;
  ErrorOr<sys::fs::perms> Old = sys::fs::getPermissions(Path);
  if (!Old || sys::fs::real_path(Path, Real))
    return writeAndRename(Path, Content);
#ifdef LLVM_ON_UNIX
  // The new file is never open to more users than the old one.
  const mode_t Mask = ::umask(~*Old & sys::fs::all_all);
#endif
  Error E = writeAndRename(Real, Content);
#ifdef LLVM_ON_UNIX
  ::umask(Mask);
#endif
  return E ? std::move(E)
           : errorCodeToError(sys::fs::setPermissions(Real, *Old));
}

Error llvm::replaceFile(StringRef Path, StringRef Content) {
  // Devices and pipes cannot be replaced, nor can what /dev/stdout stands for.
  bool IsStream = Path == "-" || Path == "/dev/stdout" ||
                  Path == "/dev/stderr" || Path.starts_with("/dev/fd/") ||
                  (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path));
  if (Error E = IsStream ? writeInPlace(Path, Content)
                         : writeRegularFile(Path, Content))
    return createStringError("cannot write '" + Path +
                             "': " + toString(std::move(E)));
  return Error::success();
}
