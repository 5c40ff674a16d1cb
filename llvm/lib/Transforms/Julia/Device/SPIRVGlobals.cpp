//===- SPIRVGlobals.cpp - Variables for SPIR-V ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A variable becomes an array of bytes if SPIR-V lacks its type. So does one
/// that an initializer points into, because there the back end takes the offset
/// in bytes for an index.
///
//===----------------------------------------------------------------------===//

#include "SPIRVLowering.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::julia;

/// Writes \p C to \p Bytes, which are zero. Fails if it holds an address.
static bool writeBytes(Constant *C, MutableArrayRef<uint8_t> Bytes,
                       const DataLayout &DL) {
  if (isa<UndefValue>(C) || C->isNullValue())
    return true;
  Type *Ty = C->getType();
  if (Ty->isAggregateType() || Ty->isVectorTy()) {
    auto *Struct = dyn_cast<StructType>(Ty);
    for (unsigned I = 0; Constant *Part = C->getAggregateElement(I); ++I) {
      uint64_t Offset = Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                               : I * DL.getTypeAllocSize(Part->getType());
      if (Offset > Bytes.size() ||
          !writeBytes(Part, Bytes.drop_front(Offset), DL))
        return false;
    }
    return !isa<ConstantExpr>(C);
  }
  if (!isa<ConstantInt, ConstantFP>(C))
    return false;
  APInt Bits = isa<ConstantInt>(C)
                   ? C->getUniqueInteger()
                   : cast<ConstantFP>(C)->getValue().bitcastToAPInt();
  for (uint8_t &Byte : Bytes.take_front(DL.getTypeStoreSize(Ty))) {
    Byte = Bits.zextOrTrunc(8).getZExtValue();
    Bits.lshrInPlace(std::min(8U, Bits.getBitWidth()));
  }
  return true;
}

static void retypeAsBytes(GlobalVariable &GV) {
  const DataLayout &DL = GV.getDataLayout();
  LLVMContext &Ctx = GV.getContext();
  auto *Ty = ArrayType::get(Type::getInt8Ty(Ctx),
                            DL.getTypeAllocSize(GV.getValueType()));
  if (Ty == GV.getValueType())
    return;
  Constant *Old = GV.hasInitializer() ? GV.getInitializer() : nullptr;
  Constant *Initializer = Old ? UndefValue::get(Ty) : nullptr;
  if (Old && Old->isNullValue()) {
    Initializer = Constant::getNullValue(Ty);
  } else if (Old && !isa<UndefValue>(Old)) {
    SmallVector<uint8_t> Bytes(Ty->getNumElements());
    if (!writeBytes(Old, Bytes, DL))
      return;
    Initializer = ConstantDataArray::get(Ctx, Bytes);
  }
  auto *New = new GlobalVariable(*GV.getParent(), Ty, GV.isConstant(),
                                 GV.getLinkage(), Initializer, "", &GV,
                                 GV.getThreadLocalMode(), GV.getAddressSpace());
  New->copyAttributesFrom(&GV);
  New->setAlignment(DL.getPreferredAlign(&GV));
  New->takeName(&GV);
  GV.replaceAllUsesWith(New);
  GV.eraseFromParent();
}

using GlobalSet = SmallSetVector<GlobalVariable *, 8>;

/// Folds the expressions in \p C, such as the ptrtoint of inttoptr that the
/// back end cannot write. Adds what they point into to \p Entered.
static Constant *fold(Constant *C, const DataLayout &DL, GlobalSet &Entered) {
  if (isa<ConstantArray, ConstantStruct>(C)) {
    SmallVector<Constant *> Parts;
    for (Value *Part : C->operand_values())
      Parts.push_back(fold(cast<Constant>(Part), DL, Entered));
    if (auto *Struct = dyn_cast<StructType>(C->getType()))
      return ConstantStruct::get(Struct, Parts);
    return ConstantArray::get(cast<ArrayType>(C->getType()), Parts);
  }
  C = ConstantFoldConstant(C, DL);
  GlobalValue *Base = nullptr;
  APInt Offset;
  if (IsConstantOffsetFromGlobal(C->stripPointerCasts(), Base, Offset, DL) &&
      isa<GlobalVariable>(Base) && !Offset.isZero())
    Entered.insert(cast<GlobalVariable>(Base));
  return C;
}

void spirv::simplifyGlobals(Module &M) {
  GlobalSet Retyped;
  for (GlobalVariable &GV : M.globals()) {
    if (GV.hasInitializer())
      GV.setInitializer(fold(GV.getInitializer(), M.getDataLayout(), Retyped));
    if (hasNoLayout(GV.getValueType()))
      Retyped.insert(&GV);
  }
  for (GlobalVariable *GV : Retyped)
    retypeAsBytes(*GV);
}
