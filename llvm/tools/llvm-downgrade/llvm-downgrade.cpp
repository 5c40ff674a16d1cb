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
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ReplaceFile.h"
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
  if (Error E = replaceFile(OutputPath, Text)) {
    beginError() << toString(std::move(E)) << '\n';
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
