//===- Legalize.cpp - Operations that a back end lacks --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

/// A back end may move the addresses in a byval kernel parameter to a space of
/// their own, and do so for only one side of a comparison. It leaves integers
/// alone.
static void legalizeComparison(const DeviceModule &DM, ICmpInst &Compare) {
  Type *Ty = Compare.getOperand(0)->getType();
  if (!Ty->isPointerTy() || !DM.isKernel(*Compare.getFunction()) ||
      none_of(Compare.operands(), [](const Value *V) {
        const auto *Arg = dyn_cast<Argument>(getUnderlyingObject(V, 32));
        return Arg && Arg->hasByValAttr();
      }))
    return;
  IRBuilder<> B(&Compare);
  for (Use &U : Compare.operands())
    U.set(B.CreatePtrToInt(U, DM.M.getDataLayout().getIntPtrType(Ty)));
}

/// InstCombine joins two casts through the generic space, as in code that first
/// tests where an address points. Back ends select only the halves.
static void legalizeCast(const DeviceModule &DM, AddrSpaceCastInst &Cast) {
  const DeviceTarget &T = DM.Target;
  auto IsSpecific = [&](unsigned AS) {
    return is_contained(
        {T.Spaces.Global, T.Spaces.Shared, T.Spaces.Constant, T.Spaces.Private},
        AS);
  };
  if (!IsSpecific(Cast.getSrcAddressSpace()) ||
      !IsSpecific(Cast.getDestAddressSpace()) ||
      DM.TM.isNoopAddrSpaceCast(Cast.getSrcAddressSpace(),
                                Cast.getDestAddressSpace()))
    return;
  IRBuilder<> B(&Cast);
  Type *Generic = Cast.getType()->getWithNewType(B.getPtrTy(T.Spaces.Generic));
  Cast.setOperand(0, B.CreateAddrSpaceCast(Cast.getPointerOperand(), Generic));
}

/// Julia calls memcmp for === of large structs. No GPU has a C library.
static void defineMemcmp(Module &M) {
  Function *F = M.getFunction("memcmp");
  IRBuilder<> B(M.getContext());
  if (!F || !F->isDeclaration() ||
      F->getFunctionType() !=
          FunctionType::get(B.getInt32Ty(),
                            {B.getPtrTy(), B.getPtrTy(), B.getInt64Ty()},
                            false))
    return;
  F->setLinkage(GlobalValue::InternalLinkage);
  auto AddBlock = [&] { return BasicBlock::Create(M.getContext(), "", F); };
  BasicBlock *Entry = AddBlock();
  BasicBlock *Test = AddBlock();
  BasicBlock *Compare = AddBlock();
  BasicBlock *Differ = AddBlock();
  BasicBlock *Same = AddBlock();
  B.SetInsertPoint(Entry);
  B.CreateBr(Test);
  B.SetInsertPoint(Test);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpEQ(Index, F->getArg(2)), Same, Compare);
  B.SetInsertPoint(Compare);
  auto Load = [&](Value *Base) {
    return B.CreateZExt(
        B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Base, Index)),
        B.getInt32Ty());
  };
  Value *Left = Load(F->getArg(0));
  Value *Difference = B.CreateSub(Left, Load(F->getArg(1)));
  Index->addIncoming(B.getInt64(0), Entry);
  Index->addIncoming(B.CreateAdd(Index, B.getInt64(1)), Compare);
  B.CreateCondBr(B.CreateIsNull(Difference), Test, Differ);
  B.SetInsertPoint(Differ);
  B.CreateRet(Difference);
  B.SetInsertPoint(Same);
  B.CreateRet(B.getInt32(0));
}

void DeviceLegalizePass::lower(DeviceModule &DM) {
  defineMemcmp(DM.M);
  for (Function &F : DM.M) {
    // An expansion may split blocks.
    for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
      if (I->isAtomic())
        legalizeAtomic(DM, *I);
      else if (auto *Compare = dyn_cast<ICmpInst>(I))
        legalizeComparison(DM, *Compare);
      else if (auto *Cast = dyn_cast<AddrSpaceCastInst>(I))
        legalizeCast(DM, *Cast);
      else
        legalizeArithmetic(DM, *I);
    }
  }
}
