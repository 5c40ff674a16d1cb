//===- LateGCCleanup.cpp - GC cleanup without a runtime -------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// jl-late-gc-cleanup: checks that nothing in a function needs Julia's runtime,
/// then runs the cleanup that follows root placement.
///
//===----------------------------------------------------------------------===//

#include "Cleanup.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/LateLowerGC.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral NeedsFrame =
    "the function would need a GC frame";

/// Why a call of \p Kind is refused. Empty if it is not.
static StringRef getRefusal(IntrinsicKind Kind) {
  switch (Kind) {
  case IntrinsicKind::GetPGCStack:
  case IntrinsicKind::GetPGCStackOrNew:
    return NeedsFrame;
  case IntrinsicKind::AllocObj:
  case IntrinsicKind::AllocMemory:
    return "allocations must be lowered first";
  case IntrinsicKind::WriteBarrier:
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
    return "write barriers must be removed first";
  case IntrinsicKind::TypeOf:
    return "needs Julia's object headers";
  case IntrinsicKind::Blackbox:
    return "becomes CPU inline assembly";
  case IntrinsicKind::Safepoint:
  case IntrinsicKind::NewFrame:
  case IntrinsicKind::PushFrame:
  case IntrinsicKind::PopFrame:
  case IntrinsicKind::GetFrameSlot:
  case IntrinsicKind::AllocBytes:
  case IntrinsicKind::QueueRoot:
    return "needs Julia's runtime and the final GC lowering";
  default:
    return "";
  }
}

/// Why a call with the bundle \p Tag is refused. Empty if it is not.
static StringRef getRefusal(StringRef Tag) {
  if (Tag == bundle::Transition)
    return "needs Julia's runtime";
  if (Tag == bundle::PointerOffsets || Tag == bundle::ZeroInit)
    return "the initialization of the object would be lost";
  return "";
}

/// Whether the cleanup replaces a call of \p Kind without any help.
static bool isCleanedUp(IntrinsicKind Kind) {
  return is_contained({IntrinsicKind::PointerFromObjref,
                       IntrinsicKind::GCLoaded, IntrinsicKind::PreserveBegin,
                       IntrinsicKind::PreserveEnd, IntrinsicKind::RootFlush,
                       IntrinsicKind::Call, IntrinsicKind::Call2,
                       IntrinsicKind::Call3},
                      Kind);
}

static std::vector<Finding> findRefusals(const Function &F, const Dialect &D) {
  std::vector<Finding> Findings;
  ModuleSlotTracker Slots(F.getParent());
  auto Refuse = [&](const Value &V, StringRef Subject, StringRef Reason) {
    const auto *I = dyn_cast<Instruction>(&V);
    Slots.incorporateFunction(F);
    Findings.push_back({(Subject + ": " + Reason).str(), printValue(V, Slots),
                        getSourceFrames(I ? I->getDebugLoc().get() : nullptr)});
  };

  for (const Argument &Arg : F.args())
    if (F.getAttributes().hasParamAttr(Arg.getArgNo(), attr::GCStack))
      Refuse(Arg, attr::GCStack, NeedsFrame);

  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    bool NeedsLowering = false;
    if (const auto *Callee = dyn_cast<Function>(Call->getCalledOperand())) {
      IntrinsicKind Kind = classifyName(*Callee, D);
      StringRef Reason = getRefusal(Kind);
      NeedsLowering = !Reason.empty() || isCleanedUp(Kind);
      if (!Reason.empty() && isa<CallInst>(Call))
        Refuse(I, Callee->getName(), Reason);
    }
    for (unsigned N = 0, E = Call->getNumOperandBundles(); N != E; ++N) {
      StringRef Tag = Call->getOperandBundleAt(N).getTagName();
      StringRef Reason = getRefusal(Tag);
      NeedsLowering |= isJuliaBundle(Tag);
      if (!Reason.empty() && isa<CallInst>(Call))
        Refuse(I, Tag, Reason);
    }
    if (NeedsLowering && !isa<CallInst>(Call))
      Refuse(I, I.getOpcodeName(), "only call instructions are lowered");
  }
  return Findings;
}

PreservedAnalyses LateGCCleanupPass::run(Function &F,
                                         FunctionAnalysisManager &) {
  const Dialect *D = getDialect(*F.getParent());
  if (!D)
    return PreservedAnalyses::all();
  std::vector<Finding> Findings = findRefusals(F, *D);
  if (!Findings.empty()) {
    reportError(F, ErrorKind::Lowering,
                "jl-late-gc-cleanup cannot lower what needs Julia's runtime",
                std::move(Findings));
    return PreservedAnalyses::all();
  }
  if (!verifyIntrinsicCalls(F, *D) || !cleanUp(F, *D, /*Runtime=*/nullptr))
    return PreservedAnalyses::all();
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}
