//===- Unwind.h - End a thread by returning ---------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_UNWIND_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_UNWIND_H

#include "llvm/IR/Instructions.h"

namespace llvm::julia {

/// Ends the thread at each of \p Exits, by returning from all its callers.
void exitByReturning(ArrayRef<UnreachableInst *> Exits);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_UNWIND_H
