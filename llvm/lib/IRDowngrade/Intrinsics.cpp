//===- Intrinsics.cpp - Legalizing intrinsics -----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// No intrinsic of today's LLVM reaches the writer. Each is expanded, dropped,
/// or replaced by the reader's own.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::downgrade;

StringRef downgrade::getBaseName(const IntrinsicInst &I) {
  return Intrinsic::getBaseName(I.getIntrinsicID()).drop_front(strlen("llvm."));
}

static std::string mangle(Type *Ty, Type *Pointee) {
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return "v" + std::to_string(Vector->getNumElements()) +
           mangle(Vector->getElementType(), nullptr);
  if (Ty->isPointerTy())
    return "p" + std::to_string(Ty->getPointerAddressSpace()) +
           (Pointee ? mangle(Pointee, nullptr) : "i8");
  return (Ty->isIntegerTy() ? "i" : "f") +
         std::to_string(Ty->getScalarSizeInBits());
}

std::string downgrade::getSuffix(Type *Ty, Type *Pointee) {
  return "." + mangle(Ty, Pointee);
}

CallInst *downgrade::keepIntrinsic(Downgrade &D, IRBuilderBase &B,
                                   IntrinsicInst &I, Type *Pointee) {
  SmallVector<Type *> Overloads;
  Intrinsic::getIntrinsicSignature(I.getCalledFunction(), Overloads);
  std::string Name = Intrinsic::getBaseName(I.getIntrinsicID()).str();
  for (Type *Ty : Overloads)
    Name += getSuffix(Ty, Pointee);
  CallInst *Call = D.callOldIntrinsic(B, Name, I.getType(),
                                      SmallVector<Value *>(I.args()), Pointee);
  Call->copyIRFlags(&I);
  Call->copyMetadata(I);
  return Call;
}

/// For an intrinsic that was not overloaded, and took generic pointers.
static Value *callWithoutSuffix(Downgrade &D, IRBuilderBase &B,
                                IntrinsicInst &I) {
  auto IsInOtherSpace = [](const Value *V) {
    return V->getType()->isPointerTy() &&
           V->getType()->getPointerAddressSpace();
  };
  if (IsInOtherSpace(&I) || any_of(I.args(), IsInOtherSpace))
    return nullptr;
  return D.callOldIntrinsic(B, "llvm." + getBaseName(I), I.getType(),
                            SmallVector<Value *>(I.args()));
}

static Value *legalizeMemIntrinsic(Downgrade &D, IRBuilderBase &B,
                                   MemIntrinsic &I) {
  auto *Transfer = dyn_cast<MemTransferInst>(&I);
  SmallVector<Value *> Args(I.args());
  // An unusual width of the length makes a name that libNVVM does not know.
  if (!Args[2]->getType()->isIntegerTy(32))
    Args[2] = B.CreateZExtOrTrunc(Args[2], B.getInt64Ty());
  std::string Name = "llvm." + getBaseName(I).split('.').first.str() +
                     getSuffix(Args[0]->getType()) +
                     (Transfer ? getSuffix(Args[1]->getType()) : "") +
                     getSuffix(Args[2]->getType());

  SmallVector<Align, 2> Alignments = {I.getDestAlign().valueOrOne()};
  if (Transfer)
    Alignments.push_back(Transfer->getSourceAlign().valueOrOne());
  if (D.is32()) {
    uint64_t Least = std::min(Alignments.front(), Alignments.back()).value();
    Args.insert(Args.end() - 1,
                B.getInt32(std::min<uint64_t>(Least, MaxAlignment)));
    Alignments.clear();
  }
  CallInst *Call = D.callOldIntrinsic(B, Name, B.getVoidTy(), Args);
  for (auto [N, Alignment] : enumerate(Alignments)) {
    Call->addParamAttr(N,
                       Attribute::getWithAlignment(B.getContext(), Alignment));
    Call->addParamAttr(N, Attribute::NoUndef);
  }
  return Call;
}

static Value *legalizeLifetime(Downgrade &D, IRBuilderBase &B,
                               IntrinsicInst &I) {
  Value *Object = I.getArgOperand(I.arg_size() - 1);
  Value *Size = I.arg_size() == 2 ? I.getArgOperand(0) : B.getInt64(-1);
  return D.callOldIntrinsic(B,
                            "llvm." + getBaseName(I) +
                                (D.is32() ? "" : getSuffix(Object->getType())),
                            B.getVoidTy(), {Size, Object});
}

Value *downgrade::legalizeIntrinsic(Downgrade &D, IRBuilderBase &B,
                                    IntrinsicInst &I) {
  StringRef Name = getBaseName(I);
  // Of the hints that are dropped, only llvm.invariant.start has a value.
  Value *Dropped = PoisonValue::get(B.getPtrTy());
  if (Name == "assume" && (I.hasOperandBundles() || D.is32()))
    return Dropped;
  if (I.hasOperandBundles())
    return nullptr;
  if (I.getCalledFunction()->isTargetIntrinsic())
    return legalizeTargetIntrinsic(D, B, I);

  // Hints.
  if (isa<DbgInfoIntrinsic>(I) ||
      is_contained({"codeview.annotation", "donothing",
                    "experimental.noalias.scope.decl", "fake.use",
                    "invariant.end", "invariant.start", "pseudoprobe",
                    "var.annotation"},
                   Name) ||
      (Name == "prefetch" && D.isLibNVVM()) ||
      (Name == "sideeffect" && D.is32()))
    return Dropped;
  if (is_contained({"annotation", "expect.with.probability",
                    "launder.invariant.group", "ptr.annotation", "ssa.copy",
                    "strip.invariant.group", "threadlocal.address"},
                   Name) ||
      (Name == "expect" && I.getType()->isVectorTy()))
    return I.getArgOperand(0);

  // Questions that an optimizer may leave open.
  if (Name == "is.constant")
    return B.getInt1(isa<ConstantInt, ConstantFP>(I.getArgOperand(0)));
  if (Name == "objectsize")
    return lowerObjectSizeCall(&I, D.M.getDataLayout(), /*TLI=*/nullptr,
                               /*MustSucceed=*/true);
  if (Name == "allow.runtime.check" || Name == "allow.ubsan.check")
    return B.getTrue();

  if (Name == "readcyclecounter" && D.isPTX())
    return D.callOldIntrinsic(B, "llvm.nvvm.read.ptx.sreg.clock64", I.getType(),
                              {});
  if (Name == "ubsantrap")
    return B.CreateIntrinsic(B.getVoidTy(), Intrinsic::trap, {});
  if (is_contained({"assume", "debugtrap", "expect", "sideeffect", "trap"},
                   Name))
    return keepIntrinsic(D, B, I);
  if (is_contained(
          {"memcpy", "memcpy.inline", "memmove", "memset", "memset.inline"},
          Name))
    return legalizeMemIntrinsic(D, B, cast<MemIntrinsic>(I));
  if (I.isLifetimeStartOrEnd())
    return D.is32() && I.getArgOperand(I.arg_size() - 1)
                           ->getType()
                           ->getPointerAddressSpace()
               ? Dropped
               : legalizeLifetime(D, B, I);
  if (is_contained({"va_copy", "va_end", "va_start"}, Name) ||
      (!D.isLibNVVM() &&
       is_contained({"eh.typeid.for", "frameaddress", "prefetch",
                     "readcyclecounter", "returnaddress", "stackrestore",
                     "stacksave"},
                    Name)) ||
      (!D.isLibNVVM() && !D.is32() &&
       is_contained({"addressofreturnaddress", "clear_cache", "thread.pointer"},
                    Name)))
    return callWithoutSuffix(D, B, I);

  if (Name == "convert.to.fp16")
    return getBits(B, B.CreateFPTrunc(I.getArgOperand(0), B.getHalfTy()));
  if (Name == "convert.from.fp16")
    return B.CreateFPExt(B.CreateBitCast(I.getArgOperand(0), B.getHalfTy()),
                         I.getType());
  if (Value *V = expandIntegerIntrinsic(D, B, I))
    return V;
  if (Value *V = expandFloatIntrinsic(D, B, I))
    return V;
  return expandVectorIntrinsic(B, I);
}
