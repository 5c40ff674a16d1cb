//===- Copies.h - Wide accesses to memory -----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_COPIES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_COPIES_H

#include "../DeviceModule.h"

namespace llvm::julia {

/// Removes each slot of \p Kernel that only holds a copy of one of its
/// parameters.
void readChosenParameters(Function &Kernel);

/// Spells out the large copies in \p F with the widest accesses that their
/// alignment allows. A back end copies bytes in a loop, or unrolls without end.
void expandCopies(const DeviceModule &DM, Function &F);

/// Remarks on each access in \p F that a GPU has to make in pieces.
void remarkOnUnaligned(Function &F);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_COPIES_H
