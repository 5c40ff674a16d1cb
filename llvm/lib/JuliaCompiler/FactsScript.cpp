//===- FactsScript.cpp - C API: measuring a Julia -------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm-c/Transforms/Julia.h"

const char *LLVMJuliaGetFactsScript() {
  return
#include "FactsScript.inc"
      ;
}
