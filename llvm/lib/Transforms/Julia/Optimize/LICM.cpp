//===- LICM.cpp - Move GC calls out of loops ------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM's LICM must leave Julia's GC calls alone, since they claim to access
/// memory. But a preserve region may grow, a write barrier may run once for all
/// iterations if no collection comes between them, and an object that no
/// iteration hands on to the next can serve them all.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/LICM.h"
#include "../Analysis/Escape.h"
#include "../Analysis/SafepointCalls.h"
#include "LoopMotion.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "julia-licm"

STATISTIC(NumPreserves, "Number of preserve begins hoisted");
STATISTIC(NumBarriers, "Number of write barriers hoisted");
STATISTIC(NumAllocations, "Number of GC allocations hoisted");

/// A loop is scanned with all loops inside it, and a call leaves one loop at a
/// time. So that this is not quadratic, a loop that is nested deeper than this
/// only counts as a part of those around it.
static constexpr unsigned MaxLoopDepth = 32;

namespace {
class GCCallMover {
public:
  GCCallMover(Loop &L, LoopStandardAnalysisResults &AR, const Dialect &D,
              BarrierPolicy Policy)
      : L(L), LI(AR.LI), DT(AR.DT), D(D), Policy(Policy), Motion(L, AR),
        ORE(L.getHeader()->getParent()) {}

  /// Returns whether anything changed.
  bool run();

private:
  void visit(CallInst &Call);
  void hoistPreserveBegin(CallInst &Begin);
  void sinkPreserveEnd(PreserveEndInst &End);
  void hoistBarrier(WriteBarrierInst &Barrier);
  void hoistAllocation(AllocInst &Alloc);

  /// Replaces a field barrier with an object barrier in the preheader. Returns
  /// that, or null if there can be none.
  CallInst *demote(WriteBarrierInst &Barrier);
  /// Whether every iteration can use the same object. Says why not.
  bool isReusable(AllocInst &Alloc, const EscapeInfo &Info);
  ArrayRef<BasicBlock *> getUsableExits();
  /// Whether \p Barrier reads no header in the preheader that may not exist.
  bool isSafeInPreheader(WriteBarrierInst &Barrier);
  bool mayCollect(const Instruction &I) const;

  bool hasInvariantBundles(const CallInst &Call) const {
    return all_of(drop_begin(Call.operands(), Call.arg_size()),
                  [&](Value *V) { return L.isLoopInvariant(V); });
  }
  bool makeInvariant(ArrayRef<Value *> Values) {
    return all_of(Values, [&](Value *V) { return Motion.makeInvariant(V); });
  }
  void remark(StringRef Name, StringRef Text, StringRef Key, CallInst &Call) {
    ORE.emit([&] {
      return OptimizationRemark(DEBUG_TYPE, Name, &Call)
             << Text << ore::NV(Key, &Call);
    });
  }

  Loop &L;
  LoopInfo &LI;
  DominatorTree &DT;
  const Dialect &D;
  BarrierPolicy Policy;
  LoopMotion Motion;
  OptimizationRemarkEmitter ORE;
  std::optional<SmallVector<BasicBlock *, 4>> Exits;
  /// The last block that every way out of the loop or back to its header
  /// passes.
  BasicBlock *LastCertain = nullptr;
  /// The safepoints that are still in the loop.
  unsigned NumSafepoints = 0;
  /// Whether a throw may lead back into the loop, by an edge that the CFG
  /// lacks.
  bool HasHandler = false;
};
} // namespace

void GCCallMover::hoistPreserveBegin(CallInst &Begin) {
  if (!L.hasLoopInvariantOperands(&Begin))
    return;
  ++NumPreserves;
  Motion.hoist(Begin);
  remark("Hoisted", "hoisting preserve begin ", "PreserveBegin", Begin);
}

ArrayRef<BasicBlock *> GCCallMover::getUsableExits() {
  if (Exits)
    return *Exits;
  L.getUniqueExitBlocks(Exits.emplace());
  // An end in an exit that other code shares would cut that code's region
  // short.
  erase_if(*Exits, [&](BasicBlock *Exit) {
    return Exit->getFirstInsertionPt() == Exit->end() ||
           !all_of(predecessors(Exit),
                   [&](BasicBlock *Pred) { return L.contains(Pred); });
  });
  return *Exits;
}

void GCCallMover::sinkPreserveEnd(PreserveEndInst &End) {
  auto *Begin = dyn_cast<Instruction>(End.getToken());
  if (!Begin || !L.hasLoopInvariantOperands(&End))
    return;

  // No phi can carry the token out of its own loop. An exit without an end only
  // preserves the objects for longer.
  const Loop *Scope = LI.getLoopFor(Begin->getParent());
  bool Moved = false;
  for (BasicBlock *Exit : getUsableExits()) {
    if (Scope && !Scope->contains(Exit))
      continue;
    if (!std::exchange(Moved, true)) {
      Motion.sink(End, *Exit);
      remark("Sunk", "sinking preserve end ", "PreserveEnd", End);
      continue;
    }
    CallInst *Copy = CallInst::Create(&End, ArrayRef<OperandBundleDef>(),
                                      Exit->getFirstInsertionPt());
    Motion.addSunk(*Copy);
    remark("Sunk", "cloning and sinking preserve end", "PreserveEnd", End);
  }
  if (!Moved)
    Motion.erase(End);
}

/// Finds or declares julia.object_write_barrier for \p User. Reports an error
/// and returns null if the module has something else by that name.
static Function *getObjectBarrier(Instruction &User) {
  Module &M = *User.getModule();
  LLVMContext &Ctx = M.getContext();
  StringRef Name = getIntrinsicName(IntrinsicKind::ObjectWriteBarrier);
  auto *Ty = FunctionType::get(Type::getVoidTy(Ctx), getTrackedPointerType(Ctx),
                               /*isVarArg=*/true);
  if (GlobalValue *Existing = M.getNamedValue(Name)) {
    if (auto *F = dyn_cast<Function>(Existing); F && F->getFunctionType() == Ty)
      return F;
    std::string Message;
    raw_string_ostream(Message)
        << Name << " is declared with type '" << *Existing->getValueType()
        << "', but must be a function of type '" << *Ty
        << "' to hoist a field barrier";
    reportError(User, ErrorKind::Malformed, Message);
    return nullptr;
  }
  Function *F = Function::Create(Ty, GlobalValue::ExternalLinkage, Name, M);
  F->addParamAttr(0, Attribute::ReadOnly);
  F->setDoesNotRecurse();
  F->setDoesNotThrow();
  F->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref) |
                      MemoryEffects::inaccessibleMemOnly());
  return F;
}

CallInst *GCCallMover::demote(WriteBarrierInst &Barrier) {
  if (!isTrackedPointer(Barrier.getParentObject()->getType()))
    return nullptr;
  Function *Callee = getObjectBarrier(Barrier);
  if (!Callee)
    return nullptr;
  SmallVector<Value *, 4> Args = {Barrier.getParentObject()};
  append_range(Args, Barrier.getChildren());
  auto *New =
      CallInst::Create(Callee, Args, "", Motion.getHoistPoint()->getIterator());
  New->setDebugLoc(Barrier.getDebugLoc());
  New->setMetadata(md::ResetRegion, Barrier.getMetadata(md::ResetRegion));
  Motion.addHoisted(*New);
  Motion.erase(Barrier);
  return New;
}

bool GCCallMover::isSafeInPreheader(WriteBarrierInst &Barrier) {
  if (!LastCertain) {
    SmallVector<BasicBlock *, 8> Ends;
    L.getExitingBlocks(Ends);
    L.getLoopLatches(Ends);
    LastCertain = Ends.front();
    for (BasicBlock *End : Ends)
      LastCertain = DT.findNearestCommonDominator(LastCertain, End);
  }
  if (DT.dominates(Barrier.getParent(), LastCertain))
    return true;
  // A variable that is not defined is null, and a branch guards its use.
  SimplifyQuery Before(Barrier.getDataLayout(), &DT, /*AC=*/nullptr,
                       Motion.getHoistPoint());
  auto IsObject = [&](Value *V) {
    V = V->stripPointerCasts();
    return isa<Constant>(V) ? !isa<ConstantPointerNull, UndefValue>(V)
                            : isKnownNonZero(V, Before);
  };
  return IsObject(Barrier.getParentObject()) &&
         all_of(Barrier.getChildren(), IsObject);
}

void GCCallMover::hoistBarrier(WriteBarrierInst &Barrier) {
  // A collection forgets the parent unless it finds the child there, so none
  // may come between the barrier and the store.
  if (NumSafepoints)
    return;
  // A snapshot barrier records the old value, so it belongs to its store.
  if (isSnapshot(Policy) && Barrier.getKind() != IntrinsicKind::WriteBarrier)
    return;
  if (!makeInvariant(Barrier.getParentObject()) ||
      !makeInvariant(Barrier.getChildren()) || !hasInvariantBundles(Barrier) ||
      !isSafeInPreheader(Barrier))
    return;
  bool HasInvariantSlots = true;
  for (Value *Slot : Barrier.getSlots())
    HasInvariantSlots &= Motion.makeInvariant(Slot);

  CallInst *Hoisted = &Barrier;
  if (HasInvariantSlots)
    Motion.hoist(Barrier);
  else
    Hoisted = isFieldPrecise(Policy) ? nullptr : demote(Barrier);
  if (!Hoisted)
    return;
  ++NumBarriers;
  remark("Hoist", "hoisting write barrier ", "GC Write Barrier", *Hoisted);
}

/// Whether \p Alloc promises that some of its bytes start out zero.
static bool promisesZeros(const AllocInst &Alloc) {
  return hasAllocKind(Alloc, AllocFnKind::Zeroed) ||
         Alloc.getOperandBundle(bundle::ZeroInit) ||
         Alloc.getOperandBundle(bundle::PointerOffsets);
}

/// Whether an iteration may see what an earlier one has left in the object.
static bool showsOldContents(const EscapeInfo &Info) {
  return (Info.Read || Info.UsedOutside || Info.Returned) &&
         any_of(Info.Uses, [](const ObjectUse &U) {
           return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemSetInst>(
               U.Inst);
         });
}

bool GCCallMover::isReusable(AllocInst &Alloc, const EscapeInfo &Info) {
  Info.explainEscape(ORE);
  if (ORE.allowExtraAnalysis(DEBUG_TYPE)) {
    std::string Dump;
    raw_string_ostream OS(Dump);
    Info.print(OS, Alloc);
    ORE.emit(OptimizationRemarkAnalysis(DEBUG_TYPE, "EscapeAnalysis", &Alloc)
             << "escape analysis for " << ore::NV("GC Allocation", &Alloc)
             << "\n"
             << ore::NV("UseInfo", Dump));
  }

  StringRef Reason;
  if (Info.Escape || Info.UsedInError)
    Reason = " because it may escape";
  else if (Info.AddressTaken)
    Reason = " because its address may escape";
  // A reused object grows old, while stores to a new one have no barrier.
  else if (Info.StoresRefs || Info.StoresStrayRefs)
    Reason = " because it may have an object stored to it";
  else if (promisesZeros(Alloc) && showsOldContents(Info))
    Reason = " because it must start out zero in each iteration";
  else
    return true;
  ORE.emit([&] {
    return OptimizationRemarkMissed(DEBUG_TYPE, "Escape", &Alloc)
           << "not hoisting gc allocation " << ore::NV("GC Allocation", &Alloc)
           << Reason;
  });
  return false;
}

void GCCallMover::hoistAllocation(AllocInst &Alloc) {
  if (!makeInvariant(SmallVector<Value *, 3>(Alloc.args())) ||
      !hasInvariantBundles(Alloc))
    return;
  // With a handler, code that seems to follow the loop may run in between.
  EscapeInfo Info = analyzeEscapes(Alloc, D, HasHandler ? nullptr : &L);
  if (!isReusable(Alloc, Info))
    return;
  NumSafepoints -= mayCollect(Alloc);
  ++NumAllocations;
  remark("Hoist", "hoisting gc allocation ", "GC Allocation", Alloc);
  Motion.hoist(Alloc);

  if (Info.UsedOutside || HasHandler)
    Motion.addClobberAfterLoop();
  for (const ObjectUse &U : Info.Uses)
    Motion.addClobberOf(*U.Inst);
  // The collector may now scan the object before the loop has written it.
  IRBuilder<> B(Motion.getHoistPoint());
  B.SetCurrentDebugLocation(Alloc.getDebugLoc());
  Align WordAlign(bit_floor(D.getModule().getDataLayout().getPointerSize()));
  Motion.addHoisted(
      *B.CreateMemSet(&Alloc, B.getInt8(0), Alloc.getSize(), WordAlign));
}

bool GCCallMover::mayCollect(const Instruction &I) const {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? isSafepoint(*Call, classifyCallee(*Call, D), D)
              : isa<CallBase>(I);
}

static bool isMovable(const Instruction &I) {
  return isa<IntrinsicCall<
      IntrinsicKind::PreserveBegin, IntrinsicKind::PreserveEnd,
      IntrinsicKind::WriteBarrier, IntrinsicKind::ObjectWriteBarrier,
      IntrinsicKind::FieldWriteBarrier, IntrinsicKind::AllocObj>>(I);
}

void GCCallMover::visit(CallInst &Call) {
  switch (classify(&Call, D)) {
  case IntrinsicKind::PreserveBegin:
    return hoistPreserveBegin(Call);
  case IntrinsicKind::PreserveEnd:
    return sinkPreserveEnd(cast<PreserveEndInst>(Call));
  case IntrinsicKind::WriteBarrier:
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
    return hoistBarrier(cast<WriteBarrierInst>(Call));
  case IntrinsicKind::AllocObj:
    return hoistAllocation(cast<AllocInst>(Call));
  default:
    return;
  }
}

bool GCCallMover::run() {
  // LoopBlocksRPO would climb the loop nest for each edge.
  SmallVector<BasicBlock *, 8> ExitBlocks;
  L.getExitBlocks(ExitBlocks);
  SmallPtrSet<BasicBlock *, 16> Seen(ExitBlocks.begin(), ExitBlocks.end());
  SmallVector<BasicBlock *, 16> PostOrder;
  for (BasicBlock *BB : post_order_ext(L.getHeader(), Seen))
    PostOrder.push_back(BB);

  for (BasicBlock *BB : PostOrder) {
    for (Instruction &I : *BB) {
      NumSafepoints += mayCollect(I);
      if (auto *Call = dyn_cast<CallBase>(&I))
        HasHandler |= Call->hasFnAttr(Attribute::ReturnsTwice) ||
                      isa<ExceptEnterInst>(Call);
    }
  }

  // In this order a call comes after its operands, so one sweep is enough.
  for (BasicBlock *BB : reverse(PostOrder))
    for (Instruction &I : make_early_inc_range(*BB))
      if (auto *Call = dyn_cast<CallInst>(&I))
        visit(*Call);
  return Motion.finish();
}

static bool isTooDeep(const Loop *L) {
  for (unsigned Depth = 0; L && Depth != MaxLoopDepth; ++Depth)
    L = L->getParentLoop();
  return L;
}

PreservedAnalyses JuliaLICMPass::run(Loop &L, LoopAnalysisManager &,
                                     LoopStandardAnalysisResults &AR,
                                     LPMUpdater &) {
  if (isTooDeep(&L) || !L.getLoopPreheader() ||
      none_of(L.blocks(),
              [](BasicBlock *BB) { return any_of(*BB, isMovable); }))
    return PreservedAnalyses::all();
  const Dialect *D = getDialect(*L.getHeader()->getModule());
  if (!D || !GCCallMover(L, AR, *D, Opts.Barrier).run())
    return PreservedAnalyses::all();
  PreservedAnalyses PA = getLoopPassPreservedAnalyses();
  PA.preserveSet<CFGAnalyses>();
  if (AR.MSSA)
    PA.preserve<MemorySSAAnalysis>();
  return PA;
}
