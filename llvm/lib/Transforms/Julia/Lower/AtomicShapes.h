//===- AtomicShapes.h - Which functions fit an atomicrmw --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Recognizes a computation of a new value from an old one that an atomicrmw
/// can do by itself.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_LOWER_ATOMICSHAPES_H
#define LLVM_LIB_TRANSFORMS_JULIA_LOWER_ATOMICSHAPES_H

#include "llvm/IR/Instructions.h"

namespace llvm::julia {

/// How a new value derives from an old one.
struct AtomicShape {
  /// BAD_BINOP if the old value is forwarded to a call.
  AtomicRMWInst::BinOp Operation;
  /// The operation's operand. Null if the old value is forwarded or returned
  /// unchanged.
  Value *Operand = nullptr;
  /// The use of the old value by the key instruction. Null if the new value is
  /// the old one, or does not depend on it.
  Use *Key = nullptr;

  bool isForwarding() const { return Operation == AtomicRMWInst::BAD_BINOP; }
  Instruction *getKeyInstruction() const {
    return Key ? cast<Instruction>(Key->getUser()) : nullptr;
  }
};

std::optional<AtomicShape> matchAtomicShape(Value *Old, Value *New);

/// What inlining a function that computes a new value can lead to.
enum class Prospect : uint8_t {
  /// Nothing: the function has to run inside a compare-exchange loop.
  None,
  /// An atomicrmw at the key instruction.
  InPlace,
  /// An atomicrmw after all the code, since that may throw after the key
  /// instruction, and must then leave the memory as it was.
  AtEnd,
};

/// The prospect of \p F if its parameter \p ArgNo is the old value.
Prospect getProspect(Function &F, unsigned ArgNo);

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_LOWER_ATOMICSHAPES_H
