//===- RunPass.h - Run one pass in a unit test ------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_UNITTESTS_TRANSFORMS_JULIA_RUNPASS_H
#define LLVM_UNITTESTS_TRANSFORMS_JULIA_RUNPASS_H

#include "TestModule.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Julia/PassOptions.h"
#include "gtest/gtest.h"

namespace llvm::julia {

inline PassOptions forJulia(unsigned Minor) {
  PassOptions Opts;
  Opts.Julia = Version{Minor, std::nullopt};
  return Opts;
}

inline std::string printModule(const Module &M) {
  std::string Text;
  raw_string_ostream(Text) << M;
  return Text;
}

/// One manager of each kind, with LLVM's analyses.
struct AnalysisManagers {
  AnalysisManagers() {
    PB.registerModuleAnalyses(MAM);
    PB.registerCGSCCAnalyses(CGAM);
    PB.registerFunctionAnalyses(FAM);
    PB.registerLoopAnalyses(LAM);
    PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  }

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder PB;
};

/// Runs the module pass \p Pass, and expects valid IR before and after.
template <typename PassT> PreservedAnalyses runPass(Module &M, PassT Pass) {
  AnalysisManagers Managers;
  EXPECT_FALSE(verifyModule(M, &errs()));
  PreservedAnalyses PA = Pass.run(M, Managers.MAM);
  EXPECT_FALSE(verifyModule(M, &errs()));
  return PA;
}

/// Expects that \p Pass leaves \p M as it is, with one error of the kind \p
/// Kind that has \p Text in it.
template <typename PassT>
void expectRefusal(TestModule &M, PassT Pass, ErrorKind Kind, StringRef Text) {
  SCOPED_TRACE(Text.str());
  std::string Before = printModule(*M);
  EXPECT_TRUE(runPass(*M, std::move(Pass)).areAllPreserved());
  EXPECT_EQ(printModule(*M), Before);
  ASSERT_EQ(M.Diagnostics.size(), 1U);
  EXPECT_EQ(M.Diagnostics[0].getErrorKind(), Kind);
  StringRef Summary = M.Diagnostics[0].getSummary();
  EXPECT_TRUE(Summary.contains(Text)) << Summary.str();
}

} // namespace llvm::julia

#endif // LLVM_UNITTESTS_TRANSFORMS_JULIA_RUNPASS_H
