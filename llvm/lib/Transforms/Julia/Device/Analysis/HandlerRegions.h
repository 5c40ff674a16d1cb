//===- HandlerRegions.h - The code under a try ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia enters a handler with a call that returns twice, and leaves it by
/// popping:
///
///   %jumped = call @julia.except_enter()
///   br (%jumped == 0), label %try, label %catch
///
/// Both branches start with the handler in force.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HANDLERREGIONS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HANDLERREGIONS_H

#include "../DeviceModule.h"
#include "llvm/ADT/SetVector.h"

namespace llvm::julia {

/// The name that the runtime has for the callee of \p I, or nothing.
StringRef getRuntimeCallee(const Instruction &I);

/// The instructions of \p F that may throw, if a handler of \p F is in force
/// there, each with the innermost.
SmallVector<std::pair<CallInst *, ExceptEnterInst *>>
findCallsUnderHandlers(Function &F);

/// The functions that have a handler, or that may run under one.
SmallSetVector<Function *, 8> findFunctionsWithHandlers(const DeviceModule &DM);

/// How much the handlers of a module ask about what they have caught.
enum class Curiosity : uint8_t { None, Type, Contents };
Curiosity findCuriosity(const Module &M);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_HANDLERREGIONS_H
