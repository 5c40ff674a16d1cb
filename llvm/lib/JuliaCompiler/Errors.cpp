//===- Errors.cpp - LLVM's errors as values -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// CrashRecoveryContext does nothing until it may install signal handlers, and
/// Julia needs the signals for its collector. So the jump is made here.
///
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/Errors.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SaveAndRestore.h"
#include <csetjmp>
#include <cstdio>

using namespace llvm;

namespace {
/// Keeps the errors, and leaves all else to \p Outer.
struct ErrorCollector : DiagnosticHandler {
  ErrorCollector(DiagnosticHandler &Outer, std::string &Errors)
      : Outer(Outer), Errors(Errors) {}

  bool handleDiagnostics(const DiagnosticInfo &DI) override {
    if (DI.getSeverity() != DS_Error)
      return Outer.handleDiagnostics(DI);
    raw_string_ostream OS(Errors);
    DiagnosticPrinterRawOStream Printer(OS);
    DI.print(Printer);
    if (!StringRef(Errors).ends_with("\n"))
      OS << '\n';
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef PassName) const override {
    return Outer.isAnalysisRemarkEnabled(PassName);
  }
  bool isMissedOptRemarkEnabled(StringRef PassName) const override {
    return Outer.isMissedOptRemarkEnabled(PassName);
  }
  bool isPassedOptRemarkEnabled(StringRef PassName) const override {
    return Outer.isPassedOptRemarkEnabled(PassName);
  }
  bool isAnyRemarkEnabled() const override {
    return Outer.isAnyRemarkEnabled();
  }

  DiagnosticHandler &Outer;
  std::string &Errors;
};

struct RecoveryPoint {
  std::jmp_buf Target;
  std::string Reason;
};
} // namespace

Error julia::collectErrors(LLVMContext &Ctx, function_ref<Error()> Action) {
  std::string Errors;
  std::unique_ptr<DiagnosticHandler> Outer = Ctx.getDiagnosticHandler();
  Ctx.setDiagnosticHandler(std::make_unique<ErrorCollector>(*Outer, Errors),
                           /*RespectFilters=*/true);
  Error Own = Action();
  Ctx.setDiagnosticHandler(std::move(Outer));
  if (Errors.empty())
    return Own;
  return joinErrors(createStringError(StringRef(Errors).rtrim()),
                    std::move(Own));
}

static thread_local RecoveryPoint *Innermost = nullptr;

Error julia::catchFatalErrors(function_ref<Error()> Action) {
  // On the heap, because a local that changes is indeterminate after the jump.
  const auto Point = std::make_unique<RecoveryPoint>();
  SaveAndRestore Scope(Innermost, Point.get());
  const void *const StackTrace = SavePrettyStackState();
  if (setjmp(Point->Target) == 0)
    return Action();
  RestorePrettyStackState(StackTrace);
  return createStringError("LLVM cannot compile this: " +
                           StringRef(Point->Reason).rtrim());
}

void julia::recoverFromFatalError(void *UserData, const char *Reason, bool) {
  if (!Innermost) {
    if (auto Fallback = reinterpret_cast<LLVMFatalErrorHandler>(UserData))
      return Fallback(Reason);
    // A raw_ostream may itself report a fatal error.
    std::fprintf(stderr, "LLVM ERROR: %s\n", Reason);
    return;
  }
  Innermost->Reason = Reason;
  std::longjmp(Innermost->Target, 1);
}
