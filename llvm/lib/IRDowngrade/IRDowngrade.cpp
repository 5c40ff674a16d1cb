//===- IRDowngrade.cpp - IR for older readers -----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/IRDowngrade/IRDowngrade.h"
#include "Downgrade.h"

using namespace llvm;
using namespace llvm::downgrade;

Error llvm::writeDowngradedIR(Module &M, DowngradeTarget Target,
                              raw_ostream &OS) {
  Downgrade D(M, Target);
  checkInput(D);
  if (Error E = D.takeRefusals())
    return E;

  for (auto *Pass : {legalizeLayout, legalizeKernels, legalizeGlobals,
                     legalizeInstructions, legalizeMetadata, checkForPTX}) {
    D.setPlace(nullptr);
    Pass(D);
  }
  std::string Text;
  raw_string_ostream Buffer(Text);
  writeModule(D, Buffer);
  if (Error E = D.takeRefusals())
    return E;
  OS << Text;
  return Error::success();
}
