//===- Layout.cpp - Keep Julia's layout on a GPU --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The host fills memory by Julia's layout, so that layout must hold on the
/// device too. The two differ in one thing: Julia aligns i128 to 8 bytes up to
/// 1.11 and to 16 from 1.12, NVPTX to 16, and AMDGPU to 8. Where that moves a
/// field, the type is replaced by explicit offsets:
///
///   getelementptr { i64, i128 }, ptr %p, i32 0, i32 1
///     ->  getelementptr i8, ptr %p, i64 8
///
/// This has to be the first pass, because any other may fold such an address
/// with the target's layout.
///
//===----------------------------------------------------------------------===//

#include "../LLVMCompat.h"
#include "DeviceModule.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
class LayoutRepair {
public:
  explicit LayoutRepair(DeviceModule &DM)
      : DM(DM), TargetDL(DM.M.getDataLayout()),
        OtherDL(TargetDL.getStringRepresentation() +
                (targetAlignsTo16() ? "-i128:64" : "-i128:128")) {}

  void run();
  bool differs(Type *Ty);

private:
  bool targetAlignsTo16() const {
    return TargetDL.getABIIntegerTypeAlignment(128) == 16;
  }
  bool dependsOnAlignment(Type *Ty);

  Type *getBytes(Type *Ty) const;
  uint64_t getOffset(Type *Ty, unsigned Index) const;
  Constant *pad(Constant *C);
  Constant *repairAddresses(Constant *C);
  AttributeList repair(AttributeList Attrs, unsigned NumArgs);
  void repair(GlobalVariable &GV);
  void repair(Instruction &I);
  Value *load(IRBuilderBase &B, LoadInst &Whole, Type *Ty, uint64_t Offset);
  void store(IRBuilderBase &B, StoreInst &Whole, Value *V, uint64_t Offset);

  DeviceModule &DM;
  const DataLayout &TargetDL;
  /// The target's layout with the other alignment of i128. It is Julia's
  /// wherever differs() holds.
  const DataLayout OtherDL;
  DenseMap<Type *, bool> Dependent;
  DenseMap<Constant *, Constant *> Repaired;
};
} // namespace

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

/// Whether Julia lays out \p Ty differently from the target.
bool LayoutRepair::differs(Type *Ty) {
  return dependsOnAlignment(Ty) &&
         DM.D.has(Feature::Int128Align16) != targetAlignsTo16();
}

Type *LayoutRepair::getBytes(Type *Ty) const {
  return ArrayType::get(Type::getInt8Ty(Ty->getContext()),
                        OtherDL.getTypeAllocSize(Ty));
}

uint64_t LayoutRepair::getOffset(Type *Ty, unsigned Index) const {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return OtherDL.getStructLayout(Struct)->getElementOffset(Index);
  return Index * OtherDL.getTypeAllocSize(Ty->getArrayElementType());
}

/// A packed struct with the bytes that Julia's layout gives \p C.
Constant *LayoutRepair::pad(Constant *C) {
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

Constant *LayoutRepair::repairAddresses(Constant *C) {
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

AttributeList LayoutRepair::repair(AttributeList Attrs, unsigned NumArgs) {
  LLVMContext &Ctx = DM.M.getContext();
  for (unsigned I = 0; I != NumArgs; ++I) {
    for (Attribute::AttrKind Kind :
         {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet}) {
      Attribute Attr = Attrs.getParamAttr(I, Kind);
      if (!Attr.isValid() || !differs(Attr.getValueAsType()))
        continue;
      Type *Ty = Attr.getValueAsType();
      AttrBuilder New(Ctx);
      New.addTypeAttr(Kind, getBytes(Ty));
      New.addAlignmentAttr(
          Attrs.getParamAlignment(I).value_or(OtherDL.getABITypeAlign(Ty)));
      Attrs = Attrs.addParamAttributes(Ctx, I, New);
    }
  }
  return Attrs;
}

void LayoutRepair::repair(GlobalVariable &GV) {
  if (GV.hasInitializer())
    GV.setInitializer(repairAddresses(GV.getInitializer()));
  Type *Ty = GV.getValueType();
  if (!differs(Ty))
    return;
  Constant *Initializer =
      GV.hasInitializer() ? pad(GV.getInitializer()) : nullptr;
  auto *New = new GlobalVariable(
      DM.M, Initializer ? Initializer->getType() : getBytes(Ty),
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

Value *LayoutRepair::load(IRBuilderBase &B, LoadInst &Whole, Type *Ty,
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

void LayoutRepair::store(IRBuilderBase &B, StoreInst &Whole, Value *V,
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

void LayoutRepair::repair(Instruction &I) {
  for (Use &U : I.operands())
    if (auto *C = dyn_cast<Constant>(U))
      U.set(repairAddresses(C));

  IRBuilder<> B(&I);
  Value *New = nullptr;
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->setAttributes(repair(Call->getAttributes(), Call->arg_size()));
  } else if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    if (differs(Alloca->getAllocatedType()))
      Alloca->setAllocatedType(getBytes(Alloca->getAllocatedType()));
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

void LayoutRepair::run() {
  for (GlobalVariable &GV : make_early_inc_range(DM.M.globals()))
    repair(GV);
  for (Function &F : DM.M) {
    F.setAttributes(repair(F.getAttributes(), F.arg_size()));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      repair(I);
  }
}

bool julia::hasJuliaLayout(DeviceModule &DM, Type *Ty) {
  return !Ty->isAggregateType() || !LayoutRepair(DM).differs(Ty);
}

/// Whether \p I may have been valid only because a pointer had the size that
/// \p Old gives it.
static bool dependsOnPointerSize(const Instruction &I, const DataLayout &Old) {
  auto IsResized = [&](const Value *V) {
    if (!V->getType()->isPtrOrPtrVectorTy())
      return false;
    const DataLayout &New = I.getDataLayout();
    unsigned AS = V->getType()->getPointerAddressSpace();
    return Old.getPointerSizeInBits(AS) != New.getPointerSizeInBits(AS) ||
           Old.getIndexSizeInBits(AS) != New.getIndexSizeInBits(AS);
  };
  return (I.isAtomic() || isa<CastInst, IntrinsicInst>(I)) &&
         (IsResized(&I) || any_of(I.operand_values(), IsResized));
}

static Error checkPointerSizes(Module &M, const DataLayout &Old) {
  // The rules of the target itself hold only after retargeting.
  M.setTargetTriple(asTripleArgument(Triple()));
  std::string Why;
  raw_string_ostream OS(Why);
  for (Function &F : M)
    if (any_of(instructions(F),
               [&](Instruction &I) { return dependsOnPointerSize(I, Old); }) &&
        verifyFunction(F, &OS))
      return createStringError("function " + F.getName() +
                               " does not fit the sizes of this GPU's "
                               "pointers: " +
                               StringRef(Why).rtrim());
  return Error::success();
}

void DeviceLayoutPass::lower(DeviceModule &DM) {
  DataLayout Old = DM.M.getDataLayout();
  DM.M.setDataLayout(DM.TM.createDataLayout().getStringRepresentation() + "-" +
                     NonIntegralLayout.str());
  Error E = checkPointerSizes(DM.M, Old);
  DM.M.setTargetTriple(asTripleArgument(DM.TM.getTargetTriple()));
  if (E)
    return abandon(DM.M, ErrorKind::Device, toString(std::move(E)));
  if (DM.Opts.RepairLayout)
    LayoutRepair(DM).run();
  repairAlignments(DM.M);
}
