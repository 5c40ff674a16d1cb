//===- CancellationLowering.cpp - Lower cancellation points ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A cancellation point opens a reset region: it fills a buffer with setjmp and
/// publishes its address in the task. While the address is there, the runtime
/// may jump back to the point from any instruction. So the pass nulls the field
/// ahead of each instruction that must not be abandoned halfway, and before the
/// buffer goes out of scope.
///
/// A block is exposed if a region may be open in it: it can be reached from a
/// point, or the function inherits the region of its caller. Closing a region
/// does not end the exposure, which keeps the analysis to one reachability
/// walk.
///
//===----------------------------------------------------------------------===//

#include "LoweringUtils.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr Fact TaskFacts[] = {Fact::TaskGCStack, Fact::TaskResetCtx,
                                     Fact::TaskPTLS, Fact::TaskEH};
static constexpr Fact BufferFacts[] = {
    Fact::ResetCtxSize, Fact::ResetCtxAlign, Fact::ResetCtxGCStack,
    Fact::ResetCtxEH,   Fact::ResetCtxMctx,  Fact::Setjmp};

namespace {
class RegionLowering {
public:
  RegionLowering(Function &F, Value *GCStack, const Dialect &D,
                 const RuntimeFacts &Facts)
      : F(F), GCStack(GCStack), D(D), Runtime(F, D, Facts), B(F.getContext()),
        Empty(MDNode::get(F.getContext(), {})),
        ResetSafeKind(F.getContext().getMDKindID(md::ResetSafe)) {}

  /// For a function under ThreadSanitizer, which cannot follow a reset.
  PreservedAnalyses lowerToPolls(ArrayRef<CallInst *> Points);
  PreservedAnalyses lowerPoints(ArrayRef<CallInst *> Points);
  /// For a function that only inherits a region.
  PreservedAnalyses lowerInherited();

private:
  void emitFieldAddresses();
  Value *emitField(Value *Base, int64_t Offset, const Twine &Name);
  void emitBuffer();
  void emitPoll();
  void emitStore(Value *V, Value *Address, Align A, AtomicOrdering Ordering);
  void emitClear();
  Value *emitEstablish();
  BasicBlock *lowerPoint(CallInst &Point);

  bool isUnsafeCall(const CallInst &Call);
  bool isUnsafe(const Instruction &I);
  SmallVector<Instruction *> findUnsafe(const Instruction *SkipThrough);
  void closeBefore(ArrayRef<Instruction *> Unsafe);
  void closeAtReturns();
  bool markRegionAwareCalls();

  bool isExposed(BasicBlock &BB) const {
    return F.hasFnAttribute(attr::ResetSafe) || AfterPoint.count(&BB);
  }

  Function &F;
  Value *GCStack;
  const Dialect &D;
  RuntimeEmitter Runtime;
  IRBuilder<> B;
  MDNode *Empty;
  unsigned ResetSafeKind;

  // The addresses of the task's fields.
  Value *ContextField = nullptr;
  Value *ThreadField = nullptr;
  Value *HandlerField = nullptr;
  /// Shared by all points. Null if there is none.
  Value *Buffer = nullptr;
  df_iterator_default_set<BasicBlock *> AfterPoint;
};
} // namespace

Value *RegionLowering::emitField(Value *Base, int64_t Offset,
                                 const Twine &Name) {
  return B.CreatePtrAdd(Base, B.getInt64(Offset), Name);
}

void RegionLowering::emitFieldAddresses() {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock::iterator Point = Entry.begin();
  if (auto *Getter = dyn_cast<Instruction>(GCStack))
    Point = std::next(Getter->getIterator());
  else
    while (isa<AllocaInst>(Point))
      ++Point;
  B.SetInsertPoint(&Entry, Point);
  Value *Task =
      emitField(GCStack, -Runtime.getNumber(Fact::TaskGCStack), "current_task");
  ContextField =
      emitField(Task, Runtime.getNumber(Fact::TaskResetCtx), "reset_ctx_ptr");
  ThreadField =
      emitField(Task, Runtime.getNumber(Fact::TaskPTLS), "ptls_field_ptr");
  HandlerField =
      emitField(Task, Runtime.getNumber(Fact::TaskEH), "eh_field_ptr");
}

void RegionLowering::emitBuffer() {
  B.SetInsertPoint(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Memory = B.CreateAlloca(
      ArrayType::get(B.getInt8Ty(), Runtime.getNumber(Fact::ResetCtxSize)),
      nullptr, "cancel_ucontext");
  Memory->setAlignment(Align(Runtime.getNumber(Fact::ResetCtxAlign)));
  Buffer =
      B.CreateAddrSpaceCast(Memory, B.getPtrTy(), "cancel_ucontext_generic");
}

void RegionLowering::emitPoll() {
  Value *Thread = B.CreateAlignedLoad(B.getPtrTy(), ThreadField,
                                      Runtime.getWordAlign(), "ptls");
  Runtime.emitPoll(B, Thread, RuntimeEmitter::PollForm::Intrinsic,
                   /*Tag=*/std::nullopt);
}

/// The runtime reads these from a signal handler, so all are volatile.
void RegionLowering::emitStore(Value *V, Value *Address, Align A,
                               AtomicOrdering Ordering) {
  StoreInst *Store = B.CreateAlignedStore(V, Address, A, /*isVolatile=*/true);
  Store->setOrdering(Ordering);
  Store->setMetadata(ResetSafeKind, Empty);
}

void RegionLowering::emitClear() {
  emitStore(ConstantPointerNull::get(B.getPtrTy()), ContextField,
            Runtime.getWordAlign(),
            D.has(Feature::MonotonicRegionClear) ? AtomicOrdering::Monotonic
                                                 : AtomicOrdering::Release);
}

/// Fills the buffer and publishes it. Returns the result of setjmp.
Value *RegionLowering::emitEstablish() {
  Align A = Runtime.getWordAlign();
  // A reset must not find a buffer that is half written.
  emitClear();
  RuntimeEmitter::emitSignalFence(B);
  emitPoll();
  emitStore(B.CreatePtrToInt(Buffer, Runtime.getWordType()), Buffer,
            Align(Runtime.getNumber(Fact::ResetCtxAlign)),
            AtomicOrdering::Monotonic);
  auto Save = [&](Value *Field, StringRef Name, Fact Offset) {
    Value *Saved = B.CreateAlignedLoad(B.getPtrTy(), Field, A, "saved_" + Name);
    Value *Slot = emitField(Buffer, Runtime.getNumber(Offset),
                            "cancel_" + Name + "_slot");
    emitStore(Saved, Slot, A, AtomicOrdering::NotAtomic);
  };
  Save(GCStack, "gcstack", Fact::ResetCtxGCStack);
  Save(HandlerField, "eh", Fact::ResetCtxEH);

  Module &M = *F.getParent();
  Prototype P =
      getSetjmpPrototype(M.getContext(), Runtime.getFact(Fact::Setjmp).Text,
                         setjmpTakesSaveMask(M));
  Value *Registers =
      emitField(Buffer, Runtime.getNumber(Fact::ResetCtxMctx), "cancel_mctx");
  Value *Resumed =
      emitSetjmp(B, M.getOrInsertFunction(P.Name, P.Type), Registers);
  emitStore(Buffer, ContextField, A, AtomicOrdering::Release);
  return Resumed;
}

/// Returns the block that holds what followed \p Point.
BasicBlock *RegionLowering::lowerPoint(CallInst &Point) {
  B.SetInsertPoint(&Point);
  LoadInst *Current =
      B.CreateAlignedLoad(B.getPtrTy(), ContextField, Runtime.getWordAlign(),
                          /*isVolatile=*/true, "reset_ctx_prev");
  Current->setOrdering(AtomicOrdering::Monotonic);
  Current->setMetadata(ResetSafeKind, Empty);
  Value *IsOpen = B.CreateICmpEQ(Current, Buffer, "region_live");

  BasicBlock *Before = Point.getParent();
  BasicBlock *After = Before->splitBasicBlock(&Point, "cancel_pt_cont");
  auto *Establish =
      BasicBlock::Create(F.getContext(), "cancel_establish", &F, After);
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(After, Establish, IsOpen));
  B.SetInsertPoint(Establish);
  Value *Resumed = emitEstablish();
  if (!Point.use_empty())
    Resumed = B.CreateZExtOrTrunc(Resumed, Point.getType());
  B.CreateBr(After);

  if (!Point.use_empty()) {
    B.SetInsertPoint(After, After->begin());
    PHINode *Result = B.CreatePHI(Point.getType(), 2);
    Result->addIncoming(Constant::getNullValue(Point.getType()), Before);
    Result->addIncoming(Resumed, Establish);
    Point.replaceAllUsesWith(Result);
  }
  Point.eraseFromParent();
  return After;
}

/// Whether \p Call becomes a call of the collector, which has variants that
/// close and reopen the region themselves.
static bool isRegionAware(const CallInst &Call) {
  if (!Call.getCalledFunction())
    return false;
  if (const auto *Memory = dyn_cast<AllocMemoryInst>(&Call)) {
    const auto *Size = dyn_cast<ConstantInt>(Memory->getSize());
    return Size && hasInlineData(Size->getLimitedValue(),
                                 Call.getDataLayout().getPointerSize());
  }
  return is_contained({IntrinsicKind::AllocObj,
                       IntrinsicKind::ObjectWriteBarrier,
                       IntrinsicKind::FieldWriteBarrier},
                      classifyName(*Call.getCalledFunction()));
}

/// Whether \p Call, an LLVM intrinsic, leaves no state that a reset can break.
static bool isHarmless(const IntrinsicInst &Call, const Dialect &D) {
  if (Call.isLifetimeStartOrEnd() || isa<DbgInfoIntrinsic>(Call) ||
      is_contained({Intrinsic::assume, Intrinsic::expect, Intrinsic::prefetch},
                   Call.getIntrinsicID()))
    return true;
  return !Call.mayHaveSideEffects() && D.has(Feature::PureIntrinsicsResetSafe);
}

bool RegionLowering::isUnsafeCall(const CallInst &Call) {
  bool IsTagged = Call.getMetadata(ResetSafeKind);
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return !IsTagged;
  if (Callee->getIntrinsicID() != Intrinsic::not_intrinsic)
    return !IsTagged && !isHarmless(cast<IntrinsicInst>(Call), D);

  IntrinsicKind Kind = classifyName(*Callee);
  if (isRegionAware(Call) ||
      is_contained({IntrinsicKind::Safepoint, IntrinsicKind::PointerFromObjref,
                    IntrinsicKind::GCLoaded},
                   Kind))
    return false;
  if ((Kind == IntrinsicKind::PreserveBegin ||
       Kind == IntrinsicKind::PreserveEnd) &&
      D.has(Feature::PureIntrinsicsResetSafe))
    return false;
  // A tag speaks for Julia code, not for the runtime that these enter.
  bool EntersRuntime =
      Kind == IntrinsicKind::AllocMemory || hasRuntimePrefix(*Callee) ||
      Callee->getName().starts_with(getIntrinsicName(IntrinsicKind::Call));
  return (EntersRuntime || !IsTagged) &&
         Callee->getName() != Runtime.getFact(Fact::Setjmp).Text;
}

bool RegionLowering::isUnsafe(const Instruction &I) {
  bool Copies =
      isa<AnyMemIntrinsic>(I) && D.has(Feature::PureIntrinsicsResetSafe);
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && !Copies)
    return isUnsafeCall(*Call);
  // A function without points was found fit to run in a region as a whole.
  bool Writes = Copies || isa<StoreInst, AtomicCmpXchgInst, AtomicRMWInst>(I) ||
                (isa<LoadInst>(I) && I.isVolatile());
  return Writes && Buffer && !I.getMetadata(ResetSafeKind);
}

/// Leaves out the entry block up to \p SkipThrough, which may be null.
SmallVector<Instruction *>
RegionLowering::findUnsafe(const Instruction *SkipThrough) {
  SmallVector<Instruction *> Unsafe;
  for (BasicBlock &BB : F) {
    if (!isExposed(BB))
      continue;
    for (Instruction &I : BB) {
      if (SkipThrough && BB.isEntryBlock()) {
        if (&I == SkipThrough)
          SkipThrough = nullptr;
      } else if (isUnsafe(I)) {
        Unsafe.push_back(&I);
      }
    }
  }
  return Unsafe;
}

void RegionLowering::closeBefore(ArrayRef<Instruction *> Unsafe) {
  for (Instruction *I : Unsafe) {
    B.SetInsertPoint(I);
    emitClear();
    RuntimeEmitter::emitSignalFence(B);
  }
}

void RegionLowering::closeAtReturns() {
  for (BasicBlock &BB : F) {
    if (!isa<ReturnInst>(BB.getTerminator()) || !isExposed(BB))
      continue;
    Instruction *Last = getCallTiedToReturn(BB);
    B.SetInsertPoint(Last ? Last : BB.getTerminator());
    emitClear();
  }
}

/// Returns whether there is any to mark.
bool RegionLowering::markRegionAwareCalls() {
  bool Marked = false;
  for (BasicBlock &BB : F) {
    bool IsOpen = isExposed(BB);
    for (Instruction &I : BB) {
      auto *Store = dyn_cast<StoreInst>(&I);
      if (Store && Store->getPointerOperand() == ContextField)
        IsOpen = !isa<ConstantPointerNull>(Store->getValueOperand());
      auto *Call = dyn_cast<CallInst>(&I);
      if (IsOpen && Call && isRegionAware(*Call)) {
        Call->setMetadata(md::ResetRegion, Empty);
        Marked = true;
      }
    }
  }
  return Marked;
}

PreservedAnalyses RegionLowering::lowerToPolls(ArrayRef<CallInst *> Points) {
  if (!Runtime.require(TaskFacts) || !Runtime.require(Fact::TLSSafepoint))
    return PreservedAnalyses::all();
  makeGCStackAvailable(*GCStack, *Points.front());
  emitFieldAddresses();
  for (CallInst *Point : reverse(Points)) {
    B.SetInsertPoint(Point);
    emitPoll();
    Point->replaceAllUsesWith(Constant::getNullValue(Point->getType()));
    Point->eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

PreservedAnalyses RegionLowering::lowerPoints(ArrayRef<CallInst *> Points) {
  if (!Runtime.require(TaskFacts) || !Runtime.require(Fact::TLSSafepoint) ||
      !Runtime.require(BufferFacts))
    return PreservedAnalyses::all();
  // An inherited region is open from the start.
  makeGCStackAvailable(*GCStack, F.hasFnAttribute(attr::ResetSafe)
                                     ? F.getEntryBlock().front()
                                     : *Points.front());
  emitFieldAddresses();
  emitBuffer();
  // Splitting from the end moves each instruction only once.
  SmallVector<BasicBlock *> Continuations;
  for (CallInst *Point : reverse(Points))
    Continuations.push_back(lowerPoint(*Point));
  for (BasicBlock *Start : Continuations)
    for (BasicBlock *BB : depth_first_ext(Start, AfterPoint))
      (void)BB;

  closeBefore(findUnsafe(cast<Instruction>(ContextField)));
  closeAtReturns();
  markRegionAwareCalls();
  return PreservedAnalyses::none();
}

PreservedAnalyses RegionLowering::lowerInherited() {
  // A thread has no region before it is adopted.
  auto *Getter = dyn_cast<Instruction>(GCStack);
  bool Adopts = Getter && classify(Getter) == IntrinsicKind::GetPGCStackOrNew;
  SmallVector<Instruction *> Unsafe = findUnsafe(Adopts ? Getter : nullptr);
  erase(Unsafe, Getter);
  if (!Unsafe.empty()) {
    if (!Runtime.require(TaskFacts) || Runtime.lacksFact())
      return PreservedAnalyses::all();
    makeGCStackAvailable(*GCStack, *Unsafe.front());
    emitFieldAddresses();
    closeBefore(Unsafe);
  }
  if (!markRegionAwareCalls() && Unsafe.empty())
    return PreservedAnalyses::all();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

/// Why \p Point cannot be lowered. Nothing if it can.
static std::optional<std::string> checkPoint(const CallBase &Point,
                                             const Value *GCStack) {
  if (isa<InvokeInst>(Point))
    return "cannot lower an invoke of " +
           getIntrinsicName(IntrinsicKind::CancellationPoint).str();
  if (std::optional<std::string> Why = checkIntrinsicUse(
          Point.getCalledOperandUse(), IntrinsicKind::CancellationPoint))
    return Why;
  if (!GCStack)
    return "a cancellation point needs a GC stack, from a getter in the entry "
           "block or a gcstack parameter";
  const auto *Getter = dyn_cast<Instruction>(GCStack);
  if (Getter && classify(Getter) == IntrinsicKind::GetPGCStackOrNew &&
      Getter->getParent() == Point.getParent() && Point.comesBefore(Getter))
    return "a cancellation point comes before the GC stack is fetched";
  return std::nullopt;
}

PreservedAnalyses CancellationLoweringPass::run(Function &F,
                                                FunctionAnalysisManager &) {
  SmallVector<CallBase *> Uses;
  if (Function *Intrinsic =
          getUsedIntrinsic(*F.getParent(), IntrinsicKind::CancellationPoint))
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledOperand() == Intrinsic)
        Uses.push_back(Call);
  bool IsSanitized = F.hasFnAttribute(Attribute::SanitizeThread);
  if (Uses.empty() && (IsSanitized || !F.hasFnAttribute(attr::ResetSafe)))
    return PreservedAnalyses::all();
  const Dialect *D = getDialect(*F.getParent());
  if (!D || !D->mayHave(Feature::Cancellation))
    return PreservedAnalyses::all();
  Value *GCStack = findGCStack(F, *D);
  if ((Uses.empty() && !GCStack) || !D->has(Feature::Cancellation))
    return PreservedAnalyses::all();

  SmallVector<CallInst *> Points;
  for (CallBase *Point : Uses) {
    if (std::optional<std::string> Why = checkPoint(*Point, GCStack)) {
      reportError(*Point, ErrorKind::Lowering, *Why);
      return PreservedAnalyses::all();
    }
    Points.push_back(cast<CallInst>(Point));
  }
  RegionLowering Lowering(F, GCStack, *D, Opts.Facts);
  if (Points.empty())
    return Lowering.lowerInherited();
  return IsSanitized ? Lowering.lowerToPolls(Points)
                     : Lowering.lowerPoints(Points);
}
