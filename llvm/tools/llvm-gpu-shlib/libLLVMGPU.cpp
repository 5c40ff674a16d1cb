//===- libLLVMGPU.cpp - LLVM for GPUs, behind its C API -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// This LLVM is private to the library, so the library may choose its fatal
/// error handler. A program can still replace it.
///
//===----------------------------------------------------------------------===//

#include "llvm/JuliaCompiler/Errors.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;

static const ScopedFatalErrorHandler Recovery(julia::recoverFromFatalError);
