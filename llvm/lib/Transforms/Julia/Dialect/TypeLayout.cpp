//===- TypeLayout.cpp - How Julia lays out its types ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Derives sizes, alignments and offsets as Julia does, and compares them with
/// those that a data layout gives the lowered type.
///
//===----------------------------------------------------------------------===//

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/TypeLowering.h"

using namespace llvm;
using namespace llvm::julia;

/// The selector byte of an inline union has seven bits for the member.
static constexpr size_t MaxUnionMembers = 127;

std::optional<HostABI> HostABI::get(const Triple &Host, Version Julia) {
  unsigned WordSize = Host.isArch64Bit() ? 8 : 4;
  bool Aligns16 =
      ReleaseSet::of(Julia).intersects(getReleases(Feature::Int128Align16));
  if (Host.isAArch64() || (Host.getArch() == Triple::x86_64 && Aligns16))
    return HostABI{WordSize, Align(16), Align(8)};
  if (Aligns16)
    return std::nullopt;
  if (Host.getArch() == Triple::x86 && !Host.isOSWindows())
    return HostABI{WordSize, Align(4), Align(4)};
  if (Host.isX86() || Host.isARM() || Host.isPPC() || Host.isWasm())
    return HostABI{WordSize, Align(8), Align(8)};
  return std::nullopt;
}

TypeDesc TypeLowering::makePrimitive(unsigned Bits, PrimitiveRole Role) const {
  TypeDesc T = {TypeKind::Primitive, divideCeil(Bits, 8)};
  T.Role = Role;
  T.Bits = Bits;
  Align Natural(PowerOf2Ceil(std::max<uint64_t>(T.Size, 1)));
  T.Alignment =
      Natural == 8 ? Host.Int64Align : std::min(Natural, Host.MaxAlign);
  return T;
}

TypeDesc TypeLowering::makeMemoryRef(bool IsIndexed) const {
  TypeDesc T = {TypeKind::MemoryRef, 2 * Host.WordSize, Align(Host.WordSize)};
  T.IsIndexed = IsIndexed;
  return T;
}

static bool holdsReferences(ArrayRef<const TypeDesc *> Types) {
  SmallVector<const TypeDesc *> Worklist(Types);
  SmallPtrSet<const TypeDesc *, 8> Seen;
  while (!Worklist.empty()) {
    const TypeDesc *T = Worklist.pop_back_val();
    if (!T || !Seen.insert(T).second)
      continue;
    if (T->Kind == TypeKind::MemoryRef)
      return true;
    for (const FieldDesc &Field : T->Fields) {
      if (Field.Storage == FieldStorage::Reference)
        return true;
      Worklist.push_back(Field.Type);
    }
  }
  return false;
}

FieldDesc TypeLowering::makeField(ArrayRef<const TypeDesc *> Members) const {
  FieldDesc Field;
  Field.IsUnion = Members.size() > 1;
  if (Members.empty() || Members.size() > MaxUnionMembers ||
      !all_of(Members, [&](const TypeDesc *T) { return isStackAllocated(*T); }))
    return Field;
  if (!Field.IsUnion)
    return {FieldStorage::Inline, Members.front()};
  if (holdsReferences(Members))
    return Field;
  Field.Storage = FieldStorage::InlineUnion;
  for (const TypeDesc *Member : Members) {
    Field.UnionSize = std::max(Field.UnionSize, Member->Size);
    Field.UnionAlign = std::max(Field.UnionAlign, Member->Alignment);
  }
  return Field;
}

TypeDesc TypeLowering::makeStruct(StructFlavor Flavor,
                                  std::vector<FieldDesc> Fields) const {
  TypeDesc T = {TypeKind::Struct};
  T.Flavor = Flavor;
  for (FieldDesc &Field : Fields) {
    uint64_t Size = Host.WordSize;
    Align A(Host.WordSize);
    if (Field.Storage == FieldStorage::InlineUnion) {
      Size = Field.UnionSize + 1;
      A = Field.UnionAlign;
    } else if (Field.Storage == FieldStorage::Inline && Field.Type) {
      A = Field.Type->Alignment;
      Size = alignTo(Field.Type->Size, A);
    }
    Field.Offset = alignTo(T.Size, A);
    T.Size = Field.Offset + Size;
    T.Alignment = std::max(T.Alignment, A);
  }
  if (T.Size != 0 && isVector(Flavor, Fields))
    T.Alignment = Align(PowerOf2Ceil(T.Size));
  T.Size = alignTo(T.Size, T.Alignment);
  T.Fields = std::move(Fields);
  return T;
}

std::string LayoutDifference::str() const {
  static constexpr StringLiteral Names[] = {
      "size", "allocation size", "alignment", "offset", "pointer size"};
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "the " << Names[What];
  if (!Path.empty())
    OS << " of field ";
  interleave(Path, OS, ".");
  OS << " is " << InJulia << " in Julia, but " << InLLVM << " in LLVM";
  return Text;
}

static uint64_t getElementOffset(Type *Ty, unsigned Index,
                                 const DataLayout &DL) {
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return DL.getStructLayout(Struct)->getElementOffset(Index);
  if (Ty->isVectorTy())
    return Index * DL.getTypeStoreSize(Ty->getScalarType());
  return Index * DL.getTypeAllocSize(Ty->getArrayElementType());
}

Expected<std::vector<LayoutDifference>>
TypeLowering::checkLayout(const TypeDesc &Root, const DataLayout &DL) {
  if (Error E = getStructuralType(Root).takeError())
    return std::move(E);

  std::vector<LayoutDifference> Differences;
  std::vector<unsigned> Path;
  auto Compare = [&](LayoutDifference::Property What, uint64_t InJulia,
                     uint64_t InLLVM) {
    if (InJulia != InLLVM)
      Differences.push_back({Path, What, InJulia, InLLVM});
  };
  auto CompareReference = [&] {
    Compare(LayoutDifference::PointerSize, Host.WordSize,
            DL.getPointerSize(AddrSpace::Tracked));
  };

  // Path holds the field that is being looked at in each of these.
  struct Visit {
    const TypeDesc *T;
    unsigned NextField;
  };
  SmallVector<Visit> Stack;
  SmallPtrSet<const TypeDesc *, 8> Seen;
  auto Enter = [&](const TypeDesc &T) {
    Type *Ty = Lowered[false].at(&T).Ty;
    if (isAlwaysBoxed(T))
      return CompareReference();
    if (Ty->isVoidTy())
      return;
    if (T.Kind == TypeKind::Primitive)
      Compare(Ty->isPointerTy() ? LayoutDifference::PointerSize
                                : LayoutDifference::Size,
              T.Size, DL.getTypeStoreSize(Ty));
    Compare(LayoutDifference::AllocSize, alignTo(T.Size, T.Alignment),
            DL.getTypeAllocSize(Ty));
    Compare(LayoutDifference::Alignment, T.Alignment.value(),
            DL.getABITypeAlign(Ty).value());
    if (T.Kind == TypeKind::Struct && Seen.insert(&T).second)
      Stack.push_back({&T, 0});
  };

  Enter(Root);
  while (!Stack.empty()) {
    const TypeDesc &T = *Stack.back().T;
    unsigned Index = Stack.back().NextField++;
    if (Index == T.Fields.size()) {
      Stack.pop_back();
      continue;
    }
    Path.resize(Stack.size());
    Path.back() = Index;
    const FieldDesc &Field = T.Fields[Index];
    const Structure &S = Lowered[false].at(&T);
    if (!S.Elements.empty() && S.Elements[Index])
      Compare(LayoutDifference::Offset, Field.Offset,
              getElementOffset(S.Ty, *S.Elements[Index], DL));
    if (Field.Storage == FieldStorage::Reference)
      CompareReference();
    else if (Field.Storage == FieldStorage::Inline)
      Enter(*Field.Type);
  }
  return Differences;
}
