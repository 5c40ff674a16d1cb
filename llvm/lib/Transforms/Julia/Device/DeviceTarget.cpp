//===- DeviceTarget.cpp - What Julia code needs of a GPU ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/DeviceTarget.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Device.h"
#include <atomic>

using namespace llvm;
using namespace llvm::julia;

/// A program may initialize a target again while other threads compile.
static std::atomic<DeviceTarget::Factory> Factories[Triple::LastArchType + 1];

void DeviceTarget::registerTarget(Triple::ArchType Arch, Factory Make) {
  Factories[Arch] = Make;
}

SmallVector<Triple::ArchType> DeviceTarget::getRegistered() {
  SmallVector<Triple::ArchType> Found;
  for (auto [Arch, Make] : enumerate(Factories))
    if (Make.load())
      Found.push_back(static_cast<Triple::ArchType>(Arch));
  return Found;
}

std::unique_ptr<DeviceTarget> DeviceTarget::create(const TargetMachine &TM) {
  Factory Make = Factories[TM.getTargetTriple().getArch()];
  return Make ? Make(TM) : nullptr;
}

bool julia::isDeviceTriple(const Triple &T) {
  return isGPU(T) || Factories[T.getArch()].load();
}

DeviceTarget::~DeviceTarget() = default;

Type *DeviceTarget::getBytesType(LLVMContext &Ctx, uint64_t Size, Align) const {
  return ArrayType::get(Type::getInt8Ty(Ctx), Size);
}

Type *DeviceTarget::getParameterType(Type *Ty) const {
  return !Ty->isIntegerTy() || is_contained({1U, 8U, 16U, 32U, 64U, 128U},
                                            Ty->getIntegerBitWidth())
             ? Ty
             : nullptr;
}

bool DeviceTarget::isCallable(CallingConv::ID Convention) const {
  return is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold},
                      Convention);
}
