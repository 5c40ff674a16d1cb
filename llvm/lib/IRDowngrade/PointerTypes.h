//===- PointerTypes.h - Recovering pointer types ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Every pointer gets one pointee, and every use of a pointer demands one.
/// Where the two differ there is a bitcast, so any choice is correct, and a
/// good one only saves casts.
///
/// A pointer is typed by what it addresses if it is a global, a stack slot or a
/// getelementptr, and else by its first access. A pointer in memory, in an
/// aggregate or in a vector is an i8*, as is one that a function returns. So no
/// type depends on itself, and nothing has to be solved.
///
/// A type with a pointee is a TypedPointerType. The opaque `ptr` means i8*.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_IRDOWNGRADE_POINTERTYPES_H
#define LLVM_LIB_IRDOWNGRADE_POINTERTYPES_H

#include "Downgrade.h"

namespace llvm::downgrade {

class PointerTypes {
public:
  /// Inserts a bitcast, from ptr to ptr, wherever an argument or an instruction
  /// is used with another type than its own. Constants are left to the writer.
  explicit PointerTypes(Downgrade &D);

  Type *getType(const Value *V);
  /// The type that its user demands of the operand \p U.
  Type *getDemandedType(const Use &U);
  FunctionType *getSignature(const Function &F);
  FunctionType *getSignature(const CallBase &Call);

private:
  void inferTypes(Function &F);
  void insertCasts(Function &F);

  Downgrade &D;
  DenseMap<const Value *, Type *> Chosen;
  DenseMap<const Function *, FunctionType *> Signatures;
};

/// What \p Ty, a typed or opaque pointer, points to.
Type *getPointee(Type *Ty);

} // namespace llvm::downgrade

#endif // LLVM_LIB_IRDOWNGRADE_POINTERTYPES_H
