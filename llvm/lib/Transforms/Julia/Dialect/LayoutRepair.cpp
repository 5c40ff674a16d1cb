//===- LayoutRepair.cpp - Keep Julia's field offsets ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia's runtime and its other code fill memory by Julia's layout. Where the
/// alignment of i128 moves a field, the type is replaced by explicit offsets:
///
///   getelementptr { i64, i128 }, ptr %p, i32 0, i32 1
///     ->  getelementptr i8, ptr %p, i64 8
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/LayoutRepair.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

class LayoutRepair::Rewriter {
public:
  Rewriter(LayoutRepair &Layouts, Module &M)
      : Layouts(Layouts), TargetDL(Layouts.TargetDL), OtherDL(Layouts.OtherDL),
        M(M) {}

  bool run();

private:
  /// Each caller rewrites what differs.
  bool differs(Type *Ty) {
    bool Differs = Layouts.differs(Ty);
    Changed |= Differs;
    return Differs;
  }

  Type *getBytes(Type *Ty) const;
  Type *getMemoryType(Type *Ty);
  uint64_t getOffset(Type *Ty, unsigned Index) const;
  Constant *pad(Constant *C);
  Constant *repairAddresses(Constant *C);
  AttributeList repair(AttributeList Attrs, unsigned NumArgs);
  void repair(GlobalVariable &GV);
  void repair(Instruction &I);
  Value *load(IRBuilderBase &B, LoadInst &Whole, Type *Ty, uint64_t Offset);
  void store(IRBuilderBase &B, StoreInst &Whole, Value *V, uint64_t Offset);

  LayoutRepair &Layouts;
  const DataLayout &TargetDL;
  const DataLayout &OtherDL;
  Module &M;
  DenseMap<Constant *, Constant *> Repaired;
  bool Changed = false;
};

LayoutRepair::LayoutRepair(const DataLayout &Target, Align Other,
                           std::function<bool()> HasOther)
    : TargetDL(Target), OtherDL(Target.getStringRepresentation() +
                                "-i128:" + std::to_string(8 * Other.value())),
      HasOther(std::move(HasOther)) {}

static unsigned getNumElements(Type *Ty) {
  return Ty->isStructTy() ? Ty->getStructNumElements()
                          : Ty->getArrayNumElements();
}

bool LayoutRepair::dependsOnAlignment(Type *Ty) {
  if (!Ty->isSized() || Ty->isScalableTy())
    return false;
  if (auto It = Dependent.find(Ty); It != Dependent.end())
    return It->second;
  bool Result = TargetDL.getTypeAllocSize(Ty) != OtherDL.getTypeAllocSize(Ty);
  if (auto *Struct = dyn_cast<StructType>(Ty))
    Result |= TargetDL.getStructLayout(Struct)->getMemberOffsets() !=
              OtherDL.getStructLayout(Struct)->getMemberOffsets();
  if (Ty->isAggregateType())
    Result |= any_of(Ty->subtypes(), [&](Type *Element) {
      return dependsOnAlignment(Element);
    });
  return Dependent[Ty] = Result;
}

bool LayoutRepair::differs(Type *Ty) {
  return dependsOnAlignment(Ty) && HasOther();
}

MaybeAlign LayoutRepair::getOtherAlign(Type *Ty) const {
  if (!Ty->isSized() ||
      TargetDL.getABITypeAlign(Ty) == OtherDL.getABITypeAlign(Ty) ||
      !HasOther())
    return std::nullopt;
  return OtherDL.getABITypeAlign(Ty);
}

Type *LayoutRepair::Rewriter::getBytes(Type *Ty) const {
  return ArrayType::get(Type::getInt8Ty(Ty->getContext()),
                        OtherDL.getTypeAllocSize(Ty));
}

/// A type with the size that Julia gives \p Ty. References stay where Julia has
/// them, since root placement finds them by the type of their memory.
Type *LayoutRepair::Rewriter::getMemoryType(Type *Ty) {
  if (!differs(Ty))
    return Ty;
  if (!containsSpecialPointer(Ty))
    return getBytes(Ty);
  if (Ty->isArrayTy())
    return ArrayType::get(getMemoryType(Ty->getArrayElementType()),
                          Ty->getArrayNumElements());
  SmallVector<Type *> Parts;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset > End)
      Parts.push_back(
          ArrayType::get(Type::getInt8Ty(M.getContext()), Offset - End));
  };
  for (auto [Index, Member] : enumerate(Ty->subtypes())) {
    PadTo(getOffset(Ty, Index));
    Parts.push_back(getMemoryType(Member));
    End = getOffset(Ty, Index) + OtherDL.getTypeAllocSize(Member);
  }
  PadTo(OtherDL.getTypeAllocSize(Ty));
  return StructType::get(M.getContext(), Parts, /*isPacked=*/true);
}

uint64_t LayoutRepair::Rewriter::getOffset(Type *Ty, unsigned Index) const {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return OtherDL.getStructLayout(Struct)->getElementOffset(Index);
  return Index * OtherDL.getTypeAllocSize(Ty->getArrayElementType());
}

/// A packed struct with the bytes that Julia's layout gives \p C.
Constant *LayoutRepair::Rewriter::pad(Constant *C) {
  Type *Ty = C->getType();
  if (!differs(Ty))
    return C;
  if (C->isNullValue())
    return Constant::getNullValue(getBytes(Ty));
  if (isa<UndefValue>(C))
    return UndefValue::get(getBytes(Ty));

  SmallVector<Constant *> Parts;
  uint64_t End = 0;
  auto Append = [&](Constant *Part) {
    Parts.push_back(Part);
    End += TargetDL.getTypeAllocSize(Part->getType());
  };
  auto *Byte = Type::getInt8Ty(C->getContext());
  auto PadTo = [&](uint64_t Offset) {
    if (Offset > End)
      Append(Constant::getNullValue(ArrayType::get(Byte, Offset - End)));
  };
  if (auto *Integer = dyn_cast<ConstantInt>(C)) {
    for (unsigned Bit = 0; Bit < Integer->getBitWidth(); Bit += 8)
      Append(ConstantInt::get(Byte, Integer->getValue().lshr(Bit).trunc(8)));
  } else if (Ty->isAggregateType()) {
    for (unsigned I = 0, E = getNumElements(Ty); I != E; ++I) {
      PadTo(getOffset(Ty, I));
      Append(pad(C->getAggregateElement(I)));
    }
  } else {
    return C;
  }
  PadTo(OtherDL.getTypeAllocSize(Ty));
  return ConstantStruct::getAnon(C->getContext(), Parts, /*Packed=*/true);
}

Constant *LayoutRepair::Rewriter::repairAddresses(Constant *C) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  if (Constant *Known = Repaired.lookup(C))
    return Known;
  SmallVector<Constant *> Operands;
  for (Value *Operand : C->operand_values())
    Operands.push_back(repairAddresses(cast<Constant>(Operand)));

  Constant *Result = nullptr;
  auto *GEP = dyn_cast<GEPOperator>(C);
  APInt Offset(GEP ? OtherDL.getIndexTypeSizeInBits(C->getType()) : 1, 0);
  LLVMContext &Ctx = C->getContext();
  if (GEP && differs(GEP->getSourceElementType()) &&
      GEP->accumulateConstantOffset(OtherDL, Offset))
    Result = ConstantExpr::getGetElementPtr(Type::getInt8Ty(Ctx), Operands[0],
                                            ConstantInt::get(Ctx, Offset),
                                            GEP->getNoWrapFlags());
  else if (auto *Expr = dyn_cast<ConstantExpr>(C))
    Result = Expr->getWithOperands(Operands);
  else if (auto *Struct = dyn_cast<StructType>(C->getType()))
    Result = ConstantStruct::get(Struct, Operands);
  else if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    Result = ConstantArray::get(Array, Operands);
  else
    Result = ConstantVector::get(Operands);
  return Repaired[C] = Result;
}

AttributeList LayoutRepair::Rewriter::repair(AttributeList Attrs,
                                             unsigned NumArgs) {
  LLVMContext &Ctx = M.getContext();
  for (unsigned I = 0; I != NumArgs; ++I) {
    for (Attribute::AttrKind Kind :
         {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet}) {
      Attribute Attr = Attrs.getParamAttr(I, Kind);
      if (!Attr.isValid() || !differs(Attr.getValueAsType()))
        continue;
      Type *Ty = Attr.getValueAsType();
      AttrBuilder New(Ctx);
      New.addTypeAttr(Kind, getMemoryType(Ty));
      New.addAlignmentAttr(
          Attrs.getParamAlignment(I).value_or(OtherDL.getABITypeAlign(Ty)));
      Attrs = Attrs.addParamAttributes(Ctx, I, New);
    }
  }
  return Attrs;
}

void LayoutRepair::Rewriter::repair(GlobalVariable &GV) {
  if (GV.hasInitializer())
    GV.setInitializer(repairAddresses(GV.getInitializer()));
  Type *Ty = GV.getValueType();
  if (!differs(Ty))
    return;
  Constant *Initializer =
      GV.hasInitializer() ? pad(GV.getInitializer()) : nullptr;
  auto *New =
      new GlobalVariable(M, Initializer ? Initializer->getType() : getBytes(Ty),
                         GV.isConstant(), GV.getLinkage(), Initializer, "", &GV,
                         GV.getThreadLocalMode(), GV.getAddressSpace());
  New->copyAttributesFrom(&GV);
  New->copyMetadata(&GV, 0);
  New->setAlignment(GV.getAlign().value_or(OtherDL.getABITypeAlign(Ty)));
  New->takeName(&GV);
  // Replacing a global changes the constants that are built from it.
  Repaired.clear();
  GV.replaceAllUsesWith(New);
  GV.eraseFromParent();
}

Value *LayoutRepair::Rewriter::load(IRBuilderBase &B, LoadInst &Whole, Type *Ty,
                                    uint64_t Offset) {
  if (!Ty->isAggregateType() || !differs(Ty))
    return B.CreateAlignedLoad(
        Ty,
        B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Whole.getPointerOperand(),
                                     Offset),
        commonAlignment(Whole.getAlign(), Offset), Whole.isVolatile());
  Value *Result = PoisonValue::get(Ty);
  for (unsigned I = 0, E = getNumElements(Ty); I != E; ++I)
    Result = B.CreateInsertValue(Result,
                                 load(B, Whole,
                                      ExtractValueInst::getIndexedType(Ty, I),
                                      Offset + getOffset(Ty, I)),
                                 I);
  return Result;
}

void LayoutRepair::Rewriter::store(IRBuilderBase &B, StoreInst &Whole, Value *V,
                                   uint64_t Offset) {
  Type *Ty = V->getType();
  if (!Ty->isAggregateType() || !differs(Ty)) {
    B.CreateAlignedStore(V,
                         B.CreateConstInBoundsGEP1_64(
                             B.getInt8Ty(), Whole.getPointerOperand(), Offset),
                         commonAlignment(Whole.getAlign(), Offset),
                         Whole.isVolatile());
    return;
  }
  for (unsigned I = 0, E = getNumElements(Ty); I != E; ++I)
    store(B, Whole, B.CreateExtractValue(V, I), Offset + getOffset(Ty, I));
}

void LayoutRepair::Rewriter::repair(Instruction &I) {
  for (Use &U : I.operands())
    if (auto *C = dyn_cast<Constant>(U))
      U.set(repairAddresses(C));

  IRBuilder<> B(&I);
  Value *New = nullptr;
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->setAttributes(repair(Call->getAttributes(), Call->arg_size()));
  } else if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    if (differs(Alloca->getAllocatedType()))
      Alloca->setAllocatedType(getMemoryType(Alloca->getAllocatedType()));
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (differs(GEP->getSourceElementType()))
      New = B.CreatePtrAdd(GEP->getPointerOperand(),
                           emitGEPOffset(&B, OtherDL, GEP), "",
                           GEP->getNoWrapFlags());
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    if (I.getType()->isAggregateType() && differs(I.getType()))
      New = load(B, *Load, I.getType(), 0);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *V = Store->getValueOperand();
    if (V->getType()->isAggregateType() && differs(V->getType())) {
      store(B, *Store, V, 0);
      I.eraseFromParent();
    }
  }
  if (New) {
    New->takeName(&I);
    I.replaceAllUsesWith(New);
    I.eraseFromParent();
  }
}

bool LayoutRepair::Rewriter::run() {
  for (GlobalVariable &GV : make_early_inc_range(M.globals()))
    repair(GV);
  for (Function &F : M) {
    F.setAttributes(repair(F.getAttributes(), F.arg_size()));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      repair(I);
  }
  return Changed;
}

bool LayoutRepair::run(Module &M) { return Rewriter(*this, M).run(); }
