//===- AddrSpaceMapper.h - Map address spaces -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Types, constants and most metadata are uniqued in the context, where other
/// modules share them, so they cannot be changed in place. This finds, for each
/// of them, its image under a map of address spaces.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_LOWER_ADDRSPACEMAPPER_H
#define LLVM_LIB_TRANSFORMS_JULIA_LOWER_ADDRSPACEMAPPER_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace llvm::julia {

/// Each function returns its argument if the map does not affect it. The map
/// need not be idempotent, so no result may be mapped again.
class AddrSpaceMapper {
public:
  AddrSpaceMapper(const Module &M, function_ref<unsigned(unsigned)> Map)
      : M(M), Map(Map) {}

  Type *mapType(Type *Ty) {
    if (!Ty->isPointerTy() && Ty->getNumContainedTypes() == 0)
      return Ty;
    Type *Known = Types.lookup(Ty);
    return Known ? Known : mapDerivedType(Ty);
  }

  FunctionType *mapFunctionType(FunctionType *Ty) {
    return cast<FunctionType>(mapType(Ty));
  }

  AttributeList mapAttributes(AttributeList Attrs);

  /// Makes \p New, which is in another address space, the image of \p Old.
  /// Global values must not be replaced once a constant has been mapped.
  void setImage(GlobalValue &Old, GlobalValue &New) { Constants[&Old] = &New; }

  /// The image of \p C, whose type is the image of the type of \p C. As code
  /// stays in its address space, that may take a cast of its address.
  Constant *mapConstant(Constant *C);

  /// Like mapConstant, for a place that takes a function in any address space.
  Constant *mapWithoutCastingCode(Constant *C);

  /// Distinct nodes belong to one module, and are changed in place.
  Metadata *mapMetadata(Metadata *MD);

  /// Whether some metadata has turned out to hold a constant that changes.
  bool hasChangedMetadata() const { return MetadataImages.has_value(); }

private:
  Type *mapDerivedType(Type *Root);
  Type *rebuildType(Type *Ty);
  Constant *rebuildConstant(Constant *C);
  void mapConstantsBelow(MDNode &Root);

  const Module &M;
  function_ref<unsigned(unsigned)> Map;
  SmallDenseMap<Type *, Type *, 64> Types;
  SmallDenseMap<Constant *, Constant *, 16> Constants;

  SmallPtrSet<const MDNode *, 32> SeenNodes;
  /// Nothing until some metadata changes.
  std::optional<ValueToValueMapTy> MetadataImages;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_LOWER_ADDRSPACEMAPPER_H
