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

#include "DeviceTarget.h"
#include "ModuleEdits.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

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
    return F.getCallingConv() == Target.KernelConvention;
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

inline Finding refuse(const Twine &Message, const Twine &Hint) {
  return {Message.str(), "", {}, Hint.str()};
}

/// Whether the target has \p Feature, which may start with a sign.
bool isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature);

/// Replaces \p Old with a cast of an alloca in \p AddrSpace.
void moveAlloca(AllocaInst &Old, unsigned AddrSpace);

/// Ends the thread at each of \p Exits, by returning from all its callers.
void exitByReturning(ArrayRef<UnreachableInst *> Exits);

/// Turns block addresses into numbers, and each indirectbr into a switch.
/// Returns whether there were any.
bool expandIndirectBranches(Module &M);

/// Reports an error that makes lowering pointless, and removes all code.
void abandon(Module &M, ErrorKind Kind, const Twine &Message);

/// Reports, as one error, why \p Target cannot run \p M.
void reportRefusals(const Module &M, const DeviceTarget &Target,
                    std::vector<Finding> Refusals);

/// Whether the target lays out \p Ty as Julia does.
bool hasJuliaLayout(DeviceModule &DM, Type *Ty);

/// Lowers each alignment that Julia may have overstated, or makes it true.
void repairAlignments(Module &M);

/// Reduces the debug info of \p M to source lines, in a form that ptxas takes.
void useDebugDirectives(Module &M);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H
