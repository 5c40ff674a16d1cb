//===- Files.cpp - Reading and writing jlopt's files ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Files.h"
#include "Arguments.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace llvm::jlopt;

Expected<std::unique_ptr<Module>>
jlopt::readModule(StringRef Path, LLVMContext &Ctx, std::string &Producer) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Input =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!Input)
    return createStringError(
        Path + ": Could not open input file: " + Input.getError().message());
  // This fails on text.
  consumeError(getBitcodeProducerString(**Input).moveInto(Producer));

  // The upgrade aborts on a module that does not verify, so it has to wait.
  constexpr StringLiteral NoUpgrade = "disable-auto-upgrade-debug-info";
  setLLVMOption(NoUpgrade, "true");
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR(**Input, Problem, Ctx);
  setLLVMOption(NoUpgrade, "false");
  if (M)
    return std::move(M);
  std::string Message;
  raw_string_ostream OS(Message);
  Problem.print(/*ProgName=*/nullptr, OS, /*ShowColors=*/false);
  return createStringError(StringRef(Message).rtrim());
}

Error jlopt::verifyInput(Module &M) {
  std::string Findings;
  raw_string_ostream OS(Findings);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &OS, &BrokenDebugInfo))
    return createStringError(M.getModuleIdentifier() +
                             ": the input module is broken\n" +
                             StringRef(Findings).rtrim());
  if (BrokenDebugInfo ||
      getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
    UpgradeDebugInfo(M);
  return Error::success();
}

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

static Error replaceFile(StringRef Path, StringRef Content) {
  // Renaming over a link would replace the link and not its file.
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real))
    Real = Path;
  Expected<sys::fs::TempFile> Temp =
      sys::fs::TempFile::create(Real + ".%%%%%%%%.tmp");
  if (!Temp)
    return Temp.takeError();
  raw_fd_ostream OS(Temp->FD, /*shouldClose=*/false);
  if (Error E = writeAll(OS, Content))
    return joinErrors(std::move(E), Temp->discard());
  if (ErrorOr<sys::fs::perms> Old = sys::fs::getPermissions(Real))
    if (std::error_code EC = sys::fs::setPermissions(Temp->FD, *Old))
      return joinErrors(errorCodeToError(EC), Temp->discard());
  return Temp->keep(Real);
}

Error jlopt::writeFile(StringRef Path, StringRef Content) {
  // Devices and pipes cannot be replaced, nor can what /dev/stdout stands for.
  bool IsStream = Path == "-" || Path == "/dev/stdout" ||
                  Path == "/dev/stderr" || Path.starts_with("/dev/fd/") ||
                  (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path));
  if (Error E =
          IsStream ? writeInPlace(Path, Content) : replaceFile(Path, Content))
    return createStringError("cannot write '" + Path +
                             "': " + toString(std::move(E)));
  return Error::success();
}
