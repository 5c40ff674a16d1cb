//===- Signatures.h - Parameters that cannot be passed ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_UTILS_SIGNATURES_H
#define LLVM_TRANSFORMS_JULIA_UTILS_SIGNATURES_H

namespace llvm {
class Module;
class Type;

namespace julia {

using TypeTest = bool (*)(Type *);

/// Whether \p Ty, or a member of it at any depth, \p Matches.
bool hasPart(Type *Ty, TypeTest Matches);

/// Drops the parameters of size zero, and passes each value that \p IsOdd as an
/// array of words. The new type of a function follows from the old one alone,
/// so callers and callees agree, through pointers and across modules too.
void rewriteSignatures(Module &M, TypeTest IsOdd);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_UTILS_SIGNATURES_H
