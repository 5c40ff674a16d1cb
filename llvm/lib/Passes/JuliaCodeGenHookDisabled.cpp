//===- JuliaCodeGenHookDisabled.cpp - The hook without Julia --------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Stands in for JuliaCodeGenHook.cpp and the targets' folders Julia when
/// LLVM_ENABLE_JULIA is off, so that the callers need no conditions.
///
//===----------------------------------------------------------------------===//

#include "llvm/Passes/JuliaCodeGenHook.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Target/JuliaTargets.h"

using namespace llvm;

void julia::addDeviceLowering(legacy::PassManagerBase &, TargetMachine &) {}

void julia::addMachineGuards(TargetPassConfig &) {}

void julia::addDeviceLowering(ModulePassManager &, TargetMachine *,
                              OptimizationLevel) {}

void julia::expectLinking(ModulePassManager &, TargetMachine *) {}

void julia::addConstantPinning(PassBuilder &, const Module *) {}

void julia::registerAMDGPUTarget() {}

void julia::registerNVPTXTarget(void (*)(const Module *)) {}

void julia::registerSPIRVTarget() {}
