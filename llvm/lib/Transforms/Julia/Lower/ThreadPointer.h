//===- ThreadPointer.h - Read the thread pointer ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Inline assembly that reaches a thread-local variable at a known offset from
/// the thread pointer.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADPOINTER_H
#define LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADPOINTER_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Julia/Dialect.h"

namespace llvm::julia {

/// Whether the Julia of \p D reads the thread pointer on \p T.
bool hasThreadPointer(const Triple &T, const Dialect &D);

/// The thread pointer plus \p Offset. \p NearSetjmp says that the function
/// calls one that returns twice.
Value *emitThreadLocalAddress(IRBuilderBase &B, Value *Offset, bool NearSetjmp,
                              const Triple &T, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_LOWER_THREADPOINTER_H
