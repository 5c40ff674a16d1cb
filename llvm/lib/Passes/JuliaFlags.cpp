//===- JuliaFlags.cpp - Flags for all Julia passes ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::julia;

static Fallbacks FromFlags;

static void readFacts(const std::string &Path) {
  FromFlags.Facts = nullptr;
  FromFlags.FactsFault.clear();
  if (Path.empty())
    return;
  if (Expected<FactsFile> File = FactsFile::read(Path))
    FromFlags.Facts = std::make_shared<FactsFile>(std::move(*File));
  else
    FromFlags.FactsFault = toString(File.takeError());
}

static cl::opt<std::string, /*ExternalStorage=*/true> DefaultVersion(
    "julia-version", cl::location(FromFlags.Julia), cl::value_desc("1.N[.P]"),
    cl::desc("The Julia that wrote a module without the flag julia.version"));

static cl::opt<std::string, /*ExternalStorage=*/true>
    FactsPath("julia-runtime-facts", cl::location(FromFlags.FactsName),
              cl::cb<void, const std::string &>(readFacts),
              cl::value_desc("file"),
              cl::desc("JSON file with the layout of Julia's runtime"));

static cl::opt<std::string, /*ExternalStorage=*/true> HostTriple(
    "julia-host-triple", cl::location(FromFlags.HostTriple),
    cl::value_desc("triple"),
    cl::desc("Where Julia runs, for a module with no triple or a GPU's"));

PassOptions julia::getPassFlags() {
  PassOptions Opts;
  Opts.Fallback = FromFlags;
  return Opts;
}

Expected<PassOptions> julia::parsePassOptions(StringRef PassName,
                                              StringRef Text,
                                              StringRef Accepted) {
  Expected<PassOptions> Opts = PassOptions::parse(PassName, Text, Accepted);
  if (Opts)
    Opts->Fallback = FromFlags;
  return Opts;
}
