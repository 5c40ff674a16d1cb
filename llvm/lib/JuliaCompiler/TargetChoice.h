//===- TargetChoice.h - The target machine of a compilation -----*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_JULIACOMPILER_TARGETCHOICE_H
#define LLVM_LIB_JULIACOMPILER_TARGETCHOICE_H

#include "llvm/JuliaCompiler/Compile.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm::julia {

/// \p Own, unless \p Processor is a GPU of another architecture.
Triple getTripleFor(StringRef Processor, const Triple &Own);

/// The target machine that \p Opts ask for, for a module with the triple
/// \p Own. Null if they need none, name none, and this LLVM has none for it.
Expected<std::unique_ptr<TargetMachine>>
chooseTargetMachine(const Triple &Own, const CompileOptions &Opts);

} // namespace llvm::julia

#endif // LLVM_LIB_JULIACOMPILER_TARGETCHOICE_H
