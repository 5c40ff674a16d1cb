//===- JuliaCallbacks.cpp - Set up a builder for Julia IR -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// This is a file of its own, so that a build against an LLVM whose PassBuilder
/// lacks the Julia passes can put another in its place.
///
//===----------------------------------------------------------------------===//

#include "llvm/Passes/JuliaCallbacks.h"
#include "llvm/Passes/JuliaCodeGenHook.h"

using namespace llvm;

void julia::registerCallbacks(PassBuilder &PB) {
  addConstantPinning(PB, /*M=*/nullptr);
}
