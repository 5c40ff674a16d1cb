//===- ExplicitLayout.cpp - Keep offsets under another layout -------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Utils/ExplicitLayout.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

class ExplicitLayout::Rewriter {
public:
  Rewriter(ExplicitLayout &Layouts, Module &M)
      : Layouts(Layouts), Intended(Layouts.Intended), Actual(Layouts.Actual),
        M(M), Ctx(M.getContext()) {}

  bool run();

private:
  /// Each caller rewrites what differs.
  bool differs(Type *Ty) {
    bool Differs = Layouts.differs(Ty);
    Changed |= Differs;
    return Differs;
  }

  Type *getBytes(uint64_t Size) const {
    return ArrayType::get(Type::getInt8Ty(Ctx), Size);
  }
  Type *getBytes(Type *Ty) const {
    return getBytes(Intended.getTypeAllocSize(Ty));
  }
  /// Calls \p Action with the index, type and offset of each field of \p Ty.
  void forEachField(Type *Ty,
                    function_ref<void(unsigned, Type *, uint64_t)> Action);
  void checkScalar(Type *Ty);

  Type *getMemoryType(Type *Ty);
  Constant *pad(Constant *C);
  Constant *fixAddresses(Constant *C);
  AttributeList fix(AttributeList Attrs, unsigned NumArgs);
  Value *splitAccess(IRBuilderBase &B, Instruction &Whole, Type *Ty,
                     Value *Stored, uint64_t Offset);
  void fix(GlobalVariable &GV);
  void fix(Instruction &I);

  ExplicitLayout &Layouts;
  const DataLayout &Intended;
  const DataLayout &Actual;
  Module &M;
  LLVMContext &Ctx;
  /// The global or instruction that is being rewritten.
  const Value *Place = nullptr;
  DenseMap<Constant *, Constant *> Fixed;
  bool Changed = false;
};

ExplicitLayout::~ExplicitLayout() = default;

bool ExplicitLayout::dependsOnLayout(Type *Ty) {
  if (!Ty->isSized() || Ty->isScalableTy())
    return false;
  if (auto It = Dependent.find(Ty); It != Dependent.end())
    return It->second;
  bool Result = Intended.getTypeAllocSize(Ty) != Actual.getTypeAllocSize(Ty);
  if (auto *Struct = dyn_cast<StructType>(Ty))
    Result |= Intended.getStructLayout(Struct)->getMemberOffsets() !=
              Actual.getStructLayout(Struct)->getMemberOffsets();
  if (Ty->isAggregateType())
    Result |= any_of(Ty->subtypes(),
                     [&](Type *Part) { return dependsOnLayout(Part); });
  return Dependent[Ty] = Result;
}

bool ExplicitLayout::differs(Type *Ty) {
  return dependsOnLayout(Ty) && applies();
}

void ExplicitLayout::Rewriter::forEachField(
    Type *Ty, function_ref<void(unsigned, Type *, uint64_t)> Action) {
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    for (auto [N, Field] : enumerate(Struct->elements()))
      Action(N, Field, Intended.getStructLayout(Struct)->getElementOffset(N));
    return;
  }
  Type *Element = Ty->getArrayElementType();
  for (uint64_t N : seq(Ty->getArrayNumElements()))
    Action(N, Element, N * Intended.getTypeAllocSize(Element));
}

void ExplicitLayout::Rewriter::checkScalar(Type *Ty) {
  if (Intended.getTypeStoreSize(Ty) != Actual.getTypeStoreSize(Ty))
    Layouts.cannotKeep("the size", *Ty, *Place);
}

/// A type with the intended size of \p Ty.
Type *ExplicitLayout::Rewriter::getMemoryType(Type *Ty) {
  if (!differs(Ty))
    return Ty;
  if (!Ty->isAggregateType() || !Layouts.needsFields(Ty))
    return getBytes(Ty);
  if (Ty->isArrayTy())
    return ArrayType::get(getMemoryType(Ty->getArrayElementType()),
                          Ty->getArrayNumElements());
  SmallVector<Type *> Parts;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset > End)
      Parts.push_back(getBytes(Offset - End));
  };
  forEachField(Ty, [&](unsigned, Type *Field, uint64_t Offset) {
    PadTo(Offset);
    Parts.push_back(getMemoryType(Field));
    End = Offset + Intended.getTypeAllocSize(Field);
  });
  PadTo(Intended.getTypeAllocSize(Ty));
  return StructType::get(Ctx, Parts, /*isPacked=*/true);
}

/// A constant with the intended bytes of \p C.
Constant *ExplicitLayout::Rewriter::pad(Constant *C) {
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
    End += Actual.getTypeAllocSize(Part->getType());
  };
  auto PadTo = [&](uint64_t Offset) {
    if (Offset < End)
      Layouts.cannotKeep("the layout", *Ty, *Place);
    if (Offset > End)
      Append(Constant::getNullValue(getBytes(Offset - End)));
  };
  if (Ty->isAggregateType()) {
    forEachField(Ty, [&](unsigned N, Type *, uint64_t Offset) {
      PadTo(Offset);
      Append(pad(C->getAggregateElement(N)));
    });
  } else if (Ty->isIntegerTy() && isa<ConstantInt>(C)) {
    // As an integer, it might take more room than it is meant to.
    const unsigned Size = Intended.getTypeStoreSize(Ty);
    APInt Bits = C->getUniqueInteger().zext(8 * Size);
    for (unsigned N : seq(Size)) {
      unsigned Byte = Intended.isLittleEndian() ? N : Size - 1 - N;
      Append(ConstantInt::get(Ctx, Bits.extractBits(8, 8 * Byte)));
    }
  } else {
    checkScalar(Ty);
    Append(C);
  }
  PadTo(Intended.getTypeAllocSize(Ty));
  return ConstantStruct::getAnon(Ctx, Parts, /*Packed=*/true);
}

Constant *ExplicitLayout::Rewriter::fixAddresses(Constant *C) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  if (Constant *Known = Fixed.lookup(C))
    return Known;
  SmallVector<Constant *> Ops;
  for (Value *Op : C->operand_values())
    Ops.push_back(fixAddresses(cast<Constant>(Op)));

  if (auto *Struct = dyn_cast<ConstantStruct>(C))
    return Fixed[C] = ConstantStruct::get(Struct->getType(), Ops);
  if (auto *Array = dyn_cast<ConstantArray>(C))
    return Fixed[C] = ConstantArray::get(Array->getType(), Ops);
  if (isa<ConstantVector>(C))
    return Fixed[C] = ConstantVector::get(Ops);
  if (auto *GEP = dyn_cast<GEPOperator>(C);
      GEP && differs(GEP->getSourceElementType())) {
    APInt Offset(Intended.getIndexTypeSizeInBits(C->getType()), 0);
    if (!C->getType()->isVectorTy() &&
        GEP->accumulateConstantOffset(Intended, Offset))
      return Fixed[C] = ConstantExpr::getGetElementPtr(
                 Type::getInt8Ty(Ctx), Ops[0], ConstantInt::get(Ctx, Offset),
                 GEP->getNoWrapFlags());
    Layouts.cannotKeep("a constant address in the layout",
                       *GEP->getSourceElementType(), *Place);
  }
  return Fixed[C] = cast<ConstantExpr>(C)->getWithOperands(Ops);
}

/// The type that the callee may assume the argument to be aligned for.
static Type *getAlignedPointee(AttributeSet Attrs) {
  for (Type *Ty :
       {Attrs.getByValType(), Attrs.getByRefType(), Attrs.getStructRetType()})
    if (Ty)
      return Ty;
  return nullptr;
}

AttributeList ExplicitLayout::Rewriter::fix(AttributeList Attrs,
                                            unsigned NumArgs) {
  for (unsigned N : seq(NumArgs)) {
    const AttributeSet Own = Attrs.getParamAttrs(N);
    for (Attribute A : Own) {
      if (!A.isTypeAttribute() || !differs(A.getValueAsType()))
        continue;
      AttrBuilder New(Ctx);
      New.addTypeAttr(A.getKindAsEnum(), getMemoryType(A.getValueAsType()));
      if (Type *Ty = getAlignedPointee(Own); Ty && !Own.getAlignment())
        New.addAlignmentAttr(Intended.getABITypeAlign(Ty));
      Attrs = Attrs.addParamAttributes(Ctx, N, New);
    }
  }
  return Attrs;
}

/// Does the part of the access \p Whole that has the type \p Ty and lies at
/// \p Offset. Stores \p Stored, or without it returns what is loaded.
Value *ExplicitLayout::Rewriter::splitAccess(IRBuilderBase &B,
                                             Instruction &Whole, Type *Ty,
                                             Value *Stored, uint64_t Offset) {
  if (!Ty->isAggregateType() || !differs(Ty)) {
    checkScalar(Ty);
    Value *Address = B.CreateInBoundsPtrAdd(getLoadStorePointerOperand(&Whole),
                                            B.getInt64(Offset));
    Align Alignment = commonAlignment(getLoadStoreAlignment(&Whole), Offset);
    if (Stored)
      return B.CreateAlignedStore(Stored, Address, Alignment,
                                  Whole.isVolatile());
    return B.CreateAlignedLoad(Ty, Address, Alignment, Whole.isVolatile());
  }
  Value *Result = PoisonValue::get(Ty);
  forEachField(Ty, [&](unsigned N, Type *Field, uint64_t Start) {
    Value *Part = splitAccess(
        B, Whole, Field, Stored ? B.CreateExtractValue(Stored, N) : nullptr,
        Offset + Start);
    if (!Stored)
      Result = B.CreateInsertValue(Result, Part, N);
  });
  return Result;
}

void ExplicitLayout::Rewriter::fix(GlobalVariable &GV) {
  Place = &GV;
  Type *Ty = GV.getValueType();
  if (!differs(Ty))
    return;
  Constant *Init = GV.hasInitializer() ? pad(GV.getInitializer()) : nullptr;
  auto *New =
      new GlobalVariable(M, Init ? Init->getType() : getBytes(Ty),
                         GV.isConstant(), GV.getLinkage(), Init, "", &GV,
                         GV.getThreadLocalMode(), GV.getAddressSpace());
  New->copyAttributesFrom(&GV);
  New->copyMetadata(&GV, 0);
  New->setComdat(GV.getComdat());
  New->setAlignment(GV.getAlign().value_or(Intended.getABITypeAlign(Ty)));
  New->takeName(&GV);
  GV.replaceAllUsesWith(New);
  GV.eraseFromParent();
}

void ExplicitLayout::Rewriter::fix(Instruction &I) {
  Place = &I;
  for (Use &U : I.operands())
    if (auto *C = dyn_cast<Constant>(U))
      U.set(fixAddresses(C));

  IRBuilder<> B(&I);
  Value *New = nullptr;
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->setAttributes(fix(Call->getAttributes(), Call->arg_size()));
  } else if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    Slot->setAllocatedType(getMemoryType(Slot->getAllocatedType()));
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (differs(GEP->getSourceElementType()))
      New = B.CreatePtrAdd(GEP->getPointerOperand(),
                           emitGEPOffset(&B, Intended, GEP), "",
                           GEP->getNoWrapFlags());
  } else if (isa<LoadInst, StoreInst>(I)) {
    Type *Ty = getLoadStoreType(&I);
    if (!Ty->isAggregateType())
      checkScalar(Ty);
    else if (differs(Ty))
      New = splitAccess(B, I, Ty, isa<StoreInst>(I) ? I.getOperand(0) : nullptr,
                        0);
  }
  if (!New)
    return;
  if (!isa<StoreInst>(I)) {
    New->takeName(&I);
    I.replaceAllUsesWith(New);
  }
  I.eraseFromParent();
}

bool ExplicitLayout::Rewriter::run() {
  for (GlobalVariable &GV : M.globals()) {
    Place = &GV;
    if (GV.hasInitializer())
      GV.setInitializer(fixAddresses(GV.getInitializer()));
  }
  for (GlobalAlias &Alias : M.aliases()) {
    Place = &Alias;
    Alias.setAliasee(fixAddresses(Alias.getAliasee()));
  }
  for (Function &F : M) {
    F.setAttributes(fix(F.getAttributes(), F.arg_size()));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      fix(I);
  }
  // This comes last, because it frees constants that Fixed refers to.
  for (GlobalVariable &GV : make_early_inc_range(M.globals()))
    fix(GV);
  return Changed;
}

bool ExplicitLayout::run(Module &M) { return Rewriter(*this, M).run(); }

bool ExplicitLayout::pinAlignments(Module &M) {
  bool Changed = false;
  auto NeedsPinning = [&](Type *Ty, MaybeAlign Stated) {
    bool Needs = Ty && !Stated && Ty->isSized() &&
                 Intended.getABITypeAlign(Ty) != Actual.getABITypeAlign(Ty) &&
                 applies();
    Changed |= Needs;
    return Needs;
  };
  auto PinParameters = [&](auto &Holder) {
    for (unsigned N : seq<unsigned>(Holder.arg_size())) {
      AttributeSet Attrs = Holder.getAttributes().getParamAttrs(N);
      if (Type *Ty = getAlignedPointee(Attrs);
          NeedsPinning(Ty, Attrs.getAlignment()))
        Holder.addParamAttr(
            N, Attribute::getWithAlignment(M.getContext(),
                                           Intended.getABITypeAlign(Ty)));
    }
  };
  for (GlobalVariable &GV : M.globals())
    if (NeedsPinning(GV.getValueType(), GV.getAlign()))
      GV.setAlignment(Intended.getABITypeAlign(GV.getValueType()));
  for (Function &F : M) {
    PinParameters(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        PinParameters(*Call);
  }
  return Changed;
}
