//===- SPIRVJulia.h - The parts of the target for SPIR-V --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TARGET_SPIRV_JULIA_SPIRVJULIA_H
#define LLVM_LIB_TARGET_SPIRV_JULIA_SPIRVJULIA_H

#include "llvm/Transforms/Julia/DeviceCodeGen.h"
#include "llvm/Transforms/Julia/Utils/ModuleEdits.h"

namespace llvm::julia::spirv {

inline constexpr unsigned ConstantAddrSpace = 2;
inline constexpr unsigned GenericAddrSpace = 4;

/// Why SPIR-V cannot express \p I, if that is so.
std::optional<Finding> check(const Instruction &I);

/// Rewrites what the back end refuses, or would turn into an invalid or a wrong
/// module. No optimizer may run after it.
void prepare(Module &M);

/// Refuses what OpenCL forbids, or the back end gets wrong, in a whole module.
void guard(CodeGenModule &CM);

bool isBarrier(StringRef Name);

/// Whether other threads may come to a barrier after one has ended at \p Throw.
bool mayMissBarrier(Instruction &Throw);

/// Whether \p Ty is an integer of a width that SPIR-V lacks.
inline bool isIllegalInteger(const Type *Ty) {
  return Ty->isIntegerTy() &&
         !is_contained({1U, 8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth());
}

/// Whether memory cannot have the type \p Ty. A bool has no size.
bool hasNoLayout(Type *Ty);

/// Calls the built-in \p Name, of OpenCL or SPIR-V. Its integers are unsigned,
/// unless \p IsSigned. A pointer among \p Args points to a \p Pointee.
CallInst *callBuiltin(IRBuilderBase &B, StringRef Name, Type *Result,
                      ArrayRef<Value *> Args, bool IsSigned = true,
                      Type *Pointee = nullptr);

/// Replaces \p Old with \p New, which may be null if nothing uses it.
void replaceInstruction(Instruction &Old, Value *New);

/// Whether a call of \p ID is selected, or else handled by expandIntrinsics.
bool isKnownIntrinsic(Intrinsic::ID ID);
void expandIntrinsics(Function &F);

/// Spells each fence and atomic access with SPIR-V's built-ins.
void expandAtomics(Module &M);

/// Passes aggregates and illegal integers to and from \p F through memory.
void passThroughMemory(Function &F);

/// Makes the types and initializers of variables simple enough.
void simplifyGlobals(Module &M);

/// Refuses the initializers that simplifyGlobals has not made simple enough.
void guardGlobals(CodeGenModule &CM);

/// Has all calls of printf made by the last function of \p M.
void gatherPrintfCalls(Module &M);

/// Replaces each aggregate in a register with its scalars.
void splitAggregates(Function &F);

/// Turns the long divisions into loops, which use intrinsics.
void expandWideDivisions(Function &F);

/// Replaces each illegal integer with 64-bit words, and leaves bools only in
/// registers and to logic.
void splitIntegers(Function &F);

} // namespace llvm::julia::spirv

#endif // LLVM_LIB_TARGET_SPIRV_JULIA_SPIRVJULIA_H
