//===- RuntimeFacts.h - Facts about the runtime -----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A wrong runtime fact gives code that verifies and then corrupts memory. So
/// a fact is looked up only when code that needs it is emitted, and one that is
/// not known then is an error, never a guess.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_RUNTIMEFACTS_H
#define LLVM_TRANSFORMS_JULIA_RUNTIMEFACTS_H

#include "llvm/Transforms/Julia/Dialect.h"
#include <map>

namespace llvm {
class Function;
class raw_ostream;

namespace julia {

enum class Fact : uint8_t {
#define JULIA_FACT(Id, Name, Type, Description) Id,
#include "llvm/Transforms/Julia/RuntimeFacts.def"
};

/// The name of \p F in pass options, module flags and files.
StringRef getFactName(Fact F);
std::optional<Fact> findFact(StringRef Name);

/// The value of a fact.
struct FactValue {
  /// For a number, an address, or yes (1) and no (0).
  int64_t Number = 0;
  /// As a pass option spells it.
  std::string Text;
};

/// Checks that \p Text is a value that \p F can have.
Expected<FactValue> parseFact(Fact F, StringRef Text);

/// The facts from one source.
using RuntimeFacts = std::map<Fact, FactValue>;

/// The content of a facts file: a JSON object with "format": 1, "julia" and one
/// key per fact.
struct FactsFile {
  Version Julia;
  RuntimeFacts Facts;

  static Expected<FactsFile> parse(StringRef JSON);
  static Expected<FactsFile> read(StringRef Path);

  /// Writes JSON that parse() reads back.
  void write(raw_ostream &OS) const;
};

/// The value of \p F for code in \p User, from the first of \p Given, the
/// module flag julia.runtime.NAME, the facts file of \p D and the built-in
/// table. If none has it, reports an error that names the fact and the ways to
/// give it. \p D remembers the answer, so each error is reported once for a
/// module and not once for each function.
std::optional<FactValue> requireFact(Fact F, const RuntimeFacts &Given,
                                     const Dialect &D, const Function &User);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_RUNTIMEFACTS_H
