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
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Julia/LayoutRepair.h"

using namespace llvm;
using namespace llvm::julia;

/// States the alignment of the memory behind typed pointer parameters.
template <typename FunctionOrCallT>
static bool pinAlignments(FunctionOrCallT &Holder, const LayoutRepair &Repair) {
  bool Changed = false;
  for (unsigned ArgNo : seq<unsigned>(Holder.arg_size())) {
    AttributeSet Attrs = Holder.getAttributes().getParamAttrs(ArgNo);
    for (Type *Ty : {Attrs.getStructRetType(), Attrs.getByValType(),
                     Attrs.getByRefType()}) {
      if (!Ty || Attrs.getAlignment())
        continue;
      if (MaybeAlign Real = Repair.getOtherAlign(Ty)) {
        Holder.addParamAttr(
            ArgNo, Attribute::getWithAlignment(Holder.getContext(), *Real));
        Changed = true;
      }
    }
  }
  return Changed;
}

/// Where no alignment is stated, LLVM assumes that of the type, and x86 faults
/// on vector accesses that rely on too much.
static bool pinAlignments(Module &M, const LayoutRepair &Repair) {
  bool Changed = false;
  for (GlobalVariable &GV : M.globals()) {
    if (GV.getAlign())
      continue;
    if (MaybeAlign Real = Repair.getOtherAlign(GV.getValueType())) {
      GV.setAlignment(*Real);
      Changed = true;
    }
  }
  for (Function &F : M) {
    Changed |= pinAlignments(F, Repair);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Changed |= pinAlignments(*Call, Repair);
  }
  return Changed;
}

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
  bool Changed = pinAlignments(M, Repair);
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
