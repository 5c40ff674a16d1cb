//===- LateLowerGCFrame.cpp - Place GC roots ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// jl-late-lower-gc-frame. Until this pass, a pointer in a special address
/// space keeps its object alive merely by being live. The pass
///
/// 1. finds what must be in the GC frame at each safepoint (GCRoots),
/// 2. lays the frame out (FrameLayout, SlotAssignment),
/// 3. emits it (RootValues, FrameBuilder),
/// 4. lowers what only made sense while roots were implicit (Cleanup), and
/// 5. deletes or expands the write barriers.
///
/// Input that it cannot lower is found before step 3.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/SafepointCalls.h"
#include "BarrierElision.h"
#include "FrameBuilder.h"
#include "RuntimeCalls.h"
#include "WriteBarriers.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/LateLowerGC.h"

using namespace llvm;
using namespace llvm::julia;

/// Withdraws the optimistic memory effects of a call that is marked as a
/// safepoint. They would make the stores to the frame look dead.
static void widenEffects(CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  Call.removeFnAttr(Attribute::Memory);
  if (Callee)
    Callee->removeFnAttr(Attribute::Memory);
  for (unsigned ArgNo : seq(Call.arg_size())) {
    if (!Call.getAttributes().hasParamAttr(ArgNo, attr::GCStack))
      continue;
    Call.removeParamAttr(ArgNo, Attribute::ReadNone);
    if (Callee && ArgNo < Callee->arg_size())
      Callee->removeParamAttr(ArgNo, Attribute::ReadNone);
  }
}

/// What must be done to \p Call before roots are looked for.
static void prepareForRoots(CallInst &Call) {
  if (isMarkedSafepoint(Call))
    widenEffects(Call);
  // The lanes that are not loaded may end up in the frame.
  auto *Load = dyn_cast<MaskedLoadInst>(&Call);
  if (Load && isSpecialPointer(Load->getType()->getScalarType()) &&
      isa<UndefValue>(Load->getPassThrough()))
    Load->setPassThrough(Constant::getNullValue(Load->getType()));
}

static void reportObstacles(const Function &F, ArrayRef<Obstacle> Obstacles) {
  ModuleSlotTracker Slots(F.getParent());
  std::vector<Finding> Findings;
  for (const Obstacle &O : Obstacles)
    Findings.push_back({O.Reason.str(), printValue(*O.At, Slots),
                        getSourceFrames(O.At->getDebugLoc())});
  reportError(F, ErrorKind::Lowering,
              "jl-late-lower-gc-frame cannot place the GC roots",
              std::move(Findings));
}

/// The frame is pushed after the getter, which inlining may have left behind a
/// safepoint that needs the frame.
static void fetchGCStackInTime(Value &GCStack, GCRoots &Roots) {
  for (auto [Index, Point] : enumerate(Roots.Uses.Safepoints)) {
    bool NeedsFrame =
        Roots.Held.getHeld(Index) != RootSet::Empty || !Roots.Stack.empty();
    if (NeedsFrame && !makeGCStackAvailable(GCStack, *Point.Call))
      return Roots.Obstacles.push_back(
          {Point.Call, "roots are needed before the thread is adopted"});
  }
}

namespace {
class LateLowering {
public:
  LateLowering(Function &F, const Dialect &D, const PassOptions &Opts,
               FunctionAnalysisManager &AM)
      : F(F), D(D), Opts(Opts), AM(AM), GCStack(findGCStack(F, D)),
        Runtime(F, GCStack, D, Opts.Facts) {}

  /// Returns whether the CFG has changed.
  bool run();

private:
  bool prepare();
  bool placeRoots();

  Function &F;
  const Dialect &D;
  const PassOptions &Opts;
  FunctionAnalysisManager &AM;
  Value *GCStack;
  RuntimeCalls Runtime;
  SmallVector<WriteBarrierInst *> Barriers, Needless;
};
} // namespace

/// Checks and collects the calls, in one walk. Returns false after an error.
bool LateLowering::prepare() {
  bool CanLower = true;
  for (Instruction &I : instructions(F)) {
    IntrinsicKind Kind = IntrinsicKind::None;
    for (const Use &U : I.operands()) {
      auto *Callee = dyn_cast<Function>(U);
      // The callee is the last operand, and the only place for an intrinsic.
      Kind = Callee ? classifyName(*Callee, D) : IntrinsicKind::None;
      if (Kind != IntrinsicKind::None && checkIntrinsicUse(U, Kind))
        return verifyIntrinsicCalls(F, D);
    }
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call)
      continue;
    CanLower &= Runtime.prepare(*Call, Kind);
    if (Kind != IntrinsicKind::None && isa<WriteBarrierInst>(Call))
      Barriers.push_back(cast<WriteBarrierInst>(Call));
    if (GCStack)
      prepareForRoots(*Call);
  }
  return CanLower;
}

bool LateLowering::placeRoots() {
  if (!GCStack) {
    Needless = findNeedlessBarriers(Barriers, nullptr, Opts.Barrier, D);
    return true;
  }
  auto GetDomTree = [&]() -> DominatorTree & {
    return AM.getResult<DominatorTreeAnalysis>(F);
  };
  GCRoots Roots(F, D, GetDomTree);
  std::optional<FrameLayout> Layout;
  if (Roots.Obstacles.empty())
    Layout = FrameLayout::compute(F, Roots, D);
  if (Layout && Roots.Obstacles.empty())
    fetchGCStackInTime(*GCStack, Roots);
  if (!Roots.Obstacles.empty()) {
    reportObstacles(F, Roots.Obstacles);
    return false;
  }
  Needless = findNeedlessBarriers(Barriers, &Roots, Opts.Barrier, D);
  if (!Layout && none_of(Roots.Bases.roots(), std::mem_fn(&Root::IsShadow)))
    return true;
  RootValues Values(Roots.Bases, D, GetDomTree);
  if (Layout)
    emitFrame(F, GCStack, Roots, *Layout, Values, D);
  return true;
}

bool LateLowering::run() {
  if (!prepare() || !placeRoots())
    return false;
  // The cleanup recreates a barrier that has one of Julia's bundles.
  SmallVector<WeakTrackingVH> Remaining(Barriers.begin(), Barriers.end());
  for (WriteBarrierInst *Barrier : Needless)
    Barrier->eraseFromParent();
  cleanUp(F, D, &Runtime);

  SmallVector<BarrierCheck> Checks;
  for (Value *V : Remaining)
    if (auto *Barrier = cast_if_present<WriteBarrierInst>(V))
      Checks.push_back({Barrier, Barrier->getChildren()});
  // Where there are field barriers, the final lowering expands all of them.
  if (Checks.empty() || D.has(Feature::FieldBarriers))
    return false;
  expandWriteBarriers(Checks, D);
  return true;
}

PreservedAnalyses LateLowerGCFramePass::run(Function &F,
                                            FunctionAnalysisManager &AM) {
  if (F.hasFnAttribute(attr::Thunk))
    return PreservedAnalyses::all();
  const Dialect *D = getDialect(*F.getParent());
  if (!D)
    return PreservedAnalyses::all();
  // An unused declaration is no reason to ask for the version.
  if (D->getReleases().isSubsetOf(getReleases(Feature::SmallAlloc)))
    declare(*F.getParent(), RuntimeFunction::PoolAlloc, *D);

  if (LateLowering(F, *D, Opts, AM).run())
    return PreservedAnalyses::none();
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}
