//===- UnderalignedLoads.h - Loads of packed aggregates ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_UNDERALIGNEDLOADS_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_UNDERALIGNEDLOADS_H

namespace llvm {
class LoadInst;

namespace julia {

/// Splits the load of an aggregate that is less aligned than its type. When
/// InstCombine narrows such a load to one field, it gives that field its type's
/// alignment. Returns whether \p Load is gone.
bool splitIfUnderaligned(LoadInst &Load);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_UNDERALIGNEDLOADS_H
