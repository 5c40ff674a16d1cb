//===- Components.h - Special pointers inside types -------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The components of a type are its special pointers, depth first through
/// structs, arrays and vectors. Root placement follows each one separately.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_COMPONENTS_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_COMPONENTS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include <optional>

namespace llvm::julia {

struct ComponentSummary {
  /// Saturates. A scalable vector counts with its minimum length.
  uint64_t Count = 0;
  /// How many of them are in address space 13.
  uint64_t NumLoaded = 0;
  /// Whether one is in address space 11 or 12.
  bool HasDerived = false;
  /// Whether the type holds anything but components.
  bool HasOtherData = false;

  bool isAllTracked() const { return NumLoaded == 0 && !HasDerived; }
  bool isPure() const { return Count != 0 && !HasOtherData; }
};

/// Where one component is in a value.
struct ComponentPath {
  /// For extractvalue.
  SmallVector<unsigned, 4> Indices;
  /// For extractelement, after that.
  std::optional<unsigned> Lane;
  bool IsTracked;
};

/// Answers questions about components, and remembers those about aggregates.
class Components {
public:
  ComponentSummary summarize(Type *Ty) const;
  uint64_t count(Type *Ty) const { return summarize(Ty).Count; }

  bool hasAny(Type *Ty) const {
    if (Ty->isPointerTy())
      return isSpecialPointer(Ty);
    return (Ty->isAggregateType() || Ty->isVectorTy()) && count(Ty) != 0;
  }

  /// The number of components of \p Ty before the member at \p Indices.
  uint64_t countBefore(Type *Ty, ArrayRef<unsigned> Indices) const;

  ComponentPath locate(Type *Ty, uint64_t Component) const;

private:
  struct StructInfo {
    ComponentSummary Summary;
    /// The number of components before each field.
    SmallVector<uint64_t, 4> Offsets;
  };

  /// The result is valid until the next call.
  const StructInfo &getInfo(StructType *Ty) const;

  mutable SmallDenseMap<StructType *, StructInfo, 4> Structs;
  /// Of the calls of summarize that are under way.
  mutable unsigned Depth = 0;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_COMPONENTS_H
