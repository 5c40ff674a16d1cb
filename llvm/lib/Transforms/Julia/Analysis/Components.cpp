//===- Components.cpp - Special pointers inside types ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Components.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

static ComponentSummary repeat(ComponentSummary Element, uint64_t Times) {
  Element.Count = SaturatingMultiply(Element.Count, Times);
  Element.NumLoaded = SaturatingMultiply(Element.NumLoaded, Times);
  Element.HasDerived &= Times != 0;
  return Element;
}

ComponentSummary Components::summarize(Type *Ty) const {
  ComponentSummary Summary;
  if (isSpecialPointer(Ty)) {
    Summary.Count = 1;
    Summary.NumLoaded = isPointerIn(Ty, AddrSpace::Loaded);
    Summary.HasDerived = !Summary.NumLoaded && !isTrackedPointer(Ty);
    return Summary;
  }
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth > MaxNesting && Ty->isAggregateType()) {
    // Rather than run out of stack, claim more than anyone accepts.
    Summary.Count = containsSpecialPointer(Ty) ? UINT64_MAX : 0;
  } else if (auto *Vector = dyn_cast<VectorType>(Ty)) {
    Summary = repeat(summarize(Vector->getElementType()),
                     Vector->getElementCount().getKnownMinValue());
  } else if (auto *Array = dyn_cast<ArrayType>(Ty)) {
    Summary =
        repeat(summarize(Array->getElementType()), Array->getNumElements());
  } else if (auto *Struct = dyn_cast<StructType>(Ty)) {
    Summary = getInfo(Struct).Summary;
  }
  Summary.HasOtherData |= Summary.Count == 0;
  return Summary;
}

const Components::StructInfo &Components::getInfo(StructType *Ty) const {
  if (auto It = Structs.find(Ty); It != Structs.end())
    return It->second;
  StructInfo Info;
  ComponentSummary &Sum = Info.Summary;
  for (Type *FieldTy : Ty->elements()) {
    ComponentSummary Field = summarize(FieldTy);
    Info.Offsets.push_back(Sum.Count);
    Sum.Count = SaturatingAdd(Sum.Count, Field.Count);
    Sum.NumLoaded = SaturatingAdd(Sum.NumLoaded, Field.NumLoaded);
    Sum.HasDerived |= Field.HasDerived;
    Sum.HasOtherData |= Field.HasOtherData;
  }
  return Structs[Ty] = std::move(Info);
}

uint64_t Components::countBefore(Type *Ty, ArrayRef<unsigned> Indices) const {
  uint64_t Before = 0;
  for (unsigned Index : Indices) {
    if (auto *Struct = dyn_cast<StructType>(Ty)) {
      Before += getInfo(Struct).Offsets[Index];
      Ty = Struct->getElementType(Index);
    } else {
      Ty = Ty->getArrayElementType();
      Before += Index * count(Ty);
    }
  }
  return Before;
}

ComponentPath Components::locate(Type *Ty, uint64_t Component) const {
  ComponentPath Path;
  while (Ty->isAggregateType()) {
    if (auto *Struct = dyn_cast<StructType>(Ty)) {
      ArrayRef<uint64_t> Offsets = getInfo(Struct).Offsets;
      unsigned Field = upper_bound(Offsets, Component) - Offsets.begin() - 1;
      Path.Indices.push_back(Field);
      Component -= Offsets[Field];
      Ty = Struct->getElementType(Field);
    } else {
      Ty = Ty->getArrayElementType();
      uint64_t Stride = count(Ty);
      Path.Indices.push_back(Component / Stride);
      Component %= Stride;
    }
  }
  if (Ty->isVectorTy())
    Path.Lane = Component;
  Path.IsTracked = isTrackedPointer(Ty->getScalarType());
  return Path;
}
