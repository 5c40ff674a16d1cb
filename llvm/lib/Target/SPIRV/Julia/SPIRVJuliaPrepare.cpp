//===- SPIRVJuliaPrepare.cpp - What the SPIR-V back end can take ----------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The SPIR-V back end is made for what clang emits for OpenCL C. On much else
/// it aborts, writes an invalid module, or computes something different. So a
/// lowered module is reduced to that subset, or refused.
///
/// Preparing a module twice changes nothing.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::spirv;

/// The back end reads the types of a built-in's parameters from its name.
static std::string mangle(Type *Ty, bool IsSigned, Type *Pointee) {
  if (Ty->isPointerTy()) {
    unsigned AS = Ty->getPointerAddressSpace();
    return (AS ? "PU3AS" + std::to_string(AS) : "P") +
           mangle(Pointee, IsSigned, nullptr);
  }
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return "Dv" + std::to_string(Vector->getNumElements()) + "_" +
           mangle(Ty->getScalarType(), IsSigned, nullptr);
  if (Ty->isFloatingPointTy())
    return Ty->isHalfTy() ? "Dh" : Ty->isFloatTy() ? "f" : "d";
  if (Ty->isIntegerTy(32))
    return IsSigned ? "i" : "j";
  return IsSigned ? "l" : "m";
}

CallInst *spirv::callBuiltin(IRBuilderBase &B, StringRef Name, Type *Result,
                             ArrayRef<Value *> Args, bool IsSigned,
                             Type *Pointee) {
  std::string Symbol = ("_Z" + Twine(Name.size()) + Name).str();
  SmallVector<Type *> Params;
  for (Value *Arg : Args) {
    Params.push_back(Arg->getType());
    Symbol += mangle(Arg->getType(), IsSigned, Pointee);
  }
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Symbol, FunctionType::get(Result, Params, /*isVarArg=*/false));
  CallInst *Call = B.CreateCall(Callee, Args);
  if (auto *F = dyn_cast<Function>(Callee.getCallee()))
    Call->setCallingConv(F->getCallingConv());
  return Call;
}

void spirv::replaceInstruction(Instruction &Old, Value *New) {
  if (!Old.use_empty())
    Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

static void expandConstantExpressions(Instruction &I) {
  auto *Phi = dyn_cast<PHINode>(&I);
  for (Use &U : I.operands()) {
    auto *Expr = dyn_cast<ConstantExpr>(U);
    if (!Expr)
      continue;
    Instruction *New = Expr->getAsInstruction();
    if (Phi) {
      BasicBlock *From = Phi->getIncomingBlock(U);
      New->insertInto(From, From->getTerminator()->getIterator());
      Phi->setIncomingValueForBlock(From, New);
    } else {
      New->insertInto(I.getParent(), I.getIterator());
      U.set(New);
    }
    expandConstantExpressions(*New);
  }
}

/// SPIR-V's pointers are typed. The less the back end has to guess of those
/// types, the less it gets wrong.
static void simplifyAddressing(Instruction &I) {
  const DataLayout &DL = I.getDataLayout();
  IRBuilder<> B(&I);
  if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    std::optional<TypeSize> Size = Alloca->getAllocationSize(DL);
    if (!Size)
      return;
    if (Type *Ty = Alloca->getAllocatedType(); Alloca->isArrayAllocation() ||
                                               Ty->isAggregateType() ||
                                               hasNoLayout(Ty)) {
      Alloca->setAllocatedType(
          ArrayType::get(B.getInt8Ty(), std::max<uint64_t>(*Size, 1)));
      Alloca->setOperand(0, B.getInt32(1));
    }
    if (BasicBlock &Entry = I.getFunction()->getEntryBlock();
        I.getParent() != &Entry)
      I.moveBefore(Entry, Entry.begin());
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (Type *Ty = GEP->getSourceElementType();
        Ty->isAggregateType() || hasNoLayout(Ty) || GEP->getNumIndices() != 1 ||
        !GEP->getOperand(1)->getType()->isIntegerTy(64))
      replaceInstruction(I, B.CreatePtrAdd(GEP->getPointerOperand(),
                                           emitGEPOffset(&B, DL, GEP), "",
                                           GEP->getNoWrapFlags()));
  } else if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy()) {
    for (Use &U : I.operands())
      U.set(B.CreatePtrToInt(U, B.getInt64Ty()));
  }
}

/// LLVM 22 combines the extension of a truncated value into an operation whose
/// operands have different widths. This spells it in the width of the result.
static void extendInPlace(CastInst &Extension) {
  auto *Truncation = dyn_cast<TruncInst>(Extension.getOperand(0));
  Type *Ty = Extension.getType();
  if (!Truncation || Truncation->getType()->isIntOrIntVectorTy(1))
    return;
  const unsigned Width = Ty->getScalarSizeInBits();
  const unsigned Kept = Truncation->getType()->getScalarSizeInBits();
  IRBuilder<> B(&Extension);
  Value *X = B.CreateZExtOrTrunc(Truncation->getOperand(0), Ty);
  replaceInstruction(
      Extension,
      isa<ZExtInst>(Extension)
          ? B.CreateAnd(X, APInt::getLowBitsSet(Width, Kept))
          : B.CreateAShr(B.CreateShl(X, Width - Kept), Width - Kept));
}

static void prepareFunction(Function &F) {
  removeUnreachableBlocks(F);
  expandIntrinsics(F);
  // Each of the two may bring in what the other expands.
  expandWideDivisions(F);
  expandIntrinsics(F);
  splitAggregates(F);
  for (Instruction &I : instructions(F))
    expandConstantExpressions(I);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    simplifyAddressing(I);
  splitIntegers(F);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<ZExtInst, SExtInst>(I))
      extendInPlace(cast<CastInst>(I));
}

void spirv::prepare(Module &M) {
  expandIndirectBranches(M);
  simplifyGlobals(M);
  for (Function &F : make_early_inc_range(M))
    passThroughMemory(F);
  gatherPrintfCalls(M);
  expandAtomics(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      prepareFunction(F);
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty())
      F.eraseFromParent();
}
