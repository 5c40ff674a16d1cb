//===- Diagnostic.h - Errors of the Julia passes ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes never abort on bad input. They report it through
/// LLVMContext::diagnose with this class, and leave IR that verifies.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DIAGNOSTIC_H
#define LLVM_TRANSFORMS_JULIA_DIAGNOSTIC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/DiagnosticInfo.h"
#include <string>
#include <vector>

namespace llvm {
class DILocation;
class Module;
class ModuleSlotTracker;

namespace julia {

enum class ErrorKind : uint8_t {
  Version,         ///< The Julia version is invalid, or needed and unknown.
  RuntimeFact,     ///< A runtime fact is invalid, or needed and unknown.
  Option,          ///< An option does not fit the module or the target.
  Malformed,       ///< A construct of the dialect has the wrong shape.
  GCInvariant,     ///< The rules of the special address spaces are broken.
  Lowering,        ///< Valid IR that a lowering cannot handle.
  CPUFeatures,     ///< A question about the CPU cannot be answered.
  Multiversioning, ///< The targets or annotations of an image are invalid.
  Device,          ///< A GPU cannot run the code.
  Limit,           ///< The input is larger or deeper than the passes take.
  LostRoot,        ///< A reference may be collected while it is in use.
};

/// \p Name for one line of a message. Control characters become escapes, as in
/// "a\0Ab", and what is not UTF-8 the replacement character.
std::string escapeName(StringRef Name);

/// One line of a Julia stack trace.
struct SourceFrame {
  std::string Function;
  std::string File;
  unsigned Line;

  /// "function at file:line".
  std::string str() const;
};

/// The Julia frames of \p Loc, innermost first. Empty if \p Loc is null.
std::vector<SourceFrame> getSourceFrames(const DILocation *Loc);

/// \p V as LLVM prints it. Share \p Slots between the values of one function:
/// numbering it anew for each is quadratic.
std::string printValue(const Value &V, ModuleSlotTracker &Slots);
std::string printValue(const Value &V);

/// One item of a diagnostic. All but the message may be empty.
struct Finding {
  std::string Message;
  std::string IR = {};
  std::vector<SourceFrame> Frames = {};
  std::string Hint = {};
};

class DiagnosticInfoJulia : public DiagnosticInfo {
public:
  /// \p Summary is the first line. It names the function, if there is one.
  DiagnosticInfoJulia(ErrorKind Kind, const Twine &Summary,
                      StringRef FunctionName = "",
                      std::vector<Finding> Findings = {},
                      DiagnosticSeverity Severity = DS_Error);

  ErrorKind getErrorKind() const { return Kind; }
  StringRef getSummary() const { return Summary; }
  StringRef getFunctionName() const { return FunctionName; }
  ArrayRef<Finding> getFindings() const { return Findings; }

  void print(DiagnosticPrinter &DP) const override;

  static bool classof(const DiagnosticInfo *DI);

private:
  ErrorKind Kind;
  std::string Summary;
  std::string FunctionName;
  std::vector<Finding> Findings;
};

/// Reports an error about a whole module.
void reportError(const Module &M, ErrorKind Kind, const Twine &Message);

/// Reports "<Message> in function <name>", then \p Findings.
void reportError(const Function &F, ErrorKind Kind, const Twine &Message,
                 std::vector<Finding> Findings = {});

/// Reports "<Message> in function <name>", then \p I and its Julia frames.
void reportError(const Instruction &I, ErrorKind Kind, const Twine &Message);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_DIAGNOSTIC_H
