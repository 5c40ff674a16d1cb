//===- JuliaCodeGenHook.h - Lower Julia IR for a GPU ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What LLVM's own code calls so that it can take Julia IR. Modules that are
/// not Julia's, or are already lowered, are left exactly as they are.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_PASSES_JULIACODEGENHOOK_H
#define LLVM_PASSES_JULIACODEGENHOOK_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class OptimizationLevel;
class PassBuilder;
class TargetMachine;
class TargetPassConfig;

namespace legacy {
class PassManagerBase;
} // namespace legacy

namespace julia {

/// Adds the pass that runs the device pipeline at the optimization level of
/// \p TM. It must be the first of the code generator's passes.
void addDeviceLowering(legacy::PassManagerBase &PM, TargetMachine &TM);

/// Has \p Config run the passes that keep the machine code of Julia's modules
/// clear of the back end's faults.
void addMachineGuards(TargetPassConfig &Config);

/// Adds the device pipeline to \p MPM if \p TM, which may be null, is for a
/// GPU.
///
/// The default pipelines call this themselves. It is no extension point's
/// callback, because GPUCompiler.jl runs those too, on IR that it goes on to
/// lower with its own passes.
void addDeviceLowering(ModulePassManager &MPM, TargetMachine *TM,
                       OptimizationLevel Level);

/// Tells the device pipeline in \p MPM that linking follows, so that it leaves
/// a function whose body is missing to the linker.
void expectLinking(ModulePassManager &MPM, TargetMachine *TM);

/// Has the default pipelines of \p PB run jl-pin-constants, unless they are for
/// a module \p M that does not need it. \p M may be null.
void addConstantPinning(PassBuilder &PB, const Module *M);

} // namespace julia
} // namespace llvm

#endif // LLVM_PASSES_JULIACODEGENHOOK_H
