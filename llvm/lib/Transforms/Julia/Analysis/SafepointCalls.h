//===- SafepointCalls.h - Calls that may collect ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_SAFEPOINTCALLS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_SAFEPOINTCALLS_H

#include "llvm/Transforms/Julia/Intrinsics.h"

namespace llvm::julia {

/// Whether the collector may run during \p Call, whose callee is of \p Kind.
bool isSafepoint(const CallBase &Call, IntrinsicKind Kind, const Dialect &D);

/// Whether \p Call is a safepoint even if its memory effects say otherwise.
bool isMarkedSafepoint(const CallBase &Call);

/// Whether \p Call runs in the GC-safe state, in which other threads collect.
bool hasTransition(const CallBase &Call, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_SAFEPOINTCALLS_H
