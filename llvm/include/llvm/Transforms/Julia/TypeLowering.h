//===- TypeLowering.h - Julia types as LLVM types ---------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Gives the LLVM type that Julia's code generator uses for a Julia type, in
/// any context and without a running Julia:
///
/// \code
///   TypeLowering Types(Ctx, Julia, *HostABI::get(Host, Julia));
///   TypeDesc Int = Types.makePrimitive(64);
///   TypeDesc Any = {TypeKind::NonConcrete};
///   TypeDesc Pair = Types.makeStruct(
///       StructFlavor::Plain, {Types.makeField(&Any), Types.makeField(&Int)});
///   Types.getValueType(Pair); // { ptr addrspace(10), i64 }
/// \endcode
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_TYPELOWERING_H
#define LLVM_TRANSFORMS_JULIA_TYPELOWERING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include <vector>

namespace llvm {
class DataLayout;
class LLVMContext;
class Triple;
class Type;

namespace julia {

/// How Julia lays out data on the machine that it runs on.
struct HostABI {
  unsigned WordSize;
  /// The largest alignment of a primitive type.
  Align MaxAlign;
  /// The alignment of a primitive type of 8 bytes.
  Align Int64Align;

  /// Nothing for a host whose values are not known.
  static std::optional<HostABI> get(const Triple &Host, Version Julia);
};

enum class TypeKind : uint8_t {
  Bottom,       ///< Union{}.
  TypeOfBottom, ///< Type{Union{}}.
  NonConcrete,  ///< Abstract, a union, with free parameters, or Type{X}.
  Opaque,       ///< String, Symbol, SimpleVector, Array or Memory.
  Primitive,
  MemoryRef,
  Struct,
};

enum class PrimitiveRole : uint8_t {
  Plain,
  Bool,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Ptr,
  LLVMPtr,
};

enum class StructFlavor : uint8_t {
  Plain, ///< Also a named tuple.
  Tuple,
  VecElement,
  TypeOfTypes, ///< DataType, Union, UnionAll and their like.
};

enum class FieldStorage : uint8_t { Reference, Inline, InlineUnion };

struct TypeDesc;

struct FieldDesc {
  FieldStorage Storage = FieldStorage::Reference;
  /// For an inline field. Fields of one Julia type must share the description.
  const TypeDesc *Type = nullptr;
  /// For an inline union: of its largest and of its most aligned member.
  uint64_t UnionSize = 0;
  Align UnionAlign = {};
  /// For a reference: whether its declared type is a union.
  bool IsUnion = false;
  bool IsAtomic = false;
  uint64_t Offset = 0;
};

/// What the lowering needs to know of a Julia type. Fill it from a running
/// Julia, or let TypeLowering derive the layout.
struct TypeDesc {
  TypeKind Kind;
  uint64_t Size = 0;
  Align Alignment = {};

  // For a primitive.
  PrimitiveRole Role = PrimitiveRole::Plain;
  unsigned Bits = 0;
  /// Of an LLVMPtr. Nothing if that parameter is no integer.
  std::optional<unsigned> AddressSpace = {};

  /// For a MemoryRef: its elements are an inline union, or have size 0.
  bool IsIndexed = false;

  // For a struct.
  StructFlavor Flavor = StructFlavor::Plain;
  bool IsMutable = false;
  /// False if Julia keeps it on the heap although it is immutable, as it does
  /// when it holds references and a field may be undefined.
  bool IsStorableInline = true;
  /// False if the layout depends on free parameters.
  bool HasLayout = true;
  std::vector<FieldDesc> Fields = {};
};

struct LoweredType {
  Type *Ty;
  /// Whether Ty refers to the value instead of holding it.
  bool IsBoxed;

  /// Whether values need no storage at all.
  bool isGhost() const;
  /// Whether values hold anything that the collector must see.
  bool hasTrackedPointers() const;
};

/// One point where Julia's layout and that of the LLVM type disagree.
struct LayoutDifference {
  enum Property : uint8_t { Size, AllocSize, Alignment, Offset, PointerSize };

  /// Indices of fields, outermost first. Empty for the type itself.
  std::vector<unsigned> Path;
  Property What;
  uint64_t InJulia;
  uint64_t InLLVM;

  std::string str() const;
};

/// Lowers types for one Julia. It remembers its answers by the address of a
/// description, so those that it has lowered must outlive it unchanged.
class TypeLowering {
public:
  TypeLowering(LLVMContext &Ctx, Version Julia, HostABI Host)
      : Ctx(Ctx), Release(ReleaseSet::of(Julia)), Host(Host) {}

  enum class Boxing : uint8_t {
    Allow,
    /// A boxed result is an error.
    Forbid,
    /// A mutable struct gives its contents; an opaque type stays boxed.
    Avoid,
  };

  /// The type of an SSA value of type \p T.
  Expected<LoweredType> getValueType(const TypeDesc &T,
                                     Boxing Mode = Boxing::Allow);

  /// The type of the contents of \p T, mutable or not, as fields, ccall and
  /// intrinsics have it. \p ForLLVMCall selects the variant of llvmcall.
  Expected<LoweredType> getStructuralType(const TypeDesc &T,
                                          bool ForLLVMCall = false);

  /// Whether \p T is stored inline in fields, and passed to and from functions
  /// without a box.
  bool isStackAllocated(const TypeDesc &T) const;

  /// Whether a function returns \p T through an sret pointer.
  Expected<bool> isReturnedIndirectly(const TypeDesc &T);

  /// Where \p DL lays out the structural type of \p T unlike Julia. A type that
  /// occurs several times is looked into at its first occurrence only.
  Expected<std::vector<LayoutDifference>> checkLayout(const TypeDesc &T,
                                                      const DataLayout &DL);

  /// \name Descriptions with the layout that Julia would choose
  /// @{
  TypeDesc makePrimitive(unsigned Bits,
                         PrimitiveRole Role = PrimitiveRole::Plain) const;
  TypeDesc makeMemoryRef(bool IsIndexed) const;
  /// A field declared as the union of \p Members, or as the only one of them.
  FieldDesc makeField(ArrayRef<const TypeDesc *> Members) const;
  /// Places \p Fields in order. Julia has further rules for atomic fields.
  TypeDesc makeStruct(StructFlavor Flavor, std::vector<FieldDesc> Fields) const;
  /// @}

private:
  /// A structural type, and the element at which each field starts.
  struct Structure {
    /// Null until the fields are lowered.
    Type *Ty = nullptr;
    /// Nothing for a field without one. Empty if Ty is that of the only field.
    std::vector<std::optional<unsigned>> Elements;
  };

  bool has(Feature F) const;
  bool isBottom(const TypeDesc &T) const;
  bool isAlwaysBoxed(const TypeDesc &T) const;
  bool isVector(StructFlavor Flavor, ArrayRef<FieldDesc> Fields) const;
  Expected<Type *> lowerPrimitive(const TypeDesc &T, bool ForLLVMCall) const;
  Error appendUnion(const FieldDesc &Field,
                    SmallVectorImpl<Type *> &Elements) const;
  Expected<Structure> lowerStruct(const TypeDesc &T, bool ForLLVMCall) const;
  Expected<Structure> lowerOne(const TypeDesc &T, bool ForLLVMCall) const;

  LLVMContext &Ctx;
  ReleaseSet Release;
  HostABI Host;
  /// Indexed by ForLLVMCall.
  DenseMap<const TypeDesc *, Structure> Lowered[2];
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_TYPELOWERING_H
