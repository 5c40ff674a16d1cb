//===- JuliaDeviceFlags.cpp - Flags and files for the device passes -------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Passes/JuliaDeviceFlags.h"
#include "llvm/Passes/JuliaFlags.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::julia;

static cl::opt<DeviceSelection> DefaultSelection(
    "julia-lower", cl::desc("Which modules GPU targets lower as Julia IR"),
    cl::init(DeviceSelection::Detect),
    cl::values(clEnumValN(DeviceSelection::Detect, "detect",
                          "Those that are marked, or look like Julia's"),
               clEnumValN(DeviceSelection::Marked, "marked",
                          "Those with the module flag julia.version"),
               clEnumValN(DeviceSelection::Off, "off", "None")));

static cl::opt<uint64_t>
    DefaultHeapSize("julia-heap", cl::init(DeviceOptions::DefaultHeapSize),
                    cl::value_desc("bytes"),
                    cl::desc("Size of the arena for Julia objects on a GPU"));

static cl::opt<uint64_t> DefaultKernelState(
    "julia-kernel-state", cl::value_desc("bytes"),
    cl::desc("Size of the state that a Julia kernel takes ahead of its "
             "arguments, even if it does not read it; 16 for CUDA.jl"));

static cl::list<std::string> DefaultKernels(
    "julia-kernel", cl::value_desc("name"), cl::ValueOptional,
    cl::desc("A Julia function to make a GPU kernel; without a name, none"));

static cl::list<std::string> DefaultLibraries(
    "julia-link", cl::value_desc("file"),
    cl::desc("A bitcode library for Julia GPU code, such as libdevice"));

DeviceOptions julia::getDeviceFlags() {
  DeviceOptions Opts;
  Opts.Common = getPassFlags();
  Opts.Selection = DefaultSelection;
  Opts.HeapSize = DefaultHeapSize;
  Opts.KernelState = DefaultKernelState;
  append_range(Opts.Kernels, DefaultKernels);
  for (const std::string &Path : DefaultLibraries)
    Opts.Libraries.push_back({Path});
  return Opts;
}

Expected<DeviceOptions> julia::parseDeviceOptions(StringRef PassName,
                                                  StringRef Text) {
  DeviceOptions Opts = getDeviceFlags();
  // A pass that is asked for by name is meant to run.
  Opts.Selection = DeviceSelection::Detect;
  Error E = Opts.parse(PassName, Text);
  if (!E && is_contained({"jl-device-link", "jl-device-retry"}, PassName))
    E = readLibraries(Opts);
  if (E)
    return std::move(E);
  return Opts;
}

Error julia::readLibraries(DeviceOptions &Opts) {
  for (DeviceLibrary &Library : Opts.Libraries) {
    if (Library.Contents)
      continue;
    ErrorOr<std::unique_ptr<MemoryBuffer>> File =
        MemoryBuffer::getFile(Library.Path);
    if (!File)
      return createStringError(
          "cannot link '" + Library.Path +
          "': Could not open input file: " + File.getError().message());
    Library.Contents = std::move(*File);
  }
  return Error::success();
}
