//===- DeviceCodeGen.h - The last step for a GPU ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
#define LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H

namespace llvm {
class Module;
class Triple;

namespace julia {

/// Rewrites what the back end for \p T would abort on, in the lowered module
/// \p M. This is the part of the lowering that an optimizer would undo, or that
/// another consumer of the IR may not want. Returns false only if nothing has
/// changed.
bool prepareForCodeGen(Module &M, const Triple &T);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
