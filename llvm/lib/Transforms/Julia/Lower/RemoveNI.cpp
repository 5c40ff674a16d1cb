//===- RemoveNI.cpp - Make all pointers integral --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/RemoveAddrspaces.h"

using namespace llvm;
using namespace llvm::julia;

PreservedAnalyses RemoveNIPass::run(Module &M, ModuleAnalysisManager &) {
  SmallVector<StringRef> Components;
  StringRef(M.getDataLayoutStr()).split(Components, '-');
  auto *List =
      find_if(Components, [](StringRef C) { return C.starts_with("ni:"); });
  if (List == Components.end())
    return PreservedAnalyses::all();
  Components.erase(List);
  M.setDataLayout(join(Components, "-"));
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}
