//===- ExceptionNames.h - Tell what a throw throws --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A device cannot build an exception, so it reports a name read off the IR.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_EXCEPTIONNAMES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_EXCEPTIONNAMES_H

#include "HostObjects.h"
#include "llvm/IR/InstrTypes.h"
#include <string>

namespace llvm::julia {

/// The function that \p Call runs, looking through julia.call. May be null.
const Function *getTargetFunction(const CallBase &Call);

/// Whether \p F is a function of the runtime that always throws.
bool isRuntimeThrow(const Function &F);

/// The type that \p Alloc makes, without its module. Empty if the IR does not
/// tell.
StringRef getAllocatedTypeName(const AllocInst &Alloc,
                               const HostObjects &Objects);

/// The exception that \p Call is given to throw. May be null.
const Value *getThrownObject(const CallBase &Call);

/// The tag of the exception that \p Call throws, or 0 if the IR does not tell.
uint64_t findExceptionTag(const CallBase &Call, HostObjects &Objects);

/// The type of the exception that \p Call throws, such as "BoundsError". If the
/// IR does not tell, "exception in" and the name of the throwing function.
std::string nameException(const CallBase &Call, const HostObjects &Objects);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_ANALYSIS_EXCEPTIONNAMES_H
