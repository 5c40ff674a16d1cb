//===- PassOptions.h - Options of the Julia passes --------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// All Julia passes take their options from one structure, so that a pipeline
/// can hand the same settings to each of them.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PASSOPTIONS_H
#define LLVM_TRANSFORMS_JULIA_PASSOPTIONS_H

#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Julia/Dialect.h"
#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm::julia {

/// Whether to compute a 16-bit floating-point type in float.
enum class FloatPolicy : uint8_t { Auto, Keep, Demote };

/// The write barriers that Julia was built with.
enum class BarrierPolicy : uint8_t {
  Stock,
  Snapshot,
  FieldPrecise,
  SnapshotFieldPrecise
};

inline bool isSnapshot(BarrierPolicy P) {
  return P == BarrierPolicy::Snapshot ||
         P == BarrierPolicy::SnapshotFieldPrecise;
}

inline bool isFieldPrecise(BarrierPolicy P) {
  return P == BarrierPolicy::FieldPrecise ||
         P == BarrierPolicy::SnapshotFieldPrecise;
}

/// One item of "a;b=v".
struct OptionItem {
  StringRef Name;
  std::optional<StringRef> Value;
};

/// Calls \p Apply for each non-empty item of \p Text. Refuses an item that is
/// repeated, with or without "no-". Errors start with \p PassName.
Error forEachOption(StringRef PassName, StringRef Text,
                    function_ref<Error(OptionItem)> Apply);

struct PassOptions {
  // Every pass accepts these.
  std::optional<Version> Julia;
  FloatPolicy FP16 = FloatPolicy::Auto;
  FloatPolicy BF16 = FloatPolicy::Auto;
  BarrierPolicy Barrier = BarrierPolicy::Stock;

  // JuliaPassRegistry.def says which pass accepts which of these.
  RuntimeFacts Facts;
  /// Also reject GEPs of tracked pointers.
  bool Strong = false;
  /// Let TargetFeatures stand in for a function's own, for Float16.
  bool JITFeatures = true;
  /// Compile for a system or package image, not for the JIT.
  bool Imaging = false;
  /// Reach the GC stack without the thread pointer.
  bool TLSGetters = false;
  /// Whether setjmp has a second argument. By default the target decides.
  std::optional<bool> SetjmpSaveMask;
  /// The image is for use outside Julia.
  bool External = false;

  // The target of a function without target attributes. These have no textual
  // form, since feature strings hold commas.
  std::optional<std::string> TargetCPU;
  std::optional<std::string> TargetFeatures;

  /// From the driver, and without a textual form.
  Fallbacks Fallback;

  /// Parses the options of the pass \p PassName. \p Accepted lists those that
  /// it takes beyond the common ones, like "strong;no-strong;task-ptls=N".
  static Expected<PassOptions> parse(StringRef PassName, StringRef Text,
                                     StringRef Accepted);

  /// Sets one option. \p Accepted is as above.
  Error apply(OptionItem Item, StringRef Accepted);

  /// The options that are not at their default, each as "name" or "name=value".
  SmallVector<std::string> getItems() const;
};

/// Prints "<a;b>", or nothing if there are no \p Items.
void printOptions(raw_ostream &OS, ArrayRef<std::string> Items);

/// The base of the Julia passes.
template <typename DerivedT> class JuliaPass : public PassInfoMixin<DerivedT> {
public:
  explicit JuliaPass(PassOptions Opts = {}) : Opts(std::move(Opts)) {}

  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> MapClassName) {
    PassInfoMixin<DerivedT>::printPipeline(OS, MapClassName);
    printOptions(OS, Opts.getItems());
  }

protected:
  /// The dialect of \p M, or null if an error has been reported.
  const Dialect *getDialect(const Module &M) {
    return Dialects.get(M, Opts.Julia, Opts.Fallback);
  }

  PassOptions Opts;

private:
  DialectCache Dialects;
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_PASSOPTIONS_H
