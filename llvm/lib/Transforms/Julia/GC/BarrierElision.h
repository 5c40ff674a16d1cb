//===- BarrierElision.h - Find needless write barriers ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A write barrier matters only if it can make an old object refer to a young
/// one.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_GC_BARRIERELISION_H
#define LLVM_LIB_TRANSFORMS_JULIA_GC_BARRIERELISION_H

#include "../Analysis/GCRoots.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Those of \p Barriers, the barriers of one function, that can be deleted.
/// \p Roots is null if the function has no GC stack.
SmallVector<WriteBarrierInst *>
findNeedlessBarriers(ArrayRef<WriteBarrierInst *> Barriers,
                     const GCRoots *Roots, BarrierPolicy Policy,
                     const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_GC_BARRIERELISION_H
