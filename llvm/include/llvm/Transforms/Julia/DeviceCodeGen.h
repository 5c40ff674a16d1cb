//===- DeviceCodeGen.h - The last step for a GPU ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A back end computes something else for some valid IR, or writes what the
/// next tool rejects. A *guard* rewrites such IR, or refuses it. Guards run
/// just before code generation: an optimizer would undo them, and other readers
/// of a lowered module do not need them.
///
/// Each guard names upstream's report, as a number in llvm/llvm-project, and
/// the versions of LLVM that have the fault.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
#define LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H

#include "llvm/Transforms/Julia/DeviceTarget.h"

namespace llvm::julia {

/// A lowered module on its way into a back end.
struct CodeGenModule {
  Module &M;
  const TargetMachine &TM;
  const DeviceTarget &Target;
  std::vector<Finding> Refusals = {};

  void refuse(const GlobalValue &GV, const Twine &Message, const Twine &Hint);
  void refuse(const Instruction &I, const Twine &Message, const Twine &Hint);
};

/// Prepares and guards the lowered module \p M. If a guard refuses it, reports
/// an error and removes all code.
void prepareForCodeGen(Module &M, const DeviceTarget &Target);

/// Looks for calls of barriers in different arms of a branch, which is how
/// Julia compiles one call for the types of a union.
///
/// \p Relax may insert, before a barrier, one at which threads can meet from
/// different places, and returns whether it did. Barriers that stay are refused
/// if they are copies of one call and threads may disagree on the branch.
void guardBarriers(CodeGenModule &CM, function_ref<bool(StringRef)> IsBarrier,
                   function_ref<bool(CallInst &)> Relax = nullptr);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_DEVICECODEGEN_H
