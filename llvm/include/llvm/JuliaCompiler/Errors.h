//===- Errors.h - LLVM's errors as values -----------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM ends the process on an error, unless it is kept from doing so.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_JULIACOMPILER_ERRORS_H
#define LLVM_JULIACOMPILER_ERRORS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;

namespace julia {

/// Runs \p Action, and returns the errors that it reports to \p Ctx along with
/// its own. Other diagnostics go to the context's handler.
Error collectErrors(LLVMContext &Ctx, function_ref<Error()> Action);

/// Runs \p Action. If that calls report_fatal_error while recoverFromFatalError
/// is LLVM's fatal error handler, abandons it without running a destructor and
/// returns the error. So \p Action must own all that it changes, including its
/// LLVMContext, and that memory is then lost. Nothing on its stack may be
/// known to the process, as a TimerGroup is.
Error catchFatalErrors(function_ref<Error()> Action);

/// A handler for install_fatal_error_handler. Outside catchFatalErrors it
/// gives the error to \p UserData, an LLVMFatalErrorHandler, or prints it if
/// that is null, and LLVM ends the process as usual.
void recoverFromFatalError(void *UserData, const char *Reason,
                           bool GenCrashDiag);

} // namespace julia
} // namespace llvm

#endif // LLVM_JULIACOMPILER_ERRORS_H
