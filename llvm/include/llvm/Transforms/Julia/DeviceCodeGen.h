//===- DeviceCodeGen.h - The last step for a GPU ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
#define LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class TargetMachine;
class TargetPassConfig;

namespace julia {

/// Rewrites what the back end of \p TM would abort on or get wrong, in the
/// lowered module \p M, and refuses what the next tool would reject. This is
/// the part of the lowering that an optimizer would undo, or that another
/// consumer of the IR may not want. Returns false only if nothing has changed.
bool prepareForCodeGen(Module &M, const TargetMachine &TM);

/// Inserts the passes that do the same for machine code.
void insertMachineGuards(TargetPassConfig &Config);

/// A feature, such as "+ptx81", that the lowered module \p M needs and that
/// contradicts none of those given to \p TM. Empty if there is none. A pass
/// cannot add it; whoever makes the target machine can.
StringRef getMissingFeature(const Module &M, const TargetMachine &TM);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
