//===- TypeBindings.cpp - C API: lowering types ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm-c/Transforms/Julia.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Type.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Julia/TypeLowering.h"
#include <deque>

using namespace llvm;
using namespace llvm::julia;

namespace {
struct Description {
  TypeDesc Type;
  /// What a field of this type can hold: the type, or the members of a union.
  SmallVector<const TypeDesc *, 1> Members;
};

struct Lowering {
  TypeLowering Types;
  unsigned PointerBits;
  /// A deque keeps the addresses.
  std::deque<Description> Descriptions = {};
};
} // namespace

namespace llvm {
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(Lowering, LLVMJuliaTypeLoweringRef)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(Description, LLVMJuliaTypeRef)
} // namespace llvm

static_assert(LLVMJuliaTypeOfTypesStruct ==
                  static_cast<int>(StructFlavor::TypeOfTypes),
              "the two enumerations are in the same order");

static LLVMJuliaTypeRef keep(LLVMJuliaTypeLoweringRef L, TypeDesc Type) {
  Description &Kept =
      unwrap(L)->Descriptions.emplace_back(Description{std::move(Type), {}});
  Kept.Members.push_back(&Kept.Type);
  return wrap(&Kept);
}

LLVMErrorRef LLVMJuliaCreateTypeLowering(LLVMContextRef C, const char *Version,
                                         const char *HostTriple,
                                         LLVMJuliaTypeLoweringRef *OutL) {
  Expected<julia::Version> Julia = julia::Version::parse(Version);
  if (!Julia)
    return wrap(Julia.takeError());
  std::optional<HostABI> Host =
      HostABI::get(Triple(Triple::normalize(HostTriple)), *Julia);
  if (!Host)
    return wrap(createStringError("it is not known how Julia " + Julia->str() +
                                  " lays out data on '" + HostTriple + "'"));
  *OutL = wrap(new Lowering{TypeLowering(*unwrap(C), *Julia, *Host),
                            8 * Host->WordSize});
  return LLVMErrorSuccess;
}

void LLVMJuliaDisposeTypeLowering(LLVMJuliaTypeLoweringRef L) {
  delete unwrap(L);
}

static TypeDesc describe(const Lowering &L, LLVMJuliaBuiltinType Which) {
  switch (Which) {
  case LLVMJuliaBoxedType:
    return {TypeKind::NonConcrete};
  case LLVMJuliaBottomType:
    return {TypeKind::Bottom};
  case LLVMJuliaTypeOfBottomType:
    return {TypeKind::TypeOfBottom};
  case LLVMJuliaBoolType:
    return L.Types.makePrimitive(8, PrimitiveRole::Bool);
  case LLVMJuliaFloat16Type:
    return L.Types.makePrimitive(16, PrimitiveRole::Float16);
  case LLVMJuliaBFloat16Type:
    return L.Types.makePrimitive(16, PrimitiveRole::BFloat16);
  case LLVMJuliaFloat32Type:
    return L.Types.makePrimitive(32, PrimitiveRole::Float32);
  case LLVMJuliaFloat64Type:
    return L.Types.makePrimitive(64, PrimitiveRole::Float64);
  case LLVMJuliaPtrType:
    return L.Types.makePrimitive(L.PointerBits, PrimitiveRole::Ptr);
  case LLVMJuliaMemoryRefType:
    return L.Types.makeMemoryRef(/*IsIndexed=*/false);
  case LLVMJuliaIndexedMemoryRefType:
    return L.Types.makeMemoryRef(/*IsIndexed=*/true);
  }
  // Lowering this is an error.
  return L.Types.makePrimitive(0);
}

LLVMJuliaTypeRef LLVMJuliaDescribeBuiltin(LLVMJuliaTypeLoweringRef L,
                                          LLVMJuliaBuiltinType Which) {
  return keep(L, describe(*unwrap(L), Which));
}

LLVMJuliaTypeRef LLVMJuliaDescribePrimitive(LLVMJuliaTypeLoweringRef L,
                                            unsigned Bits) {
  return keep(L, unwrap(L)->Types.makePrimitive(Bits));
}

LLVMJuliaTypeRef LLVMJuliaDescribeLLVMPtr(LLVMJuliaTypeLoweringRef L,
                                          unsigned AddressSpace) {
  TypeDesc Pointer = unwrap(L)->Types.makePrimitive(unwrap(L)->PointerBits,
                                                    PrimitiveRole::LLVMPtr);
  Pointer.AddressSpace = AddressSpace;
  return keep(L, std::move(Pointer));
}

LLVMJuliaTypeRef LLVMJuliaDescribeUnion(LLVMJuliaTypeLoweringRef L,
                                        LLVMJuliaTypeRef *Members,
                                        unsigned Count) {
  if (Count < 2)
    return Count ? Members[0] : keep(L, {TypeKind::Bottom});
  Description *Union = unwrap(keep(L, {TypeKind::NonConcrete}));
  Union->Members.clear();
  for (LLVMJuliaTypeRef Member : ArrayRef(Members, Count))
    append_range(Union->Members, unwrap(Member)->Members);
  return wrap(Union);
}

LLVMJuliaTypeRef LLVMJuliaDescribeStruct(LLVMJuliaTypeLoweringRef L,
                                         LLVMJuliaStructKind Kind,
                                         LLVMJuliaTypeRef *Fields,
                                         unsigned Count) {
  const TypeLowering &Types = unwrap(L)->Types;
  std::vector<FieldDesc> Made;
  for (LLVMJuliaTypeRef Field : ArrayRef(Fields, Count))
    Made.push_back(Types.makeField(unwrap(Field)->Members));
  return keep(
      L, Types.makeStruct(static_cast<StructFlavor>(Kind), std::move(Made)));
}

LLVMErrorRef LLVMJuliaLowerType(LLVMJuliaTypeLoweringRef L, LLVMJuliaTypeRef T,
                                LLVMTypeRef *OutTy, LLVMBool *OutIsBoxed) {
  Expected<LoweredType> Lowered =
      unwrap(L)->Types.getValueType(unwrap(T)->Type);
  if (!Lowered)
    return wrap(Lowered.takeError());
  *OutTy = wrap(Lowered->Ty);
  if (OutIsBoxed)
    *OutIsBoxed = Lowered->IsBoxed;
  return LLVMErrorSuccess;
}
