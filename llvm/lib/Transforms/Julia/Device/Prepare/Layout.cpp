//===- Layout.cpp - Keep Julia's layout on a GPU --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The host fills memory by Julia's layout, so that layout must hold on the
/// device too. The two differ in one thing: Julia aligns i128 to 8 bytes up to
/// 1.11 and to 16 from 1.12, and a GPU may do either.
///
/// This has to precede every pass that may fold an address with
/// the target's layout.
///
//===----------------------------------------------------------------------===//

#include "Layout.h"
#include "../DeviceModule.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/LayoutRepair.h"

using namespace llvm;
using namespace llvm::julia;

/// The repair for the layout that \p DM has from its target.
static LayoutRepair getRepair(const DeviceModule &DM) {
  const DataLayout &Target = DM.M.getDataLayout();
  bool TargetAlignsTo16 = Target.getABIIntegerTypeAlignment(128) == 16;
  return LayoutRepair(
      Target, Align(TargetAlignsTo16 ? 8 : 16), [&D = DM.D, TargetAlignsTo16] {
        return D.has(Feature::Int128Align16) != TargetAlignsTo16;
      });
}

bool julia::hasJuliaLayout(DeviceModule &DM, Type *Ty) {
  return !Ty->isAggregateType() || !getRepair(DM).differs(Ty);
}

/// Whether \p I may have been valid only because a pointer had the size that
/// \p Old gives it.
static bool dependsOnPointerSize(const Instruction &I, const DataLayout &Old) {
  auto IsResized = [&](const Value *V) {
    if (!V->getType()->isPtrOrPtrVectorTy())
      return false;
    const DataLayout &New = I.getDataLayout();
    unsigned AS = V->getType()->getPointerAddressSpace();
    return Old.getPointerSizeInBits(AS) != New.getPointerSizeInBits(AS) ||
           Old.getIndexSizeInBits(AS) != New.getIndexSizeInBits(AS);
  };
  return (I.isAtomic() || isa<CastInst, IntrinsicInst>(I)) &&
         (IsResized(&I) || any_of(I.operand_values(), IsResized));
}

static Error checkPointerSizes(Module &M, const DataLayout &Old) {
  // The rules of the target itself hold only after retargeting.
  M.setTargetTriple(asTripleArgument(Triple()));
  std::string Why;
  raw_string_ostream OS(Why);
  for (Function &F : M)
    if (any_of(instructions(F),
               [&](Instruction &I) { return dependsOnPointerSize(I, Old); }) &&
        verifyFunction(F, &OS))
      return createStringError("function " + F.getName() +
                               " does not fit the sizes of this GPU's "
                               "pointers: " +
                               StringRef(Why).rtrim());
  return Error::success();
}

void DeviceLayoutPass::lower(DeviceModule &DM) {
  DataLayout Old = DM.M.getDataLayout();
  DM.M.setDataLayout(DM.TM.createDataLayout().getStringRepresentation() + "-" +
                     NonIntegralLayout.str());
  Error E = checkPointerSizes(DM.M, Old);
  DM.M.setTargetTriple(asTripleArgument(DM.TM.getTargetTriple()));
  if (E)
    return abandon(DM.M, ErrorKind::Device, toString(std::move(E)));
  getRepair(DM).run(DM.M);
  repairAlignments(DM.M);
}
