//===- FrameBuilder.h - Emit a GC frame -------------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Emits the GC frame of a function, and the stores that fill it.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMEBUILDER_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMEBUILDER_H

#include "FrameLayout.h"
#include "RootValues.h"

namespace llvm::julia {

/// Keeps the CFG. Erases the allocas that move.
void emitFrame(Function &F, Value *GCStack, const GCRoots &Roots,
               const FrameLayout &Layout, RootValues &Values, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_FRAMEBUILDER_H
