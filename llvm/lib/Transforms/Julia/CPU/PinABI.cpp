//===- PinABI.cpp - Keep the ABI of Julia's LLVM --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Code that is compiled here shares memory with, and calls, code that the LLVM
/// inside Julia has compiled. The two must agree on what the IR leaves open.
///
/// On x86, LLVM aligned i128 like i64 up to version 17. Later ones align it to
/// 16 bytes whatever the module says: the bitcode reader rewrites the data
/// layout, and llc replaces it. So the module's layout tells nothing, and the
/// Julia version decides.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PinABI.h"
#include "WideArguments.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/LayoutRepair.h"

using namespace llvm;
using namespace llvm::julia;

static bool pinLayout(Module &M, const Triple &T, const Dialect &D) {
  // Julia's other processors have always had the same alignment.
  if (!T.isX86() && !T.isPPC64())
    return false;
  DataLayout Target(UpgradeDataLayoutString(M.getDataLayoutStr(), T.str()));
  if (Target.getABIIntegerTypeAlignment(128) != 16)
    return false;
  Feature Agrees =
      T.isX86() ? Feature::Int128Align16 : Feature::Int128Align16OnPower;
  if (D.mustHave(Agrees))
    return false;
  LayoutRepair Repair(Target, Target.getABIIntegerTypeAlignment(64),
                      [&] { return !D.has(Agrees); });
  // Where no alignment is stated, LLVM assumes that of the type, and x86 faults
  // on vector accesses that rely on too much.
  bool Changed = Repair.pinAlignments(M);
  return Repair.run(M) || Changed;
}

bool julia::pinABI(Module &M, const Dialect &D) {
  // This is the target that llc would take.
  Triple T = getTripleText(M).empty() ? Triple(sys::getDefaultTargetTriple())
                                      : getTriple(M);
  bool Changed = pinLayout(M, T, D);
  return pinWideArguments(M, T, D) || Changed;
}

PreservedAnalyses PinABIPass::run(Module &M, ModuleAnalysisManager &) {
  const Dialect *D = getDialect(M);
  return D && pinABI(M, *D) ? PreservedAnalyses::none()
                            : PreservedAnalyses::all();
}
