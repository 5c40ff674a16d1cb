//===- SourcePlace.h - Places in a Julia programmer's code ------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia inlines nearly every operation from its Base library, so the location
/// of an instruction is seldom a line that the programmer wrote. That line is
/// further out in the inlining chain.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SOURCEPLACE_H
#define LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SOURCEPLACE_H

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstrTypes.h"

namespace llvm::julia {

/// The line of its own function that \p I comes from. For an instruction
/// without a line, such as a phi, that of the code after it.
DiagnosticLocation getOwnLine(const Instruction &I);

/// " at f.jl:7", followed by what was inlined there, as in " at f.jl:7 (in
/// setindex! at array.jl:994)". Empty without debug info.
DiagnosticInfoOptimizationBase::Argument describePlace(StringRef Key,
                                                       const Instruction &I);

/// The function that \p Call calls, as Julia spells it if the IR says so.
std::string describeCallee(const CallBase &Call);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_OPTIMIZE_SOURCEPLACE_H
