//===- ConstantUses.h - Uses through constants ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_TRANSFORMS_JULIA_CPU_CONSTANTUSES_H
#define LLVM_LIB_TRANSFORMS_JULIA_CPU_CONSTANTUSES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Constant;
class DataLayout;
class Instruction;
class Use;
class Value;

namespace julia {

/// An operand of an instruction or global value that has a constant in it.
struct HeldUse {
  /// What lies between the two, from best to worst.
  enum PathKind : uint8_t {
    Exact,    ///< Aggregates and casts that keep the size: the bits are there.
    Computed, ///< Other constant expressions as well.
    Opaque,   ///< A constant that no instruction can compute.
  };

  Use *Operand;
  PathKind Path;
  /// Where in the operand it is, in bytes, if the path is exact.
  uint64_t Offset;
};

/// The uses of a constant, followed through other constants. An operand that
/// has it in several places occurs once for each. Dead constants do not count.
class ConstantUses {
public:
  ConstantUses(Constant &C, const DataLayout &DL);

  const HeldUse *begin() const { return Uses.begin(); }
  const HeldUse *end() const { return Uses.end(); }

  /// Computes \p Operand, whose path is not opaque, by instructions before
  /// \p Before. \p Replacement makes one for each occurrence of the constant.
  Instruction *expand(Constant &Operand, Instruction &Before,
                      function_ref<Instruction *()> Replacement) const;

private:
  Instruction *expandOuter(Constant &C, Instruction &Before,
                           SmallVectorImpl<Use *> &Inner) const;

  const Constant &Root;
  const DataLayout &DL;
  SmallVector<HeldUse, 8> Uses;
  /// The constant itself, and all that have it in them.
  SmallPtrSet<const Value *, 8> Containers;
};

} // namespace julia
} // namespace llvm

#endif // LLVM_LIB_TRANSFORMS_JULIA_CPU_CONSTANTUSES_H
