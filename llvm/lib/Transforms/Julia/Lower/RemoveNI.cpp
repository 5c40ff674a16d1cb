//===- RemoveNI.cpp - Make all pointers integral --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/RemoveAddrspaces.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses RemoveNIPass::run(Module &M, ModuleAnalysisManager &) {
  StringRef Layout = M.getDataLayoutStr();
  size_t Start = Layout.starts_with("ni:") ? 0 : Layout.find("-ni:");
  if (Start == StringRef::npos)
    return PreservedAnalyses::all();
  SmallString<128> Rest(
      {Layout.take_front(Start), Layout.substr(Layout.find('-', Start + 1))});
  M.setDataLayout(Rest.str().ltrim('-'));
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  PA.preserve<FunctionAnalysisManagerModuleProxy>();
  return PA;
}
