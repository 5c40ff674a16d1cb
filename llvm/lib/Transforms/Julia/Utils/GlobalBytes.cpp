//===- GlobalBytes.cpp - Spell a variable as its bytes --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/Utils/GlobalBytes.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {
/// The memory that a constant fills. Padding is zero.
class Image {
public:
  Image(Constant *C, const DataLayout &DL)
      : DL(DL), Bytes(DL.getTypeAllocSize(C->getType())) {
    write(C, 0);
  }

  Constant *get(LLVMContext &Ctx) const;

private:
  void write(Constant *C, uint64_t BitOffset);

  const DataLayout &DL;
  SmallVector<uint8_t> Bytes;
  /// What only a linker knows, by ascending offset in bytes.
  SmallVector<std::pair<uint64_t, Constant *>> Addresses;
};
} // namespace

void Image::write(Constant *C, uint64_t BitOffset) {
  if (isa<UndefValue>(C) || C->isNullValue())
    return;
  Type *Ty = C->getType();
  if (!isa<ConstantExpr>(C) && (Ty->isAggregateType() || Ty->isVectorTy())) {
    auto *Struct = dyn_cast<StructType>(Ty);
    for (unsigned I = 0; Constant *Part = C->getAggregateElement(I); ++I) {
      // Unlike an array, a vector has no padding between its elements.
      uint64_t Offset =
          Struct ? DL.getStructLayout(Struct)->getElementOffsetInBits(I)
          : Ty->isVectorTy() ? I * DL.getTypeSizeInBits(Part->getType())
                             : I * DL.getTypeAllocSizeInBits(Part->getType());
      write(Part, BitOffset + Offset);
    }
    return;
  }
  if (!isa<ConstantInt, ConstantFP>(C)) {
    Addresses.emplace_back(BitOffset / 8, C);
    return;
  }
  APInt Bits = isa<ConstantInt>(C)
                   ? C->getUniqueInteger()
                   : cast<ConstantFP>(C)->getValue().bitcastToAPInt();
  const unsigned Skipped = BitOffset % 8;
  Bits = Bits.zext(alignTo(Skipped + Bits.getBitWidth(), 8)) << Skipped;
  for (unsigned I = 0; I != Bits.getBitWidth() / 8; ++I)
    Bytes[BitOffset / 8 + I] |= Bits.extractBitsAsZExtValue(8, 8 * I);
}

Constant *Image::get(LLVMContext &Ctx) const {
  if (Addresses.empty())
    return ConstantDataArray::get(Ctx, Bytes);
  SmallVector<Constant *> Parts;
  uint64_t Done = 0;
  auto AddBytesUpTo = [&](uint64_t End) {
    if (End > Done)
      Parts.push_back(
          ConstantDataArray::get(Ctx, ArrayRef(Bytes).slice(Done, End - Done)));
  };
  bool IsPacked = false;
  for (auto [Offset, Address] : Addresses) {
    AddBytesUpTo(Offset);
    Parts.push_back(Address);
    Done = Offset + DL.getTypeAllocSize(Address->getType());
    IsPacked |= !isAligned(DL.getABITypeAlign(Address->getType()), Offset);
  }
  AddBytesUpTo(Bytes.size());
  return ConstantStruct::getAnon(Ctx, Parts, IsPacked);
}

void julia::retypeAsBytes(GlobalVariable &GV) {
  const DataLayout &DL = GV.getDataLayout();
  LLVMContext &Ctx = GV.getContext();
  Type *Ty = ArrayType::get(Type::getInt8Ty(Ctx),
                            DL.getTypeAllocSize(GV.getValueType()));
  if (Ty == GV.getValueType())
    return;
  Constant *Old = GV.hasInitializer() ? GV.getInitializer() : nullptr;
  Constant *Initializer = Old ? UndefValue::get(Ty) : nullptr;
  if (Old && !isa<UndefValue>(Old)) {
    Initializer = Old->isNullValue() ? Constant::getNullValue(Ty)
                                     : Image(Old, DL).get(Ctx);
    Ty = Initializer->getType();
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
