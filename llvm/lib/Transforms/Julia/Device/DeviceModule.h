//===- DeviceModule.h - A module on its way to a GPU ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What the device passes are given.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Device.h"
#include "llvm/Transforms/Julia/DeviceTarget.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

namespace llvm::julia {

/// No GPU has this much memory, and sums of it do not overflow.
inline constexpr uint64_t HugeSize = uint64_t(1) << 48;

struct DeviceModule {
  Module &M;
  const DeviceOptions &Opts;
  const TargetMachine &TM;
  const DeviceTarget &Target;
  const Dialect &D;

  bool isKernel(const Function &F) const {
    return F.getCallingConv() == Target.getKernelConvention();
  }

  /// The well-formed calls of intrinsics that are a \p WrapperT.
  template <typename WrapperT> SmallVector<WrapperT *> getCalls() const {
    SmallVector<WrapperT *> Calls;
    for (CallInst *Call : getIntrinsicCalls())
      if (auto *Wrapped = dyn_cast<WrapperT>(Call))
        Calls.push_back(Wrapped);
    return Calls;
  }

  /// Adds a variable with local linkage to the target's global memory.
  GlobalVariable *createGlobal(Constant *Initializer, bool IsConstant,
                               Align Alignment, const Twine &Name) const;

private:
  SmallVector<CallInst *> getIntrinsicCalls() const;
};

/// Reports an error that makes lowering pointless, and removes all code.
void abandon(Module &M, ErrorKind Kind, const Twine &Message);

/// Reports, as one error, why \p Target cannot run \p M.
void reportRefusals(const Module &M, const DeviceTarget &Target,
                    std::vector<Finding> Refusals);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H
