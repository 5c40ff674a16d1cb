//===- Driver.cpp - As much of the CUDA driver as the tests call ----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// There is one device, an sm_90, with one context. A launch has ended when the
/// call returns, but its fault is reported by the calls that follow.
///
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/Support/raw_ostream.h"
#include <cstring>

using namespace ptx;

static Device TheDevice;
static std::vector<std::unique_ptr<Module>> Modules;

static Status copy(void *To, const void *From, size_t Size) {
  if (!To || !From)
    return Size ? InvalidValue : Success;
  std::memcpy(To, From, Size);
  return TheDevice.Fault;
}

// The names and the types are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

int cuInit(unsigned) { return Success; }

int cuGetErrorName(int Code, const char **Name) {
  static constexpr std::pair<Status, const char *> Names[] = {
      {Success, "CUDA_SUCCESS"},
      {InvalidValue, "CUDA_ERROR_INVALID_VALUE"},
      {OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
      {InvalidPTX, "CUDA_ERROR_INVALID_PTX"},
      {NotFound, "CUDA_ERROR_NOT_FOUND"},
      {IllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {LaunchTimeout, "CUDA_ERROR_LAUNCH_TIMEOUT"},
      {AssertionFailed, "CUDA_ERROR_ASSERT"},
      {IllegalInstruction, "CUDA_ERROR_ILLEGAL_INSTRUCTION"},
      {MisalignedAddress, "CUDA_ERROR_MISALIGNED_ADDRESS"},
      {InvalidAddressSpace, "CUDA_ERROR_INVALID_ADDRESS_SPACE"},
      {LaunchFailed, "CUDA_ERROR_LAUNCH_FAILED"}};
  const auto *It =
      llvm::find_if(Names, [&](auto Entry) { return Entry.first == Code; });
  *Name = It == std::end(Names) ? nullptr : It->second;
  return *Name ? Success : InvalidValue;
}

int cuDeviceGetName(char *Name, int Size, int) {
  std::snprintf(Name, Size, "PTX simulator");
  return Success;
}

int cuDeviceGetAttribute(int *Value, int Attribute, int) {
  constexpr int Major = 75, Minor = 76;
  *Value = Attribute == Major ? 9 : 0;
  return Attribute == Major || Attribute == Minor ? Success : InvalidValue;
}

int cuDevicePrimaryCtxRetain(Device **Context, int) {
  *Context = &TheDevice;
  return Success;
}

/// Unlike NVIDIA's, this only forgets the fault.
int cuDevicePrimaryCtxReset_v2(int) { return TheDevice.Fault = Success; }

int cuCtxSetCurrent(Device *) { return Success; }

int cuCtxSynchronize() { return TheDevice.Fault; }

int cuCtxSetLimit(int Limit, size_t Value) {
  constexpr int MallocHeapSize = 2;
  if (Limit == MallocHeapSize)
    TheDevice.HeapLimit = std::max<uint64_t>(Value, TheDevice.HeapUsed);
  return Success;
}

int cuMemAlloc_v2(uint64_t *Address, size_t Size) {
  *Address = TheDevice.Memory.allocate(Size);
  return *Address ? Success : OutOfMemory;
}

int cuMemFree_v2(uint64_t Address) {
  return TheDevice.Memory.release(Address) ? Success : InvalidValue;
}

int cuMemcpyHtoD_v2(uint64_t To, const void *From, size_t Size) {
  return copy(TheDevice.Memory.find(To, Size), From, Size);
}

int cuMemcpyDtoH_v2(void *To, uint64_t From, size_t Size) {
  return copy(To, TheDevice.Memory.find(From, Size), Size);
}

int cuModuleLoadData(Module **Result, const char *Text) {
  llvm::Expected<std::unique_ptr<Module>> M =
      Module::parse(Text, TheDevice.Memory);
  if (!M) {
    llvm::errs() << "simulator: " << toString(M.takeError()) << '\n';
    return InvalidPTX;
  }
  *Result = Modules.emplace_back(std::move(*M)).get();
  return Success;
}

int cuModuleUnload(Module *M) {
  auto It = llvm::find_if(Modules, [&](auto &Own) { return Own.get() == M; });
  if (It == Modules.end())
    return InvalidValue;
  for (const auto &Entry : M->Variables)
    if (Entry.second.In != Space::Shared)
      TheDevice.Memory.release(Entry.second.Offset);
  Modules.erase(It);
  return Success;
}

int cuModuleGetFunction(Launch **Result, Module *M, const char *Name) {
  static std::deque<Launch> Kernels;
  auto It = M->Functions.find(Name);
  if (It == M->Functions.end() || !It->second.IsKernel)
    return NotFound;
  *Result = &Kernels.emplace_back(Launch{M, &It->second, {}, {}, 0, {}});
  return Success;
}

int cuModuleGetGlobal_v2(uint64_t *Address, size_t *Size, Module *M,
                         const char *Name) {
  auto It = M->Variables.find(Name);
  if (It == M->Variables.end())
    return NotFound;
  *Address = It->second.Offset;
  *Size = It->second.Size;
  return Success;
}

int cuLaunchKernel(const Launch *Kernel, unsigned GridX, unsigned GridY,
                   unsigned GridZ, unsigned BlockX, unsigned BlockY,
                   unsigned BlockZ, unsigned DynamicShared, void *,
                   char **Arguments, void **) {
  if (TheDevice.Fault)
    return TheDevice.Fault;
  Launch L = *Kernel;
  L.Grid = {GridX, GridY, GridZ};
  L.Block = {BlockX, BlockY, BlockZ};
  L.DynamicShared = DynamicShared;
  if (!getVolume(L.Grid) || !getVolume(L.Block) ||
      getVolume(L.Block) > L.Kernel->MaxThreads ||
      DynamicShared > MaxDynamicShared)
    return InvalidValue;
  for (const Operand &Parameter : L.Kernel->Parameters) {
    L.Parameters.resize(Parameter.Offset, Garbage);
    L.Parameters.insert(L.Parameters.end(), *Arguments,
                        *Arguments + Parameter.Size);
    ++Arguments;
  }
  TheDevice.Queue.push_back(std::move(L));
  TheDevice.run();
  return Success;
}

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
