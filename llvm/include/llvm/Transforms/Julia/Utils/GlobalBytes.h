//===- GlobalBytes.h - Spell a variable as its bytes ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_UTILS_GLOBALBYTES_H
#define LLVM_TRANSFORMS_JULIA_UTILS_GLOBALBYTES_H

namespace llvm {
class GlobalVariable;

namespace julia {

/// Replaces \p GV with an array of the same bytes. If it holds addresses, the
/// new variable is a struct of those and of the bytes between them.
void retypeAsBytes(GlobalVariable &GV);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_UTILS_GLOBALBYTES_H
