//===- AddressSpaces.h - Julia's address spaces -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia tells its collector what a pointer refers to by its address space.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_ADDRESSSPACES_H
#define LLVM_TRANSFORMS_JULIA_ADDRESSSPACES_H

#include "llvm/IR/DerivedTypes.h"

namespace llvm::julia {

namespace AddrSpace {
enum : unsigned {
  /// Ignored by the collector.
  Generic = 0,
  /// Null or the start of an object, which must be rooted at a safepoint.
  Tracked = 10,
  /// Into an object, which it keeps alive, or into stack memory.
  Derived = 11,
  /// An argument that the callee roots itself.
  CalleeRooted = 12,
  /// Into data that an object owns; keeps the owner alive.
  Loaded = 13,
};
} // namespace AddrSpace

/// The data layout component that makes the special spaces non-integral.
inline constexpr StringLiteral NonIntegralLayout = "ni:10:11:12:13";

inline bool isSpecialAddrSpace(unsigned AS) {
  return AS >= AddrSpace::Tracked && AS <= AddrSpace::Loaded;
}

/// Whether \p Ty is a scalar pointer in address space \p AS.
inline bool isPointerIn(const Type *Ty, unsigned AS) {
  return Ty->isPointerTy() && Ty->getPointerAddressSpace() == AS;
}

/// Whether \p Ty is a scalar pointer in address space 10.
inline bool isTrackedPointer(const Type *Ty) {
  return isPointerIn(Ty, AddrSpace::Tracked);
}

/// Whether \p Ty is a scalar pointer in one of the spaces 10 to 13.
inline bool isSpecialPointer(const Type *Ty) {
  return Ty->isPointerTy() && isSpecialAddrSpace(Ty->getPointerAddressSpace());
}

inline PointerType *getTrackedPointerType(LLVMContext &Ctx) {
  return PointerType::get(Ctx, AddrSpace::Tracked);
}

/// Whether \p Ty is a tracked pointer, or a vector or aggregate that has one.
bool containsTrackedPointer(Type *Ty);

/// Whether \p Ty is a special pointer, or a vector or aggregate that has one.
bool containsSpecialPointer(Type *Ty);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_ADDRESSSPACES_H
