//===- AddrSpaceMapper.cpp - Map address spaces ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AddrSpaceMapper.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned AddrSpaceBits = 24;

/// Enters \p Root and all below it into \p Images, children first. While a node
/// waits for its children it is its own image, which cuts off a cycle.
template <typename NodeT, typename MapT, typename PushChildrenT,
          typename RebuildT>
static NodeT *mapBottomUp(NodeT *Root, MapT &Images, PushChildrenT PushChildren,
                          RebuildT Rebuild) {
  SmallVector<PointerIntPair<NodeT *, 1, bool>, 16> Stack = {{Root, false}};
  while (!Stack.empty()) {
    auto [Node, ChildrenDone] = Stack.pop_back_val();
    if (ChildrenDone) {
      NodeT *Image = Rebuild(Node);
      Images[Node] = Image;
    } else if (Images.try_emplace(Node, Node).second) {
      Stack.emplace_back(Node, true);
      PushChildren(Node, [&](NodeT *Child) { Stack.emplace_back(Child); });
    }
  }
  return Images.lookup(Root);
}

Type *AddrSpaceMapper::mapDerivedType(Type *Root) {
  return mapBottomUp(
      Root, Types,
      [&](Type *Ty, auto Push) {
        for (Type *Part : Ty->subtypes())
          if (!Ty->isTargetExtTy() && !Types.contains(Part))
            Push(Part);
      },
      [&](Type *Ty) { return rebuildType(Ty); });
}

Type *AddrSpaceMapper::rebuildType(Type *Ty) {
  if (Ty->isPointerTy()) {
    unsigned From = Ty->getPointerAddressSpace();
    unsigned To = Map(From);
    if (isUInt<AddrSpaceBits>(To))
      return PointerType::get(Ty->getContext(), To);
    reportError(M, ErrorKind::Option,
                "address space " + Twine(From) + " is mapped to " + Twine(To) +
                    ", which is not between 0 and " +
                    Twine(maxUIntN(AddrSpaceBits)));
    return Ty;
  }
  if (Ty->isTargetExtTy())
    return Ty;

  SmallVector<Type *, 8> Parts;
  for (Type *Part : Ty->subtypes())
    Parts.push_back(Types.lookup(Part));
  if (equal(Parts, Ty->subtypes()))
    return Ty;
  if (auto *Signature = dyn_cast<FunctionType>(Ty))
    return FunctionType::get(Parts.front(), ArrayRef(Parts).drop_front(),
                             Signature->isVarArg());
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    return ArrayType::get(Parts.front(), Array->getNumElements());
  if (auto *Vector = dyn_cast<VectorType>(Ty))
    return VectorType::get(Parts.front(), Vector->getElementCount());

  auto *Struct = cast<StructType>(Ty);
  if (Struct->isLiteral())
    return StructType::get(Ty->getContext(), Parts, Struct->isPacked());
  std::string Name = Struct->getName().str();
  if (!Name.empty())
    Struct->setName(Name + ".bad");
  return StructType::create(Ty->getContext(), Parts, Name, Struct->isPacked());
}

AttributeList AddrSpaceMapper::mapAttributes(AttributeList Attrs) {
  if (Attrs.isEmpty())
    return Attrs;
  for (unsigned I = Attribute::FirstTypeAttr; I <= Attribute::LastTypeAttr;
       ++I) {
    auto Kind = static_cast<Attribute::AttrKind>(I);
    if (!Attrs.hasAttrSomewhere(Kind))
      continue;
    for (unsigned Index : Attrs.indexes()) {
      Type *Ty = Attrs.getAttributeAtIndex(Index, Kind).getValueAsType();
      if (Type *Image = Ty ? mapType(Ty) : nullptr; Image != Ty)
        Attrs = Attrs.replaceAttributeTypeAtIndex(M.getContext(), Index, Kind,
                                                  Image);
    }
  }
  return Attrs;
}

static bool isCode(const Constant *C) {
  return isa<Function, GlobalIFunc, BlockAddress>(C);
}

static bool hasParts(const Constant *C) {
  return !isa<ConstantData, GlobalValue, BlockAddress>(C);
}

Constant *AddrSpaceMapper::mapConstant(Constant *C) {
  if (!hasParts(C) && mapType(C->getType()) == C->getType())
    return C;
  if (Constant *Known = Constants.lookup(C))
    return Known;
  return mapBottomUp(
      C, Constants,
      [](Constant *Whole, auto Push) {
        if (hasParts(Whole))
          for (Value *Part : Whole->operands())
            Push(cast<Constant>(Part));
      },
      [&](Constant *Whole) { return rebuildConstant(Whole); });
}

Constant *AddrSpaceMapper::mapWithoutCastingCode(Constant *C) {
  return isCode(C) ? C : mapConstant(C);
}

/// \p C with the type \p Ty and the operands \p Parts.
static Constant *getWithParts(Constant *C, Type *Ty,
                              ArrayRef<Constant *> Parts) {
  if (isa<ConstantArray>(C))
    return ConstantArray::get(cast<ArrayType>(Ty), Parts);
  if (isa<ConstantStruct>(C))
    return ConstantStruct::get(cast<StructType>(Ty), Parts);
  if (isa<ConstantVector>(C))
    return ConstantVector::get(Parts);
  if (isa<ConstantPtrAuth>(C))
    return getConstantPtrAuth(Parts);
  if (isa<PoisonValue>(C))
    return PoisonValue::get(Ty);
  if (isa<UndefValue>(C))
    return UndefValue::get(Ty);
  if (C->isNullValue())
    return Constant::getNullValue(Ty);
  if (isa<DSOLocalEquivalent>(C))
    C = DSOLocalEquivalent::get(
        cast<GlobalValue>(Parts[0]->stripPointerCasts()));
  else if (isa<NoCFIValue>(C))
    C = NoCFIValue::get(cast<GlobalValue>(Parts[0]->stripPointerCasts()));
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(C, Ty);
}

Constant *AddrSpaceMapper::rebuildConstant(Constant *C) {
  Type *Ty = mapType(C->getType());
  bool Changed = Ty != C->getType();
  SmallVector<Constant *, 8> Parts;
  if (hasParts(C)) {
    for (Value *Part : C->operands()) {
      Parts.push_back(Constants.lookup(cast<Constant>(Part)));
      Changed |= Parts.back() != Part;
    }
  }
  auto *Expr = dyn_cast<ConstantExpr>(C);
  if (!Expr)
    return Changed ? getWithParts(C, Ty, Parts) : C;

  if (Expr->getOpcode() == Instruction::AddrSpaceCast)
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(Parts[0], Ty);
  if (auto *GEP = dyn_cast<GEPOperator>(Expr)) {
    Type *Source = mapType(GEP->getSourceElementType());
    if (!Changed && Source == GEP->getSourceElementType())
      return C;
    return ConstantExpr::getGetElementPtr(
        Source, Parts[0], ArrayRef(Parts).drop_front(), GEP->getNoWrapFlags(),
        GEP->getInRange());
  }
  return Expr->getWithOperands(Parts, Ty);
}

/// Enters into MetadataImages each changing constant that \p Root reaches.
void AddrSpaceMapper::mapConstantsBelow(MDNode &Root) {
  if (!SeenNodes.insert(&Root).second)
    return;
  SmallVector<MDNode *, 16> Worklist = {&Root};
  while (!Worklist.empty()) {
    for (Metadata *Op : Worklist.pop_back_val()->operands()) {
      if (auto *Node = dyn_cast_if_present<MDNode>(Op)) {
        if (SeenNodes.insert(Node).second)
          Worklist.push_back(Node);
      } else if (auto *Wrapper = dyn_cast_if_present<ConstantAsMetadata>(Op)) {
        Constant *Image = mapWithoutCastingCode(Wrapper->getValue());
        if (Image == Wrapper->getValue())
          continue;
        if (!MetadataImages)
          MetadataImages.emplace();
        MetadataImages->MD()[Op].reset(ConstantAsMetadata::get(Image));
      }
    }
  }
}

Metadata *AddrSpaceMapper::mapMetadata(Metadata *MD) {
  if (auto *Wrapper = dyn_cast_if_present<ConstantAsMetadata>(MD))
    return ConstantAsMetadata::get(mapWithoutCastingCode(Wrapper->getValue()));
  if (auto *List = dyn_cast_if_present<DIArgList>(MD)) {
    SmallVector<ValueAsMetadata *, 4> Args(List->getArgs());
    for (ValueAsMetadata *&Arg : Args)
      Arg = cast<ValueAsMetadata>(mapMetadata(Arg));
    return DIArgList::get(M.getContext(), Args);
  }
  auto *Node = dyn_cast_if_present<MDNode>(MD);
  if (!Node || Node->getNumOperands() == 0)
    return MD;
  // Pointers in metadata are rare, and looking for them is much cheaper than
  // mapping a graph.
  mapConstantsBelow(*Node);
  if (!MetadataImages)
    return MD;
  return MapMetadata(Node, *MetadataImages, RF_ReuseAndMutateDistinctMDs);
}
