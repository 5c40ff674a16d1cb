//===- Layout.h - Keep Julia's layout on a GPU ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_LAYOUT_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_LAYOUT_H

#include "../DeviceModule.h"

namespace llvm::julia {

/// Whether the target lays out \p Ty as Julia does.
bool hasJuliaLayout(DeviceModule &DM, Type *Ty);

/// Lowers each alignment that Julia may have overstated, or makes it true.
void repairAlignments(Module &M);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_PREPARE_LAYOUT_H
