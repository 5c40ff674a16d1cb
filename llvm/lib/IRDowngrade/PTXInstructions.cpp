//===- PTXInstructions.cpp - Instructions for NVPTX -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::downgrade;

CallInst *downgrade::callAsm(IRBuilderBase &B, const Twine &Text, Type *Result,
                             ArrayRef<Value *> Registers) {
  SmallVector<Type *> Params;
  std::string Constraints = Result->isVoidTy()        ? ""
                            : Result->isIntegerTy(64) ? "=l,"
                                                      : "=r,";
  for (Value *Register : Registers) {
    Params.push_back(Register->getType());
    Constraints += "r,";
  }
  auto *Ty = FunctionType::get(Result, Params, /*isVarArg=*/false);
  CallInst *Call = B.CreateCall(
      InlineAsm::get(Ty, Text.str(), Constraints + "~{memory}", true),
      Registers);
  Call->setConvergent();
  Call->setDoesNotThrow();
  return Call;
}

/// Copies \p V, an integer of at most 64 bits, with a move that no optimizer
/// sees through and that ptxas removes.
static Value *copyThroughRegister(IRBuilderBase &B, Value *V) {
  unsigned Bits =
      PowerOf2Ceil(std::max(V->getType()->getIntegerBitWidth(), 16U));
  std::string Class = Bits == 16 ? "h" : Bits == 32 ? "r" : "l";
  Type *Ty = B.getIntNTy(Bits);
  auto *Move = InlineAsm::get(FunctionType::get(Ty, Ty, /*isVarArg=*/false),
                              "mov.b" + std::to_string(Bits) + " $0, $1;",
                              "=" + Class + "," + Class, false);
  CallInst *Call = B.CreateCall(Move, B.CreateZExt(V, Ty));
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  return B.CreateTrunc(Call, V->getType());
}

/// Returns the low 64 bits of the integer \p V, and the others.
static std::pair<Value *, Value *> splitInteger(IRBuilderBase &B, Value *V) {
  Value *Low = B.CreateTrunc(V, B.getInt64Ty());
  return {Low,
          B.CreateTrunc(B.CreateLShr(V, 64),
                        B.getIntNTy(V->getType()->getIntegerBitWidth() - 64))};
}

static Value *joinInteger(IRBuilderBase &B, Value *Low, Value *High, Type *Ty) {
  High = B.CreateShl(B.CreateZExt(High, Ty), 64);
  return B.CreateOr(High, B.CreateZExt(Low, Ty));
}

Value *downgrade::freezeInRegisters(IRBuilderBase &B, Value *V, unsigned Bits) {
  if (Bits <= 64)
    return B.CreateBitOrPointerCast(
        copyThroughRegister(B, B.CreateBitOrPointerCast(V, B.getIntNTy(Bits))),
        V->getType());
  auto [Low, High] = splitInteger(B, V);
  Low = B.CreateFreeze(Low);
  return joinInteger(B, Low, B.CreateFreeze(High), V->getType());
}

/// The first libNVVM cannot select a subtraction with a borrow.
static Value *splitSubtraction(IRBuilderBase &B, Instruction &I) {
  if (I.getType()->isVectorTy())
    return scalarize(B, I);
  auto [XLow, XHigh] = splitInteger(B, I.getOperand(0));
  auto [YLow, YHigh] = splitInteger(B, I.getOperand(1));
  Value *Low = B.CreateSub(XLow, YLow);
  Value *High = B.CreateSub(XHigh, YHigh);
  Value *Borrow = B.CreateZExt(B.CreateICmpULT(XLow, YLow), High->getType());
  return joinInteger(B, Low, B.CreateSub(High, Borrow), I.getType());
}

/// By default libNVVM fuses a product with any sum, whatever their flags say.
static Value *preventFusion(Downgrade &D, IRBuilderBase &B, Instruction &I) {
  auto Forbids = [](const User *U) {
    const auto *Op = dyn_cast<BinaryOperator>(U);
    // A negation works on the bits, and may lead to any sum.
    return Op ? !Op->hasAllowContract() : isa<BitCastInst>(U);
  };
  Type *Ty = I.getType();
  if (!Forbids(&I) && none_of(I.users(), Forbids))
    return nullptr;
  if (Ty->isVectorTy())
    return scalarize(B, I);
  if (Ty->isHalfTy())
    return promoteFloat(B, I);
  if (!Ty->isFloatTy() && !Ty->isDoubleTy())
    return nullptr;
  return D.callOldIntrinsic(
      B, Ty->isFloatTy() ? "llvm.nvvm.mul.rn.f" : "llvm.nvvm.mul.rn.d", Ty,
      {I.getOperand(0), I.getOperand(1)});
}

static StringRef getPTXSpaceName(unsigned Space) {
  switch (Space) {
  case PTXGlobal:
    return "global";
  case PTXShared:
    return "shared";
  case PTXConstant:
    return "constant";
  case PTXLocal:
    return "local";
  default:
    return "";
  }
}

/// libNVVM converts only to and from generic pointers, and the first one did
/// that with intrinsics.
static Value *legalizeAddrSpaceCast(Downgrade &D, IRBuilderBase &B,
                                    AddrSpaceCastInst &Cast) {
  unsigned From = Cast.getSrcAddressSpace(), To = Cast.getDestAddressSpace();
  Value *V = Cast.getPointerOperand();
  Type *Ty = Cast.getType();
  if (From && To) {
    Value *Generic =
        B.Insert(new AddrSpaceCastInst(V, Ty->getWithNewType(B.getPtrTy())));
    return B.Insert(new AddrSpaceCastInst(Generic, Ty));
  }
  StringRef Space = getPTXSpaceName(From ? From : To);
  if (!D.is32() || Space.empty())
    return nullptr;
  if (Ty->isVectorTy())
    return scalarize(B, Cast);
  std::string Name = (From ? Space + ".to.gen" : "gen.to." + Space).str();
  return D.callOldIntrinsic(
      B, "llvm.nvvm.ptr." + Name + getSuffix(Ty) + getSuffix(V->getType()), Ty,
      V);
}

/// libNVVM takes an address in inline assembly only as an integer.
static Value *legalizeAsm(Downgrade &D, IRBuilderBase &B, CallInst &Call) {
  auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm || Call.hasOperandBundles())
    return nullptr;
  auto AsInteger = [&](Type *Ty) {
    return Ty->isPointerTy() ? D.M.getDataLayout().getIntPtrType(Ty) : Ty;
  };
  SmallVector<Value *> Args;
  SmallVector<Type *> Params;
  for (auto [N, Arg] : enumerate(Call.args())) {
    Args.push_back(Call.getParamElementType(N)
                       ? Arg.get()
                       : B.CreatePtrToInt(Arg, AsInteger(Arg->getType())));
    Params.push_back(Args.back()->getType());
  }
  auto *Ty =
      FunctionType::get(AsInteger(Call.getType()), Params, /*isVarArg=*/false);
  if (Ty == Call.getFunctionType())
    return nullptr;
  CallInst *New = B.CreateCall(InlineAsm::get(Ty, Asm->getAsmString(),
                                              Asm->getConstraintString(),
                                              Asm->hasSideEffects()),
                               Args);
  // What it was said to access through its arguments, it now accesses
  // otherwise.
  New->setAttributes(AttributeList::get(
      B.getContext(), Call.getAttributes().getFnAttrs(), {}, {}));
  if (!Call.doesNotAccessMemory())
    New->removeFnAttr(Attribute::Memory);
  for (unsigned N : seq<unsigned>(Args.size()))
    if (Call.getParamElementType(N))
      New->addParamAttr(N, Call.getParamAttr(N, Attribute::ElementType));
  return B.CreateIntToPtr(New, Call.getType());
}

Value *downgrade::legalizeForLibNVVM(Downgrade &D, IRBuilderBase &B,
                                     Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::AddrSpaceCast:
    return legalizeAddrSpaceCast(D, B, cast<AddrSpaceCastInst>(I));
  case Instruction::Call:
    return legalizeAsm(D, B, cast<CallInst>(I));
  case Instruction::FMul:
    return preventFusion(D, B, I);
  case Instruction::Sub:
    return D.is32() && I.getType()->getScalarSizeInBits() > 64
               ? splitSubtraction(B, I)
               : nullptr;
  default:
    return nullptr;
  }
}
