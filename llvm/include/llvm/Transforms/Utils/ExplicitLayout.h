//===- ExplicitLayout.h - Keep offsets under another layout -----*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A module may be compiled with another data layout than it was written for.
/// If one aligns i128 to 8 bytes and the other to 16, the second field of
/// {i64, i128} would silently move. So each type that the layouts disagree on
/// is taken out of memory: an address becomes a byte offset, storage an array
/// of bytes or a packed struct, and an access one access for each field.
///
/// \code
///   getelementptr { i64, i128 }, ptr %p, i32 0, i32 1
///     ->  getelementptr i8, ptr %p, i64 8
/// \endcode
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_UTILS_EXPLICITLAYOUT_H
#define LLVM_TRANSFORMS_UTILS_EXPLICITLAYOUT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DataLayout.h"

namespace llvm {
class Module;
class Value;

/// Makes a module mean with the layout Actual what it means with the layout
/// Intended. This has to come before any pass that may fold an address.
class ExplicitLayout {
public:
  ExplicitLayout(const DataLayout &Intended, const DataLayout &Actual)
      : Intended(Intended), Actual(Actual) {}
  virtual ~ExplicitLayout();

  /// Whether \p Ty or a part of it would get another size or offset.
  bool differs(Type *Ty);

  /// Spells out the intended sizes and offsets wherever they differ. Returns
  /// whether they did.
  bool run(Module &M);

  /// States the intended alignment of each variable, and of the memory behind
  /// each parameter, that has none and would get another. Returns whether one
  /// did.
  bool pinAlignments(Module &M);

protected:
  /// Whether the layout Intended holds at all. This is asked only once a type
  /// depends on it.
  virtual bool applies() { return true; }

  /// Whether memory of the aggregate type \p Ty must keep typed fields.
  virtual bool needsFields(Type * /*Ty*/) { return false; }

  /// Called when \p What, such as "the size", of \p Ty cannot be kept in the
  /// global or instruction \p Place.
  virtual void cannotKeep(StringRef /*What*/, Type & /*Ty*/,
                          const Value & /*Place*/) {}

private:
  class Rewriter;

  bool dependsOnLayout(Type *Ty);

  const DataLayout Intended;
  const DataLayout Actual;
  DenseMap<Type *, bool> Dependent;
};

} // namespace llvm

#endif // LLVM_TRANSFORMS_UTILS_EXPLICITLAYOUT_H
