//===- TypeLowering.cpp - Julia types as LLVM types -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The lowering never looks at a data layout and adds no padding: LLVM's
/// natural layout of the result is Julia's, on Julia's own host.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/TypeLowering.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

bool LoweredType::isGhost() const { return Ty->isVoidTy() || Ty->isEmptyTy(); }

bool LoweredType::hasTrackedPointers() const {
  return containsTrackedPointer(Ty);
}

bool TypeLowering::has(Feature F) const {
  return Release.intersects(getReleases(F));
}

bool TypeLowering::isBottom(const TypeDesc &T) const {
  return T.Kind == TypeKind::Bottom || (T.Kind == TypeKind::TypeOfBottom &&
                                        has(Feature::TypeOfBottomIsBottom));
}

/// Whether even the structural type of \p T is a reference.
bool TypeLowering::isAlwaysBoxed(const TypeDesc &T) const {
  if (T.Kind == TypeKind::Struct)
    return T.Flavor == StructFlavor::TypeOfTypes && has(Feature::OpaqueKinds);
  return T.Kind != TypeKind::Primitive && T.Kind != TypeKind::MemoryRef &&
         !isBottom(T);
}

bool TypeLowering::isStackAllocated(const TypeDesc &T) const {
  if (isBottom(T) || isAlwaysBoxed(T))
    return false;
  return T.Kind != TypeKind::Struct ||
         (T.HasLayout && !T.IsMutable && (T.Size == 0 || T.IsStorableInline));
}

static const TypeDesc *getInlineType(const FieldDesc &Field) {
  return Field.Storage == FieldStorage::Inline ? Field.Type : nullptr;
}

bool TypeLowering::isVector(StructFlavor Flavor,
                            ArrayRef<FieldDesc> Fields) const {
  if (Flavor != StructFlavor::Tuple || Fields.empty() ||
      !all_equal(map_range(Fields, getInlineType)))
    return false;
  const TypeDesc *Wrapper = getInlineType(Fields.front());
  if (!Wrapper || Wrapper->Flavor != StructFlavor::VecElement ||
      Wrapper->Fields.size() != 1)
    return false;
  const TypeDesc *Lane = getInlineType(Wrapper->Fields.front());
  return Lane && Lane->Kind == TypeKind::Primitive && Lane->Bits >= 8 &&
         isPowerOf2_32(Lane->Bits) &&
         (Lane->Bits <= 64 || has(Feature::WideVectorElements));
}

Expected<Type *> TypeLowering::lowerPrimitive(const TypeDesc &T,
                                              bool ForLLVMCall) const {
  switch (T.Role) {
  case PrimitiveRole::Bool:
    return IntegerType::get(Ctx, ForLLVMCall ? 1 : 8);
  case PrimitiveRole::Float16:
    return Type::getHalfTy(Ctx);
  case PrimitiveRole::BFloat16:
    if (!has(Feature::BFloat16Type))
      return createStringError("Julia " + Release.str() + " has no BFloat16");
    return Type::getBFloatTy(Ctx);
  case PrimitiveRole::Float32:
    return Type::getFloatTy(Ctx);
  case PrimitiveRole::Float64:
    return Type::getDoubleTy(Ctx);
  case PrimitiveRole::Ptr:
    if (has(Feature::PtrIsPointer))
      return PointerType::getUnqual(Ctx);
    return IntegerType::get(Ctx, 8 * Host.WordSize);
  case PrimitiveRole::LLVMPtr:
    if (!T.AddressSpace || !isUInt<24>(*T.AddressSpace))
      return createStringError(
          "the address space of an LLVMPtr must be an integer below 2^24");
    return PointerType::get(Ctx, *T.AddressSpace);
  case PrimitiveRole::Plain:
    break;
  }
  if (T.Bits == 0 || T.Bits > IntegerType::MAX_INT_BITS ||
      (T.Bits % 8 != 0 && !has(Feature::OddBitPrimitives)))
    return createStringError("Julia " + Release.str() +
                             " has no primitive type of " + Twine(T.Bits) +
                             " bits");
  return IntegerType::get(Ctx, T.Bits);
}

Error TypeLowering::appendUnion(const FieldDesc &Field,
                                SmallVectorImpl<Type *> &Elements) const {
  // Julia's field descriptors have 31 bits for a size.
  if (!isUInt<31>(Field.UnionSize) || !isUInt<31>(Field.UnionAlign.value()))
    return createStringError("an inline union is too large");
  Type *Byte = Type::getInt8Ty(Ctx);
  if (Field.UnionSize != 0) {
    uint64_t Unit = std::min(Field.UnionAlign, Host.MaxAlign).value();
    // No integer has this alignment, but an empty array of vectors does.
    if (Field.UnionAlign > Host.MaxAlign)
      Elements.push_back(ArrayType::get(
          FixedVectorType::get(Byte, Field.UnionAlign.value()), 0));
    Elements.append(Field.UnionSize / Unit, IntegerType::get(Ctx, 8 * Unit));
    Elements.append(Field.UnionSize % Unit, Byte);
  }
  // The selector, which says which member it holds.
  Elements.push_back(Byte);
  return Error::success();
}

/// The inline fields of \p T must have been lowered.
Expected<TypeLowering::Structure>
TypeLowering::lowerStruct(const TypeDesc &T, bool ForLLVMCall) const {
  if (!T.HasLayout)
    return createStringError("a struct with free parameters has no layout");
  Structure Result = {Type::getVoidTy(Ctx), {}};
  if (T.Size == 0)
    return Result;

  SmallVector<Type *> Elements;
  bool IsUniform = true;
  for (const FieldDesc &Field : T.Fields) {
    if (Field.IsAtomic)
      return createStringError(
          "a struct with an atomic field has no LLVM type");
    Result.Elements.push_back(Elements.size());
    if (Field.Storage == FieldStorage::Reference) {
      Elements.push_back(getTrackedPointerType(Ctx));
    } else if (Field.Storage == FieldStorage::InlineUnion) {
      IsUniform = false;
      if (Error E = appendUnion(Field, Elements))
        return std::move(E);
    } else if (!Field.Type) {
      return createStringError("an inline field has no type");
    } else if (Type *Ty = Lowered[ForLLVMCall].at(Field.Type).Ty;
               !Ty->isVoidTy()) {
      Elements.push_back(Ty);
    } else {
      IsUniform = false;
      Result.Elements.back().reset();
    }
  }
  if (Elements.empty())
    return Result;

  const FieldDesc &First = T.Fields.front();
  if (T.Flavor == StructFlavor::VecElement && T.Fields.size() == 1 &&
      First.Storage != FieldStorage::InlineUnion && !First.IsUnion)
    return Structure{Elements.front(), {}};
  IsUniform = IsUniform && all_equal(Elements);
  if (IsUniform && isVector(T.Flavor, T.Fields))
    Result.Ty = FixedVectorType::get(Elements.front(), Elements.size());
  else if (IsUniform && (T.Flavor == StructFlavor::Tuple || !ForLLVMCall))
    Result.Ty = ArrayType::get(Elements.front(), Elements.size());
  else
    Result.Ty = StructType::get(Ctx, Elements);
  return Result;
}

Expected<TypeLowering::Structure>
TypeLowering::lowerOne(const TypeDesc &T, bool ForLLVMCall) const {
  if (T.Kind == TypeKind::Struct && !isAlwaysBoxed(T))
    return lowerStruct(T, ForLLVMCall);
  Structure Result;
  Type *Tracked = getTrackedPointerType(Ctx);
  if (T.Kind == TypeKind::Primitive) {
    if (Error E = lowerPrimitive(T, ForLLVMCall).moveInto(Result.Ty))
      return std::move(E);
  } else if (T.Kind == TypeKind::MemoryRef) {
    if (!has(Feature::MemoryType))
      return createStringError("Julia " + Release.str() + " has no MemoryRef");
    Type *Position = PointerType::getUnqual(Ctx);
    if (T.IsIndexed)
      Position = IntegerType::get(Ctx, 8 * Host.WordSize);
    Result.Ty = StructType::get(Position, Tracked);
  } else {
    Result.Ty = isBottom(T) ? Type::getVoidTy(Ctx) : Tracked;
  }
  return Result;
}

Expected<LoweredType> TypeLowering::getStructuralType(const TypeDesc &T,
                                                      bool ForLLVMCall) {
  // A post-order walk of the inline fields. Meeting a type that has been opened
  // but not lowered means that it contains itself.
  auto &Done = Lowered[ForLLVMCall];
  SmallPtrSet<const TypeDesc *, 8> Opened;
  SmallVector<const TypeDesc *> Stack = {&T};
  while (!Stack.empty()) {
    const TypeDesc *Top = Stack.back();
    if (Done.contains(Top)) {
      Stack.pop_back();
    } else if (!Opened.insert(Top).second) {
      Expected<Structure> S = lowerOne(*Top, ForLLVMCall);
      if (!S)
        return S.takeError();
      Done.try_emplace(Top, std::move(*S));
    } else if (!isAlwaysBoxed(*Top)) {
      for (const TypeDesc *Inner : map_range(Top->Fields, getInlineType)) {
        if (!Inner || Done.contains(Inner))
          continue;
        if (Opened.contains(Inner))
          return createStringError("a struct contains itself inline");
        Stack.push_back(Inner);
      }
    }
  }
  return LoweredType{Done.at(&T).Ty, isAlwaysBoxed(T)};
}

Expected<LoweredType> TypeLowering::getValueType(const TypeDesc &T,
                                                 Boxing Mode) {
  bool IsBoxed = isAlwaysBoxed(T);
  if (Mode != Boxing::Avoid)
    IsBoxed |= T.Kind == TypeKind::Struct && (T.IsMutable || !T.HasLayout);
  else if (IsBoxed && T.Kind != TypeKind::Opaque && T.Kind != TypeKind::Struct)
    return createStringError("a type that is not concrete has no layout");
  if (!IsBoxed)
    return getStructuralType(T);
  if (Mode == Boxing::Forbid)
    return createStringError("values of this type are boxed");
  return LoweredType{getTrackedPointerType(Ctx), true};
}

Expected<bool> TypeLowering::isReturnedIndirectly(const TypeDesc &T) {
  if (!isStackAllocated(T) || T.Size <= Host.WordSize)
    return false;
  Expected<LoweredType> Value = getValueType(T);
  if (!Value)
    return Value.takeError();
  return !Value->Ty->isFloatingPointTy() && !Value->Ty->isVectorTy();
}
