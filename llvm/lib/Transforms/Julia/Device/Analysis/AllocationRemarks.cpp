//===- AllocationRemarks.cpp - What allocates in a kernel -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AllocationRemarks.h"
#include "../Symbols.h"
#include "CallPaths.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "jl-device-objects"

static constexpr StringLiteral TypeAttr = "julia.type";

void julia::noteAllocatedType(CallBase &Alloc, StringRef Type) {
  if (!Type.empty())
    Alloc.addFnAttr(Attribute::get(Alloc.getContext(), TypeAttr, Type));
}

static void explain(const DeviceModule &DM, const CallPaths &Paths,
                    const AllocInst &Alloc) {
  // The innermost frame is usually in Base, and the outermost the user's.
  const Instruction &Outermost = *Paths.getPath(Alloc).back();
  const DILocation *Line = Outermost.getDebugLoc();
  while (Line && Line->getInlinedAt())
    Line = Line->getInlinedAt();
  const Function &F = *Outermost.getFunction();
  OptimizationRemarkMissed Remark(DEBUG_TYPE, "Allocation", DebugLoc(Line),
                                  Outermost.getParent());

  Remark << (DM.isKernel(F) ? "the kernel " : "the device function ")
         << ore::NV(DM.isKernel(F) ? "Kernel" : "DeviceFunction",
                    escapeName(getSourceName(F)))
         << " allocates ";
  if (Attribute Type = Alloc.getFnAttr(TypeAttr); Type.isValid())
    Remark << "an object of type "
           << ore::NV("Type", escapeName(Type.getValueAsString()));
  else
    Remark << "an object";
  if (const auto *Size = dyn_cast<ConstantInt>(Alloc.getSize()))
    Remark << " (" << ore::NV("Bytes", Size->getLimitedValue()) << " bytes)";
  Remark << " on the device heap";
  StringRef Separator = ", in ";
  for (const SourceFrame &Frame : Paths.getFrames(Alloc))
    Remark << std::exchange(Separator, ", from ")
           << ore::NV("Frame", Frame.str());
  DM.M.getContext().diagnose(Remark);
  if (DM.Opts.WarnOfHeap)
    DM.M.getContext().diagnose(DiagnosticInfoJulia(
        ErrorKind::Device, Remark.getMsg(), F.getName(), {}, DS_Warning));
}

void julia::explainAllocations(const DeviceModule &DM,
                               const Placement &Places) {
  if (!DM.Opts.WarnOfHeap && !OptimizationRemarkEmitter::allowExtraAnalysis(
                                 DM.M.getContext(), DEBUG_TYPE))
    return;
  CallPaths Paths(DM);
  for (Function &F : DM.M)
    for (Instruction &I : instructions(F))
      if (auto *Alloc = dyn_cast<AllocInst>(&I);
          Alloc && !Places.OnStack.contains(Alloc))
        explain(DM, Paths, *Alloc);
}
