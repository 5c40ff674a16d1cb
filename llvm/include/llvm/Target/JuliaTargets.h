//===- JuliaTargets.h - The back ends that take Julia IR --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each function registers a julia::DeviceTarget. Its back end calls it when it
/// is initialized, and it is defined in that back end's folder Julia.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TARGET_JULIATARGETS_H
#define LLVM_TARGET_JULIATARGETS_H

namespace llvm {
class Module;

namespace julia {

void registerAMDGPUTarget();
/// \p ClearCache drops what the back end remembers of a module's annotations.
/// It is null for a back end that needs no such call.
void registerNVPTXTarget(void (*ClearCache)(const Module *));
void registerSPIRVTarget();

} // namespace julia
} // namespace llvm

#endif // LLVM_TARGET_JULIATARGETS_H
