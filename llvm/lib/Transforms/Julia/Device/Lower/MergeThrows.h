//===- MergeThrows.h - One block for equal throws ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_MERGETHROWS_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_MERGETHROWS_H

namespace llvm {
class Function;

namespace julia {

/// Joins the throws of \p F that differ only in their place and in the numbers
/// of their text. A check then costs a comparison and a branch.
void mergeThrows(Function &F);

/// Joins the blocks of \p F that do nothing but trap. A back end would too, but
/// only after all its passes have visited them.
void mergeTraps(Function &F);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_MERGETHROWS_H
