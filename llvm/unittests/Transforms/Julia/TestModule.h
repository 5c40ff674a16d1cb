//===- TestModule.h - Helpers for the unit tests ----------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_UNITTESTS_TRANSFORMS_JULIA_TESTMODULE_H
#define LLVM_UNITTESTS_TRANSFORMS_JULIA_TESTMODULE_H

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

namespace llvm::julia {

/// A parsed module in a context of its own, which collects our diagnostics.
class TestModule {
  struct Collector : DiagnosticHandler {
    explicit Collector(std::vector<DiagnosticInfoJulia> &List) : List(List) {}

    bool handleDiagnostics(const DiagnosticInfo &DI) override {
      const auto *Ours = dyn_cast<DiagnosticInfoJulia>(&DI);
      if (Ours)
        List.push_back(*Ours);
      return Ours;
    }

    std::vector<DiagnosticInfoJulia> &List;
  };

public:
  explicit TestModule(const Twine &IR) {
    Ctx.setDiagnosticHandler(std::make_unique<Collector>(Diagnostics));
    SMDiagnostic Error;
    M = parseAssemblyString(IR.str(), Error, Ctx);
    if (!M)
      report_fatal_error("invalid test IR: " + Error.getMessage());
  }

  Module &operator*() { return *M; }
  Module *operator->() { return M.get(); }

  std::vector<DiagnosticInfoJulia> Diagnostics;

private:
  LLVMContext Ctx;
  std::unique_ptr<Module> M;
};

} // namespace llvm::julia

#endif // LLVM_UNITTESTS_TRANSFORMS_JULIA_TESTMODULE_H
