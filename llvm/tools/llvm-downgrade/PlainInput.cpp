//===- PlainInput.cpp - Reading ordinary IR -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

Expected<std::unique_ptr<Module>> downgrade::readInput(MemoryBufferRef Buffer,
                                                       LLVMContext &Ctx,
                                                       DowngradeTarget) {
  std::string Message;
  raw_string_ostream OS(Message);
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR(Buffer, Problem, Ctx);
  if (M) {
    OS << Buffer.getBufferIdentifier() << ": the input module is broken\n";
    if (!verifyModule(*M, &OS))
      return std::move(M);
  } else {
    Problem.print(/*ProgName=*/nullptr, OS, /*ShowColors=*/false,
                  /*ShowKindLabel=*/false);
  }
  return createStringError(StringRef(Message).rtrim());
}
