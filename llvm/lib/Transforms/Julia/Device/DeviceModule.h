//===- DeviceModule.h - A module on its way to a GPU ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What the device passes are given, and the placeholders through which they
/// talk to each other. A placeholder is a call, so that the optimizers drop it
/// where it is dead and the inliner completes its Julia frames.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H

#include "DeviceTarget.h"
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

/// Whether the target has \p Feature, which may start with a sign.
bool isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature);

/// The call instructions whose callee is \p F, if there is one.
SmallVector<CallInst *> getDirectCalls(Function *F);

/// Gives \p GV a linkage that other modules, and the host, can see.
void exportSymbol(GlobalValue &GV, GlobalValue::LinkageTypes Linkage =
                                       GlobalValue::ExternalLinkage);

/// Deletes the functions, variables and declarations that no exported
/// definition reaches.
void removeUnusedGlobals(Module &M);

/// Gives the empty function \p To the name, body, metadata and uses of \p From,
/// with \p Args in place of its arguments, and erases \p From.
void moveBody(Function &From, Function &To, ArrayRef<Value *> Args);

/// Replaces \p Call, and keeps all that does not depend on its signature.
CallInst *replaceCall(CallInst &Call, FunctionType *Ty, ArrayRef<Value *> Args,
                      AttributeList Attrs);

/// Replaces \p Old with a cast of an alloca in \p AddrSpace.
void moveAlloca(AllocaInst &Old, unsigned AddrSpace);

/// Ends the thread at each of \p Exits, by returning from all its callers.
void exitByReturning(ArrayRef<UnreachableInst *> Exits);

/// Turns block addresses into numbers, and each indirectbr into a switch.
/// Returns whether there were any.
bool expandIndirectBranches(Module &M);

/// Makes the body of \p F a trap.
void replaceBodyWithTrap(Function &F);

/// Reports an error that makes lowering pointless, and removes all code.
void abandon(Module &M, ErrorKind Kind, const Twine &Message);

/// Has \p F inlined, whatever its attributes and those of its calls say.
void forceInlining(Function &F);

/// Drops the attributes that say what the functions of \p M do not do. A
/// lowering calls this when it has given the optimized code new effects.
void forgetInferredEffects(Module &M);

/// Calls one of the gpu_* functions, which may take an address as an integer.
CallInst *callHook(IRBuilderBase &B, Function &Hook, ArrayRef<Value *> Args);

/// Whether the target lays out \p Ty as Julia does.
bool hasJuliaLayout(DeviceModule &DM, Type *Ty);

/// Lowers each alignment that Julia may have overstated, or makes it true.
void repairAlignments(Module &M);

/// Reduces the debug info of \p M to source lines, in a form that ptxas takes.
void useDebugDirectives(Module &M);

/// Stands for a throw until jl-device-exceptions.
class ThrowInst : public CallInst {
public:
  static constexpr StringLiteral Name = "julia.device.throw";

  static ThrowInst *create(IRBuilderBase &B, StringRef Exception);
  /// The exception's type, or what is known in its place.
  StringRef getException() const;

  static bool classof(const Value *V);
};

/// Stands for something that jl-device-check must report.
class RefusalInst : public CallInst {
public:
  static constexpr StringLiteral Name = "julia.device.refuse";

  static RefusalInst *create(IRBuilderBase &B, const Twine &Reason,
                             StringRef Hint);
  StringRef getReason() const;
  StringRef getHint() const;

  static bool classof(const Value *V);
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_DEVICEMODULE_H
