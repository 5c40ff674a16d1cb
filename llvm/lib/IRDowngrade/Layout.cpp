//===- Layout.cpp - The reader's data layout ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An old back end imposes its own data layout on a module. The layouts have
/// drifted since: LLVM 7 aligns i128 to 8 bytes on x86, which would silently
/// move the second field of {i8, i128}. So the module gets the reader's layout
/// here, and each type whose layout that changes is taken out of memory: an
/// address becomes a byte offset, storage an array of bytes or a packed struct,
/// and an access one access for each field.
///
//===----------------------------------------------------------------------===//

#include "Downgrade.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace llvm::downgrade;

static bool keepsSpecification(const Downgrade &D, StringRef Spec) {
  StringRef Key = Spec.split(':').first;
  if (Key == "i128")
    return D.isPTX() || D.TT.isAArch64() || D.TT.isRISCV() || D.TT.isBPF();
  if (Key == "i256")
    return false;
  if (Key == "m")
    return !D.is32() && StringRef("emowx").contains(Spec.back());
  if (Key == "ni" || Key.starts_with("A") || Key.starts_with("P"))
    return !D.is32();
  if (Key.consume_front("p")) {
    // The later spaces of X86, NVPTX and AMDGPU are unknown to LLVM 7.
    unsigned Space = 0;
    if (!Key.empty() && Key.getAsInteger(10, Space))
      return false;
    if (D.TT.isX86() || D.TT.isAArch64() || D.isPTX() || D.TT.isAMDGPU())
      return Space < (D.TT.isAMDGPU() ? 7 : 6);
    return true;
  }
  return StringRef("eEifvanS").contains(Key.front());
}

static std::string getReaderLayout(const Downgrade &D) {
  if (D.isLibNVVM())
    return (Twine(D.TT.isArch64Bit() ? "e-p:64:64:64" : "e-p:32:32:32") +
            "-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64" +
            (D.is32() ? "" : "-i128:128:128") +
            "-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128"
            "-n16:32:64")
        .str();
  SmallVector<StringRef> Specs;
  SplitString(D.M.getDataLayoutStr(), Specs, "-");
  erase_if(Specs, [&](StringRef Spec) { return !keepsSpecification(D, Spec); });
  return join(Specs, "-");
}

namespace {
class LayoutKeeper {
public:
  LayoutKeeper(Downgrade &D, const DataLayout &Input)
      : D(D), Input(Input), Output(D.M.getDataLayout()) {}

  void run();

private:
  bool moves(Type *Ty);
  Type *getBytes(uint64_t Size) const {
    return ArrayType::get(Type::getInt8Ty(D.M.getContext()), Size);
  }
  Type *getBytes(Type *Ty) const {
    return getBytes(Input.getTypeAllocSize(Ty));
  }
  /// Calls \p Action with the index, type and offset of each field of \p Ty.
  void forEachField(Type *Ty,
                    function_ref<void(unsigned, Type *, uint64_t)> Action);
  void checkScalar(Type *Ty);

  Constant *fixAddresses(Constant *C);
  Constant *pad(Constant *C);
  AttributeList fixAttributes(AttributeList Attrs, unsigned NumParams);
  Value *splitAccess(IRBuilderBase &B, Type *Ty, Value *Stored, Value *Address,
                     Align Alignment, bool IsVolatile);
  void fix(GlobalVariable &GV);
  void fix(Instruction &I);

  Downgrade &D;
  const DataLayout &Input, &Output;
  DenseMap<Type *, bool> Moves;
  DenseMap<Constant *, Constant *> Fixed;
};
} // namespace

bool LayoutKeeper::moves(Type *Ty) {
  if (auto It = Moves.find(Ty); It != Moves.end())
    return It->second;
  bool Result = false;
  if (Ty->isSized()) {
    Result = Input.getTypeAllocSize(Ty) != Output.getTypeAllocSize(Ty) ||
             any_of(Ty->subtypes(), [&](Type *Part) { return moves(Part); });
    if (auto *Struct = dyn_cast<StructType>(Ty))
      Result |= Input.getStructLayout(Struct)->getMemberOffsets() !=
                Output.getStructLayout(Struct)->getMemberOffsets();
  }
  return Moves[Ty] = Result;
}

void LayoutKeeper::forEachField(
    Type *Ty, function_ref<void(unsigned, Type *, uint64_t)> Action) {
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    for (auto [N, Field] : enumerate(Struct->elements()))
      Action(N, Field, Input.getStructLayout(Struct)->getElementOffset(N));
    return;
  }
  Type *Element = Ty->getArrayElementType();
  for (uint64_t N : seq(Ty->getArrayNumElements()))
    Action(N, Element, N * Input.getTypeAllocSize(Element));
}

void LayoutKeeper::checkScalar(Type *Ty) {
  if (Input.getTypeStoreSize(Ty) != Output.getTypeStoreSize(Ty))
    D.refuse(*Ty, "the size of ");
}

Constant *LayoutKeeper::fixAddresses(Constant *C) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  if (Constant *Known = Fixed.lookup(C))
    return Known;
  SmallVector<Constant *> Ops;
  for (Value *Op : C->operands())
    Ops.push_back(fixAddresses(cast<Constant>(Op)));

  Constant *Result;
  if (auto *Struct = dyn_cast<StructType>(C->getType()))
    Result = ConstantStruct::get(Struct, Ops);
  else if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    Result = ConstantArray::get(Array, Ops);
  else if (isa<ConstantVector>(C))
    Result = ConstantVector::get(Ops);
  else
    Result = cast<ConstantExpr>(C)->getWithOperands(Ops);

  if (auto *GEP = dyn_cast<GEPOperator>(Result);
      GEP && isa<GEPOperator>(C) && moves(GEP->getSourceElementType())) {
    LLVMContext &Ctx = C->getContext();
    APInt Offset(Input.getIndexTypeSizeInBits(C->getType()), 0);
    if (!C->getType()->isVectorTy() &&
        GEP->accumulateConstantOffset(Input, Offset))
      Result = ConstantExpr::getGetElementPtr(Type::getInt8Ty(Ctx), Ops[0],
                                              ConstantInt::get(Ctx, Offset));
    else
      D.refuse(*GEP->getSourceElementType(), "a constant address in ");
  }
  return Fixed[C] = Result;
}

/// A constant that has, in the output, the bytes that \p C has in the input.
Constant *LayoutKeeper::pad(Constant *C) {
  Type *Ty = C->getType();
  if (!moves(Ty))
    return C;
  if (C->isNullValue())
    return Constant::getNullValue(getBytes(Ty));
  if (isa<UndefValue>(C))
    return UndefValue::get(getBytes(Ty));

  SmallVector<Constant *> Parts;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset < End)
      D.refuse(*Ty, "the layout of ");
    if (Offset > End)
      Parts.push_back(Constant::getNullValue(getBytes(Offset - End)));
  };
  auto Append = [&](Constant *Part, uint64_t Offset) {
    PadTo(Offset);
    Parts.push_back(Part);
    End = Offset + Output.getTypeAllocSize(Part->getType());
  };
  if (Ty->isAggregateType()) {
    forEachField(Ty, [&](unsigned N, Type *, uint64_t Offset) {
      Append(pad(C->getAggregateElement(N)), Offset);
    });
  } else {
    checkScalar(Ty);
    Append(C, 0);
  }
  PadTo(Input.getTypeAllocSize(Ty));
  return ConstantStruct::getAnon(C->getContext(), Parts, /*Packed=*/true);
}

AttributeList LayoutKeeper::fixAttributes(AttributeList Attrs,
                                          unsigned NumParams) {
  LLVMContext &Ctx = D.M.getContext();
  for (unsigned N : seq(NumParams))
    for (Attribute A : Attrs.getParamAttrs(N)) {
      if (!A.isTypeAttribute() || !A.getValueAsType()->isSized())
        continue;
      Type *Ty = A.getValueAsType();
      AttrBuilder Changes(Ctx);
      if (moves(Ty))
        Changes.addTypeAttr(A.getKindAsEnum(), getBytes(Ty));
      if (!Attrs.getParamAlignment(N) &&
          (A.hasAttribute(Attribute::ByVal) ||
           A.hasAttribute(Attribute::ByRef)) &&
          (moves(Ty) ||
           Input.getABITypeAlign(Ty) != Output.getABITypeAlign(Ty)))
        Changes.addAlignmentAttr(Input.getABITypeAlign(Ty));
      Attrs = Attrs.addParamAttributes(Ctx, N, Changes);
    }
  return Attrs;
}

/// Stores \p Stored, or without it returns what is loaded.
Value *LayoutKeeper::splitAccess(IRBuilderBase &B, Type *Ty, Value *Stored,
                                 Value *Address, Align Alignment,
                                 bool IsVolatile) {
  if (!Ty->isAggregateType() || !moves(Ty)) {
    checkScalar(Ty);
    if (Stored)
      return B.CreateAlignedStore(Stored, Address, Alignment, IsVolatile);
    return B.CreateAlignedLoad(Ty, Address, Alignment, IsVolatile);
  }
  Value *Whole = PoisonValue::get(Ty);
  forEachField(Ty, [&](unsigned N, Type *Field, uint64_t Offset) {
    Value *Part = splitAccess(
        B, Field, Stored ? B.CreateExtractValue(Stored, N) : nullptr,
        B.CreatePtrAdd(Address, B.getInt64(Offset)),
        commonAlignment(Alignment, Offset), IsVolatile);
    if (!Stored)
      Whole = B.CreateInsertValue(Whole, Part, N);
  });
  return Whole;
}

void LayoutKeeper::fix(GlobalVariable &GV) {
  Type *Ty = GV.getValueType();
  if (!GV.getAlign() && Ty->isSized() &&
      (moves(Ty) || Input.getABITypeAlign(Ty) != Output.getABITypeAlign(Ty)))
    GV.setAlignment(Input.getABITypeAlign(Ty));
  if (!moves(Ty))
    return;
  Constant *Init = GV.hasInitializer() ? pad(GV.getInitializer()) : nullptr;
  auto *Padded =
      new GlobalVariable(D.M, Init ? Init->getType() : getBytes(Ty),
                         GV.isConstant(), GV.getLinkage(), Init, "", &GV,
                         GV.getThreadLocalMode(), GV.getAddressSpace());
  Padded->copyAttributesFrom(&GV);
  Padded->copyMetadata(&GV, 0);
  Padded->setComdat(GV.getComdat());
  Padded->takeName(&GV);
  GV.replaceAllUsesWith(Padded);
  GV.eraseFromParent();
}

void LayoutKeeper::fix(Instruction &I) {
  for (Use &Op : I.operands())
    if (auto *C = dyn_cast<Constant>(Op))
      Op = fixAddresses(C);

  IRBuilder<> B(&I);
  Value *Replacement = nullptr;
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->setAttributes(fixAttributes(Call->getAttributes(), Call->arg_size()));
  } else if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    if (moves(Slot->getAllocatedType()))
      Slot->setAllocatedType(getBytes(Slot->getAllocatedType()));
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (moves(GEP->getSourceElementType()))
      Replacement = B.CreatePtrAdd(GEP->getPointerOperand(),
                                   emitGEPOffset(&B, Input, GEP));
  } else if (isa<LoadInst, StoreInst>(I) && moves(getLoadStoreType(&I))) {
    Type *Ty = getLoadStoreType(&I);
    if (Ty->isAggregateType())
      Replacement =
          splitAccess(B, Ty, isa<StoreInst>(I) ? I.getOperand(0) : nullptr,
                      getLoadStorePointerOperand(&I), getLoadStoreAlignment(&I),
                      I.isVolatile());
    else
      checkScalar(Ty);
  }
  if (!Replacement)
    return;
  if (!I.use_empty())
    I.replaceAllUsesWith(Replacement);
  I.eraseFromParent();
}

void LayoutKeeper::run() {
  for (GlobalVariable &GV : D.M.globals()) {
    D.setPlace(&GV);
    if (GV.hasInitializer())
      GV.setInitializer(fixAddresses(GV.getInitializer()));
  }
  for (GlobalAlias &Alias : D.M.aliases()) {
    D.setPlace(&Alias);
    Alias.setAliasee(fixAddresses(Alias.getAliasee()));
  }
  for (Function &F : D.M) {
    F.setAttributes(fixAttributes(F.getAttributes(), F.arg_size()));
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      D.setPlace(&I);
      fix(I);
    }
  }
  // This comes last, because it frees constants that Fixed refers to.
  for (GlobalVariable &GV : make_early_inc_range(D.M.globals())) {
    D.setPlace(&GV);
    fix(GV);
  }
}

void downgrade::legalizeLayout(Downgrade &D) {
  DataLayout Input = D.M.getDataLayout();
  D.M.setDataLayout(getReaderLayout(D));
  // A module without a layout leaves the choice to the back end.
  if (!Input.isDefault())
    LayoutKeeper(D, Input).run();
}
