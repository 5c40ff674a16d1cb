//===- Escape.h - What a function does with a new object --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Follows a GC allocation through casts and GEPs, and sums up what its users
/// read, write and publish. A user that is not understood is an escape.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ESCAPE_H
#define LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ESCAPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include <optional>

namespace llvm {
class Loop;
class OptimizationRemarkEmitter;

namespace julia {

/// A byte offset into an object, if it is known.
using ObjectOffset = std::optional<uint32_t>;

/// The offset of \p GEP, given that of its base. Unknown if negative or huge.
ObjectOffset getOffsetAfter(const GetElementPtrInst &GEP, ObjectOffset Base,
                            const DataLayout &DL);

/// The type that a load, store, cmpxchg or atomicrmw accesses, if \p U is its
/// address. Null otherwise.
Type *getTypeAccessedThrough(const Use &U);

/// The allockind of \p Alloc or its callee, or Unknown if neither has one.
AllocFnKind getAllocKind(const AllocInst &Alloc);

inline bool hasAllocKind(const AllocInst &Alloc, AllocFnKind Kind) {
  return (getAllocKind(Alloc) & Kind) != AllocFnKind::Unknown;
}

/// An instruction that uses the object without letting it escape.
struct ObjectUse {
  Instruction *Inst;
  /// Of the first operand by which the instruction was found.
  ObjectOffset Offset;
};

/// A load, store, cmpxchg or atomicrmw at a known offset.
struct ObjectAccess {
  Instruction *Inst;
  Type *Ty;
  uint64_t Offset;
  uint64_t Size;
  Align Alignment;
  bool HoldsRefs;

  bool reads() const { return !isa<StoreInst>(Inst); }
};

/// A maximal range of bytes whose accesses are connected by overlap.
struct ObjectField {
  uint64_t Offset;
  uint64_t Size;
  /// The type of all accesses, if they have one type and one offset.
  Type *UniformType;
  bool Read = false;
  bool HoldsRefs = false;
  SmallVector<const ObjectAccess *, 2> Accesses = {};

  /// Whether the field is one reference, and only ever accessed as such.
  bool isRef() const;
  /// Whether the field has references that no single slot can hold.
  bool isIrregular() const { return HoldsRefs && !isRef(); }
};

/// The result of the analysis. It stops at the first escape, so the rest is
/// incomplete if there is one.
struct EscapeInfo {
  /// The use by which the object escapes.
  const Use *Escape = nullptr;

  /// Its address is known to code whose accesses are not recorded.
  bool AddressTaken = false;
  bool Returned = false;
  /// It is passed to a call in a block that ends in unreachable.
  bool UsedInError = false;
  bool Read = false;
  bool Preserved = false;
  /// Some access has an unknown offset, extent or, for a memset, value.
  bool Opaque = false;
  bool Volatile = false;
  bool TypeQueried = false;
  /// It has users outside the loop that was analyzed.
  bool UsedOutside = false;
  /// It is the owner operand of a julia.gc_loaded, or the data operand.
  bool LoadedAsOwner = false;
  bool LoadedAsData = false;

  /// References are loaded, or stored, at a known offset.
  bool LoadsRefs = false;
  bool StoresRefs = false;
  /// References are stored at an unknown offset.
  bool StoresStrayRefs = false;
  /// An aggregate or vector with references is accessed at an unknown offset.
  bool HasStrayAggregate = false;
  /// Some access has a type that holds references.
  bool HasRefs = false;
  /// Some access has a type other than a plain reference.
  bool HasBits = false;

  /// Each user once, in depth-first order.
  SmallVector<ObjectUse, 16> Uses;
  SmallVector<CallInst *, 2> Preserves;
  SmallVector<ObjectAccess, 8> Accesses;

  /// The fields, by offset. They point into Accesses.
  SmallVector<ObjectField, 4> computeFields() const;

  /// Says why the object escapes, if it does.
  void explainEscape(OptimizationRemarkEmitter &ORE) const;

  void print(raw_ostream &OS, const AllocInst &Alloc) const;
};

/// Analyzes the users of \p Alloc, or only those in \p Within.
EscapeInfo analyzeEscapes(AllocInst &Alloc, const Dialect &D,
                          const Loop *Within = nullptr);

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_ANALYSIS_ESCAPE_H
