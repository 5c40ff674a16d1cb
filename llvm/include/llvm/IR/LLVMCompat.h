//===- LLVMCompat.h - Differences between LLVM versions ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia support builds against LLVM 19 and 22. This file has the interfaces
/// that differ between them. What differs in a back end is in its own folder.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_IR_LLVMCOMPAT_H
#define LLVM_IR_LLVMCOMPAT_H

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/TargetParser/Triple.h"

/// The qualifier of OptPassGate::shouldRunPass.
#if LLVM_VERSION_MAJOR >= 21
#define LLVM_PASS_GATE_CONST const
#else
#define LLVM_PASS_GATE_CONST
#endif

namespace llvm::julia {

inline Triple getTriple(const Module &M) { return Triple(M.getTargetTriple()); }

/// The triple of \p M, without the cost of parsing it.
inline StringRef getTripleText(const Module &M) {
#if LLVM_VERSION_MAJOR >= 21
  return M.getTargetTriple().str();
#else
  return M.getTargetTriple();
#endif
}

/// \p T in the form that LLVM's interfaces take a triple in.
inline auto asTripleArgument(const Triple &T) {
#if LLVM_VERSION_MAJOR >= 21
  return T;
#else
  return T.str();
#endif
}

inline bool isGPU(const Triple &T) {
  return T.isNVPTX() || T.isAMDGPU() || T.isSPIRV();
}

/// Whether \p F has the calling convention of some GPU's kernels.
inline bool hasKernelConvention(const Function &F) {
  return is_contained({CallingConv::PTX_Kernel, CallingConv::AMDGPU_KERNEL,
                       CallingConv::SPIR_KERNEL},
                      F.getCallingConv());
}

/// The metadata that may mark kernels too. Newer readers turn that mark into
/// the convention.
inline constexpr StringLiteral KernelAnnotations = "nvvm.annotations";

inline Function *declareIntrinsic(Module &M, Intrinsic::ID ID,
                                  ArrayRef<Type *> Overloads = {}) {
#if LLVM_VERSION_MAJOR >= 20
  return Intrinsic::getOrInsertDeclaration(&M, ID, Overloads);
#else
  return Intrinsic::getDeclaration(&M, ID, Overloads);
#endif
}

/// Whether the verifier accepts an empty item in "target-features".
inline constexpr bool AllowsEmptyFeatureItems = LLVM_VERSION_MAJOR < 22;

/// The signed pointer with the given \p Operands.
inline Constant *getConstantPtrAuth(ArrayRef<Constant *> Operands) {
  auto *Key = cast<ConstantInt>(Operands[1]);
  auto *Discriminator = cast<ConstantInt>(Operands[2]);
#if LLVM_VERSION_MAJOR >= 22
  return ConstantPtrAuth::get(Operands[0], Key, Discriminator, Operands[3],
                              Operands[4]);
#else
  return ConstantPtrAuth::get(Operands[0], Key, Discriminator, Operands[3]);
#endif
}

/// The address space that the verifier demands of the allocas in \p M, if any.
inline std::optional<unsigned> getRequiredAllocaAddrSpace(const Module &M) {
  constexpr unsigned AMDGPUPrivate = 5;
  if (LLVM_VERSION_MAJOR >= 21 && getTriple(M).isAMDGPU())
    return AMDGPUPrivate;
  return std::nullopt;
}

/// Emits the lifetime marker \p ID for the first \p Size bytes of \p Slot,
/// which is an alloca or a cast of one.
inline CallInst *createLifetimeMarker(IRBuilderBase &B, Intrinsic::ID ID,
                                      Value *Slot,
                                      [[maybe_unused]] uint64_t Size) {
#if LLVM_VERSION_MAJOR >= 22
  Slot = Slot->stripPointerCasts();
  return B.CreateIntrinsic(ID, {Slot->getType()}, {Slot});
#else
  return B.CreateIntrinsic(ID, {Slot->getType()}, {B.getInt64(Size), Slot});
#endif
}

/// The atomicrmw operation for llvm.usub.sat, or BAD_BINOP if there is none.
inline AtomicRMWInst::BinOp getSaturatingSubOperation() {
#if LLVM_VERSION_MAJOR >= 20
  return AtomicRMWInst::USubSat;
#else
  return AtomicRMWInst::BAD_BINOP;
#endif
}

/// The bits of \p V that are known at \p At.
inline KnownBits getKnownBitsAt(const Value *V, const Instruction &At,
                                AssumptionCache &AC) {
#if LLVM_VERSION_MAJOR >= 21
  return computeKnownBits(V, At.getDataLayout(), &AC, &At);
#else
  return computeKnownBits(V, At.getDataLayout(), /*Depth=*/0, &AC, &At);
#endif
}

/// The width of a signed integer that holds \p V at \p At.
inline unsigned getSignificantBitsAt(const Value *V, const Instruction &At,
                                     AssumptionCache &AC) {
#if LLVM_VERSION_MAJOR >= 21
  return ComputeMaxSignificantBits(V, At.getDataLayout(), &AC, &At);
#else
  return ComputeMaxSignificantBits(V, At.getDataLayout(), /*Depth=*/0, &AC,
                                   &At);
#endif
}

/// Whether x86-64 leaves its last register to a later argument, if an i128 has
/// to go on the stack.
inline constexpr bool X86FillsLastRegister = LLVM_VERSION_MAJOR >= 20;

/// Writes out the remarks that \p Ctx has kept back from their stream.
inline void finishRemarks([[maybe_unused]] LLVMContext &Ctx) {
#if LLVM_VERSION_MAJOR >= 22
  finalizeLLVMOptimizationRemarks(Ctx);
#endif
}

/// The DW_LANG code of \p Unit.
inline unsigned getLanguage(const DICompileUnit &Unit) {
#if LLVM_VERSION_MAJOR >= 22
  return Unit.getSourceLanguage().getName();
#else
  return Unit.getSourceLanguage();
#endif
}

} // namespace llvm::julia

#endif // LLVM_IR_LLVMCOMPAT_H
