//===- Hooks.h - What a client's runtime provides ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A module can take over allocation and the reporting of errors by defining
/// functions with the names that GPUCompiler.jl's runtime has for them. These
/// may read the *kernel state*: a value that the host passes to each kernel
/// ahead of its arguments, and that any function can ask for.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOOKS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOOKS_H

#include "llvm/IR/IRBuilder.h"

namespace llvm::julia {

struct DeviceModule;

namespace hook {
inline constexpr StringLiteral Malloc = "gpu_malloc";
inline constexpr StringLiteral Free = "gpu_free";
inline constexpr StringLiteral Report = "gpu_report_exception";
inline constexpr StringLiteral ReportName = "gpu_report_exception_name";
inline constexpr StringLiteral ReportFrame = "gpu_report_exception_frame";
inline constexpr StringLiteral ReportText = "gpu_report_exception_text";
inline constexpr StringLiteral Signal = "gpu_signal_exception";
inline constexpr StringLiteral All[] = {
    Malloc, Free, Report, ReportName, ReportFrame, ReportText, Signal};
} // namespace hook

/// The function without parameters that returns the kernel state.
inline constexpr StringLiteral StateGetterName = "julia.gpu.state_getter";
/// The attribute of a kernel whose first parameter is the state.
inline constexpr StringLiteral HasStateAttr = "julia.has_state";

/// The hook \p Name, if the module defines it with a signature that fits.
Function *getHook(const DeviceModule &DM, StringRef Name);

/// The signature that the hook \p Name must have, for messages.
std::string getHookSignature(StringRef Name);

/// The type of the state, if \p Hook takes that as its first parameter.
Type *getStateParameterType(const Function &Hook);

/// Passes addresses in the form that \p Hook takes, and the state if it does.
CallInst *callHook(IRBuilderBase &B, Function &Hook, ArrayRef<Value *> Args);

/// Keeps the local hook \p GV through optimization, during which nothing calls
/// it yet.
void keepHook(GlobalValue &GV);

/// Lets the hooks that were kept go, unless they are called.
void releaseHooks(Module &M);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_HOOKS_H
