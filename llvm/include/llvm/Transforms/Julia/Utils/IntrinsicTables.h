//===- IntrinsicTables.h - Look intrinsics up by pattern --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A back end aborts on an intrinsic that the chosen GPU lacks, or that has
/// operands which its instruction does not take. Targets keep tables of both.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_UTILS_INTRINSICTABLES_H
#define LLVM_TRANSFORMS_JULIA_UTILS_INTRINSICTABLES_H

#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Transforms/Julia/DeviceTarget.h"

namespace llvm {
class MCSubtargetInfo;

namespace julia {

/// Whether the target has \p Feature, which may start with a sign.
bool isKnownFeature(const MCSubtargetInfo &Info, StringRef Feature);

/// \p Pattern must be a valid glob.
GlobPattern compileGlob(StringRef Pattern);

/// The rows of a table whose member Pattern is a glob for a name.
template <typename RowT> class PatternTable {
public:
  /// \p Rest is a glob for what may follow a pattern and a dot.
  explicit PatternTable(ArrayRef<RowT> Rows, StringRef Rest = "") : Rows(Rows) {
    for (const RowT &Row : Rows)
      Globs.push_back(compileGlob(Saver.save(Row.Pattern + "." + Rest)));
  }

  /// The first row for \p Name, or null.
  const RowT *find(StringRef Name) const {
    std::string Dotted = (Name + ".").str();
    for (auto [Row, Glob] : zip_equal(Rows, Globs))
      if (Glob.match(Dotted))
        return &Row;
    return nullptr;
  }

private:
  ArrayRef<RowT> Rows;
  BumpPtrAllocator Allocator;
  StringSaver Saver{Allocator};
  std::vector<GlobPattern> Globs;
};

/// A glob of the types that an overloaded intrinsic takes, as they end its
/// name. The pattern is for all that lies between them and the vendor's prefix.
struct OverloadRow {
  StringLiteral Pattern;
  const char *Types;
};

/// The largest constant that an operand takes.
struct LimitRow {
  StringLiteral Pattern;
  unsigned Operand;
  unsigned Largest;
};

/// The name of the intrinsic that \p I calls, without \p Prefix. Empty if there
/// is none.
StringRef getVendorName(const Instruction &I, StringRef Prefix);

/// Why no GPU has an instruction for the operands of the call \p I of a
/// vendor's intrinsic, if that is so.
std::optional<Finding> checkOperands(const Instruction &I,
                                     const PatternTable<OverloadRow> &Overloads,
                                     const PatternTable<LimitRow> &Limits);

/// Says that \p Processor, which may be empty, lacks what \p I calls.
Finding refuseIntrinsic(const Instruction &I, const Twine &Processor,
                        const Twine &Hint);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_UTILS_INTRINSICTABLES_H
