//===- llvm-downgrade.cpp - Write IR for an older reader ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"
#include <csignal>
#include <cstdlib>

using namespace llvm;
using downgrade::getToolCategory;

cl::OptionCategory &downgrade::getToolCategory() {
  static cl::OptionCategory Category("llvm-downgrade options");
  return Category;
}

static cl::opt<std::string> InputPath(cl::Positional, cl::desc("<input>"),
                                      cl::init("-"),
                                      cl::cat(getToolCategory()));

static cl::opt<std::string> OutputPath("o", cl::desc("The output file"),
                                       cl::value_desc("filename"),
                                       cl::init("-"),
                                       cl::cat(getToolCategory()));

static cl::opt<DowngradeTarget> Destination(
    "to", cl::desc("The reader to write for"), cl::Required,
    cl::values(clEnumValN(DowngradeTarget::NVVM, "nvvm", "NVIDIA's libNVVM"),
               clEnumValN(DowngradeTarget::LLVM7, "7", "LLVM 7"),
               clEnumValN(DowngradeTarget::LLVM3_2, "3.2",
                          "LLVM 3.2, and the first libNVVM")),
    cl::cat(getToolCategory()));

static raw_ostream &beginError() {
  return WithColor::error(errs(), "llvm-downgrade");
}

static std::error_code finish(raw_fd_ostream &OS, StringRef Text) {
  (OS << Text).flush();
  std::error_code EC = OS.error();
  OS.clear_error();
  return EC;
}

static Error writeOutput(StringRef Path, StringRef Text) {
  sys::fs::file_status Old;
  bool Exists = !sys::fs::status(Path, Old);
  // What these stand for may be a file, but is already open.
  bool IsOpen = is_contained({"-", "/dev/stdout", "/dev/stderr"}, Path) ||
                Path.starts_with("/dev/fd/");
  if (IsOpen || (Exists && !sys::fs::is_regular_file(Old))) {
    std::error_code EC;
    raw_fd_ostream OS(Path, EC);
    return errorCodeToError(EC ? EC : finish(OS, Text));
  }

  // A link stays, and its file is replaced.
  SmallString<128> File;
  if (!Exists || sys::fs::real_path(Path, File))
    File = Path;
  // By itself, writeToOutput notices a full disk after it has replaced the
  // file.
  Error E = writeToOutput(File, [&](raw_ostream &OS) {
    return errorCodeToError(finish(static_cast<raw_fd_ostream &>(OS), Text));
  });
  return E || !Exists ? std::move(E)
                      : errorCodeToError(
                            sys::fs::setPermissions(File, Old.permissions()));
}

static bool run() {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer =
      MemoryBuffer::getFileOrSTDIN(InputPath);
  if (!Buffer) {
    beginError() << "cannot read '" << InputPath
                 << "': " << Buffer.getError().message() << '\n';
    return false;
  }
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M =
      downgrade::readInput(**Buffer, Ctx, Destination);
  if (!M) {
    beginError() << toString(M.takeError()) << '\n';
    return false;
  }

  std::string Text;
  raw_string_ostream OS(Text);
  if (Error E = writeDowngradedIR(**M, Destination, OS)) {
    std::string Refusals = toString(std::move(E));
    for (StringRef Line : split(Refusals, '\n'))
      beginError() << (*Buffer)->getBufferIdentifier() << ": " << Line << '\n';
    return false;
  }
  if (Error E = writeOutput(OutputPath, Text)) {
    beginError() << "cannot write '" << OutputPath
                 << "': " << toString(std::move(E)) << '\n';
    return false;
  }
  return true;
}

int main(int argc, char **argv) {
  InitLLVM Init(argc, argv);
#ifdef SIGXFSZ
  // LLVM's handler takes a quota for a crash. Without one, writing just fails.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  cl::HideUnrelatedOptions({&getToolCategory(), &getColorCategory()});
  cl::ParseCommandLineOptions(argc, argv, "LLVM IR for older readers\n");
  // LLVM's readers report some bad input this way.
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    beginError() << Reason << '\n';
    std::exit(EXIT_FAILURE);
  });
  return run() ? EXIT_SUCCESS : EXIT_FAILURE;
}
