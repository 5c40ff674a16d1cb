//===- FailureSites.h - A table of the throws -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_FAILURESITES_H
#define LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_FAILURESITES_H

#include "../DeviceModule.h"
#include "llvm/ADT/MapVector.h"

namespace llvm::julia {

/// Stores the 64-bit \p Values on the stack, as a driver's printf takes them,
/// and returns their address as a \p Pointer.
Value *storeValues(IRBuilderBase &B, ArrayRef<Value *> Values, Type *Pointer);

/// Keeps the report of a failure out of the function that fails. That passes
/// the number of the site and its values to a shared function, which looks up
/// the texts and stops the kernel.
class FailureSites {
public:
  FailureSites(DeviceModule &DM, StringMaker GetString)
      : DM(DM), GetString(GetString) {}

  /// Emits a call that prints C's \p Format if there are \p Values, reports
  /// \p Message, and does not return.
  void fail(IRBuilderBase &B, StringRef Message, const SourceFrame &Place,
            StringRef Format, ArrayRef<Value *> Values);
  /// Defines the functions that those calls go to.
  void finish();

private:
  struct Table {
    Function *Reporter = nullptr;
    /// The distinct sites, with their numbers.
    MapVector<Constant *, unsigned> Rows;
    unsigned NumCalls = 0;
  };

  void define(const Table &Sites);

  DeviceModule &DM;
  StringMaker GetString;
  /// By the number of values.
  MapVector<size_t, Table> Tables;
};

} // namespace llvm::julia

#endif // LLVM_LIB_TRANSFORMS_JULIA_DEVICE_LOWER_FAILURESITES_H
