//===- FinalLowerGC.cpp - Lower frames and allocations --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Replaces the intrinsics that root placement leaves behind. A frame is an
/// array on the stack, linked into the list that the task's GC stack heads:
///
///   word 0     the number of roots, times 4
///   word 1     the previous frame
///   word 2...  the roots
///
/// An allocation becomes a call of the allocator that fits its size.
///
/// Every function is checked before any is changed, so an error leaves the IR
/// as it was.
///
//===----------------------------------------------------------------------===//

#include "AllocationPools.h"
#include "WriteBarriers.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Julia/RuntimeLowering.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr unsigned FrameHeaderWords = 2;
static constexpr unsigned PreviousFrameWord = 1;
/// The low bits of a frame's first word are flags of the collector.
static constexpr unsigned RootCountShift = 2;
static constexpr unsigned FrameAlignment = 16;

static constexpr IntrinsicKind LoweredIntrinsics[] = {
    IntrinsicKind::NewFrame,         IntrinsicKind::PushFrame,
    IntrinsicKind::PopFrame,         IntrinsicKind::GetFrameSlot,
    IntrinsicKind::Safepoint,        IntrinsicKind::AllocBytes,
    IntrinsicKind::QueueRoot,        IntrinsicKind::ObjectWriteBarrier,
    IntrinsicKind::FieldWriteBarrier};

static constexpr RuntimeFunction CollectorFunctions[] = {
    RuntimeFunction::QueueRoot, RuntimeFunction::PoolAlloc,
    RuntimeFunction::BigAlloc, RuntimeFunction::TypedAlloc};

namespace {
/// The collector's entry points in one module.
class Collector {
public:
  Collector(Module &M, const Dialect &D) : M(M), D(D) {}

  /// Reports a function that has the name of one but another type.
  bool checkExisting();
  void declareAll();
  /// The variant of \p Kind that may replace \p Call.
  Function *getFor(RuntimeFunction Kind, const CallInst &Call);

private:
  Function *get(RuntimeFunction Kind, bool ResetSafe);
  Function *&getEntry(RuntimeFunction Kind, bool ResetSafe) {
    return Declared[find(CollectorFunctions, Kind) - CollectorFunctions]
                   [ResetSafe];
  }

  Module &M;
  const Dialect &D;
  /// The plain and the reset-safe variant of each of CollectorFunctions.
  Function *Declared[std::size(CollectorFunctions)][2] = {};
};

/// Lowers one function that has a GC stack.
class FunctionLowering {
public:
  FunctionLowering(Function &F, Value *GCStack, const Dialect &D,
                   const RuntimeFacts &Facts);

  bool empty() const { return Calls.empty(); }
  /// Reports what cannot be lowered, and returns whether there is nothing.
  bool check();
  /// Returns whether the CFG changed.
  bool run(Collector &GC);

private:
  bool checkCall(CallInst &Call, IntrinsicKind Kind);
  bool checkFrameAccess(CallInst &Call);
  bool checkAllocation(AllocBytesInst &Alloc);
  bool checkBarrier(WriteBarrierInst &Barrier);

  Value *lowerNewFrame(IRBuilderBase &B, NewFrameInst &New);
  void lowerPush(IRBuilderBase &B, PushFrameInst &Push);
  void lowerPop(IRBuilderBase &B, PopFrameInst &Pop);
  Value *lowerSlot(IRBuilderBase &B, GetFrameSlotInst &Slot);
  Value *lowerAllocation(IRBuilderBase &B, AllocBytesInst &Alloc,
                         Collector &GC);

  Value *getFrameWord(IRBuilderBase &B, Value *Frame, unsigned Index,
                      const Twine &Name = "") const;
  void locateFrameSetup(IRBuilderBase &B, const CallInst &Call) const;
  StringRef name(StringRef Name) const;
  void tagAsFrame(Instruction *Access);

  Value *GCStack;
  const Dialect &D;
  RuntimeEmitter Runtime;
  unsigned WordSize;
  Type *Tracked;
  MDNode *FrameTag = nullptr;
  SmallVector<std::pair<CallInst *, IntrinsicKind>, 16> Calls;
};
} // namespace

static std::string describeMismatch(StringRef Name, Type *Expected,
                                    Type *Found) {
  std::string Text;
  raw_string_ostream(Text) << Name << " must have the type '" << *Expected
                           << "', not '" << *Found << "'";
  return Text;
}

bool Collector::checkExisting() {
  auto Check = [&](StringRef Name, RuntimeFunction Kind, bool ResetSafe) {
    Function *F = getEntry(Kind, ResetSafe) = M.getFunction(Name);
    if (!F || F->getFunctionType() == getRuntimeFunctionType(Kind, D))
      return true;
    reportError(M, ErrorKind::Malformed,
                "the runtime function " +
                    describeMismatch(Name, getRuntimeFunctionType(Kind, D),
                                     F->getFunctionType()));
    return false;
  };
  return all_of(CollectorFunctions, [&](RuntimeFunction Kind) {
    return Check(getRuntimeFunctionName(Kind, D), Kind, /*ResetSafe=*/false) &&
           (!D.mayHave(Feature::Cancellation) ||
            Check(getResetSafeName(Kind, D), Kind, /*ResetSafe=*/true));
  });
}

Function *Collector::get(RuntimeFunction Kind, bool ResetSafe) {
  Function *&F = getEntry(Kind, ResetSafe);
  if (!F)
    F = ResetSafe ? declare(M, getResetSafePrototype(Kind, D))
                  : declare(M, Kind, D);
  return F;
}

void Collector::declareAll() {
  for (RuntimeFunction Kind : CollectorFunctions)
    get(Kind, /*ResetSafe=*/false);
  if (D.mustHave(Feature::ResetSafeAlwaysDeclared))
    for (RuntimeFunction Kind : CollectorFunctions)
      get(Kind, /*ResetSafe=*/true);
}

Function *Collector::getFor(RuntimeFunction Kind, const CallInst &Call) {
  return get(Kind, D.mayHave(Feature::Cancellation) &&
                       Call.getMetadata(md::ResetRegion) &&
                       D.has(Feature::Cancellation));
}

FunctionLowering::FunctionLowering(Function &F, Value *GCStack,
                                   const Dialect &D, const RuntimeFacts &Facts)
    : GCStack(GCStack), D(D), Runtime(F, D, Facts),
      WordSize(F.getDataLayout().getPointerSize()),
      Tracked(getTrackedPointerType(F.getContext())) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    IntrinsicKind Kind = Call ? classifyCallee(*Call, D) : IntrinsicKind::None;
    if (is_contained(LoweredIntrinsics, Kind))
      Calls.emplace_back(Call, Kind);
  }
}

static bool refuse(const CallInst &Call, const Twine &Why,
                   ErrorKind Kind = ErrorKind::Malformed) {
  reportError(Call, Kind, Why);
  return false;
}

static bool checkRootCount(const CallInst &Call, const ConstantInt &Count) {
  return Count.getValue().isIntN(31 - RootCountShift) ||
         refuse(Call, "a GC frame cannot have this many roots");
}

static bool checkQueueType(const CallInst &Call, FunctionType *Found,
                           const Dialect &D) {
  FunctionType *Expected =
      getRuntimeFunctionType(RuntimeFunction::QueueRoot, D);
  return Found == Expected ||
         refuse(Call,
                describeMismatch(getIntrinsicName(IntrinsicKind::QueueRoot),
                                 Expected, Found));
}

/// The children of \p Barrier that may be objects.
static SmallVector<Value *, 4> getRealChildren(WriteBarrierInst &Barrier) {
  SmallVector<Value *, 4> Children = Barrier.getChildren();
  erase_if(Children, [](Value *Child) {
    return isa<ConstantPointerNull>(Child->stripPointerCasts());
  });
  return Children;
}

bool FunctionLowering::checkFrameAccess(CallInst &Call) {
  auto *Getter = dyn_cast<Instruction>(GCStack);
  if (Getter && Getter->getParent() == Call.getParent() &&
      Call.comesBefore(Getter))
    return refuse(Call, "a GC frame is linked before the GC stack is fetched",
                  ErrorKind::Lowering);
  return true;
}

bool FunctionLowering::checkAllocation(AllocBytesInst &Alloc) {
  if (!Alloc.getTypeTag() && D.has(Feature::AllocatorTakesType))
    return refuse(Alloc, "an allocation must pass its type in Julia " +
                             D.getReleases().str());
  auto *Size = dyn_cast<ConstantInt>(Alloc.getSize());
  if (!Size || !fitsInPool(Size->getLimitedValue(), WordSize))
    return true;
  if (!hasKnownPools(D.getModule()))
    return refuse(Alloc,
                  "the allocation pools (" + getFactName(Fact::TLSGCPools) +
                      " and the cell sizes) are known only for 64-bit "
                      "pointers and for 32-bit x86 and ARM, which rules out an "
                      "allocation of constant size",
                  ErrorKind::RuntimeFact);
  return Runtime.require(Fact::TLSGCPools);
}

bool FunctionLowering::checkBarrier(WriteBarrierInst &Barrier) {
  if (!D.has(Feature::FieldBarriers) || getRealChildren(Barrier).empty())
    return true;
  Function *Queue =
      D.getModule().getFunction(getIntrinsicName(IntrinsicKind::QueueRoot));
  return !Queue || checkQueueType(Barrier, Queue->getFunctionType(), D);
}

bool FunctionLowering::checkCall(CallInst &Call, IntrinsicKind Kind) {
  if (Kind == IntrinsicKind::QueueRoot &&
      !checkQueueType(Call, Call.getFunctionType(), D))
    return false;
  if (std::optional<std::string> Why =
          checkIntrinsicUse(Call.getCalledOperandUse(), Kind))
    return refuse(Call, *Why);
  switch (Kind) {
  case IntrinsicKind::NewFrame:
    return checkRootCount(Call, *cast<NewFrameInst>(Call).getNumRoots());
  case IntrinsicKind::PushFrame:
    return checkRootCount(Call, *cast<PushFrameInst>(Call).getNumRoots()) &&
           checkFrameAccess(Call);
  case IntrinsicKind::PopFrame:
    return checkFrameAccess(Call);
  case IntrinsicKind::AllocBytes:
    return checkAllocation(cast<AllocBytesInst>(Call));
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
    return checkBarrier(cast<WriteBarrierInst>(Call));
  default:
    return true;
  }
}

bool FunctionLowering::check() {
  return all_of(Calls, [&](auto &Entry) {
    return checkCall(*Entry.first, Entry.second);
  });
}

StringRef FunctionLowering::name(StringRef Name) const {
  return D.has(Feature::NamedLoweredValues) ? Name : "";
}

void FunctionLowering::tagAsFrame(Instruction *Access) {
  if (!FrameTag)
    FrameTag = getAccessTag(Access->getContext(), AccessTag::Frame);
  Access->setMetadata(LLVMContext::MD_tbaa, FrameTag);
}

Value *FunctionLowering::getFrameWord(IRBuilderBase &B, Value *Frame,
                                      unsigned Index, const Twine &Name) const {
  return B.CreateConstInBoundsGEP1_32(Tracked, Frame, Index, Name);
}

void FunctionLowering::locateFrameSetup(IRBuilderBase &B,
                                        const CallInst &Call) const {
  if (!D.has(Feature::FrameSetupAtOwnLocation))
    B.SetCurrentDebugLocation(Call.getNextNode()->getDebugLoc());
}

Value *FunctionLowering::lowerNewFrame(IRBuilderBase &B, NewFrameInst &New) {
  locateFrameSetup(B, New);
  uint64_t Words = New.getNumRoots()->getZExtValue() + FrameHeaderWords;
  AllocaInst *Memory = B.CreateAlloca(Tracked, B.getInt32(Words));
  Memory->setAlignment(
      std::max(Align(FrameAlignment), New.getRetAlign().valueOrOne()));
  Value *Frame = B.CreateAddrSpaceCast(Memory, New.getType());
  // The collector must never see a root that has not been written.
  tagAsFrame(B.CreateMemSet(Frame, B.getInt8(0), Words * WordSize,
                            Align(FrameAlignment)));
  return Frame;
}

void FunctionLowering::lowerPush(IRBuilderBase &B, PushFrameInst &Push) {
  locateFrameSetup(B, Push);
  Align A = Runtime.getWordAlign();
  Value *Frame = Push.getFrame();
  Value *Count = B.CreateZExtOrTrunc(
      B.getInt64(Push.getNumRoots()->getZExtValue() << RootCountShift),
      Runtime.getWordType());
  Value *CountField = getFrameWord(B, Frame, 0, name("frame.nroots"));
  tagAsFrame(B.CreateAlignedStore(Count, CountField, A));

  Value *Link = getFrameWord(B, Frame, PreviousFrameWord, name("frame.prev"));
  Value *Previous =
      B.CreateAlignedLoad(B.getPtrTy(), GCStack, A, name("task.gcstack"));
  tagAsFrame(B.CreateAlignedStore(Previous, Link, A));
  B.CreateAlignedStore(B.CreateAddrSpaceCast(Frame, B.getPtrTy()), GCStack, A);
}

void FunctionLowering::lowerPop(IRBuilderBase &B, PopFrameInst &Pop) {
  Align A = Runtime.getWordAlign();
  Value *Link = getFrameWord(B, Pop.getFrame(), PreviousFrameWord);
  LoadInst *Previous =
      B.CreateAlignedLoad(Tracked, Link, A, name("frame.prev"));
  tagAsFrame(Previous);
  tagAsFrame(B.CreateAlignedStore(Previous, GCStack, A));
}

Value *FunctionLowering::lowerSlot(IRBuilderBase &B, GetFrameSlotInst &Slot) {
  Value *Index = Slot.getIndex();
  if (Index->getType()->getIntegerBitWidth() < 32)
    Index = B.CreateZExt(Index, B.getInt32Ty());
  if (auto *Known = dyn_cast<ConstantInt>(Index))
    Index = B.getInt(Known->getValue() + FrameHeaderWords);
  else
    Index = B.CreateAdd(Index,
                        ConstantInt::get(Index->getType(), FrameHeaderWords));
  return B.CreateAddrSpaceCast(
      B.CreateInBoundsGEP(Tracked, Slot.getFrame(), Index), Slot.getType());
}

/// Whether to count the header in a dynamic size. Doing so needlessly only
/// wastes a word, so it is done unless the patch release is known not to.
static bool addsHeaderToDynamicSize(const Dialect &D) {
  return !D.has(Feature::AllocatorTakesType) &&
         !hasInEveryPatch(D, Feature::DynamicSizeExcludesHeader);
}

Value *FunctionLowering::lowerAllocation(IRBuilderBase &B,
                                         AllocBytesInst &Alloc, Collector &GC) {
  IntegerType *Word = Runtime.getWordType();
  Value *Header = ConstantInt::get(Word, WordSize);
  SmallVector<Value *, 4> Args = {
      B.CreateAddrSpaceCast(Alloc.getThreadState(), B.getPtrTy())};
  auto *ConstantSize = dyn_cast<ConstantInt>(Alloc.getSize());
  // A size that wrapped around would allocate too little. The largest one
  // makes the allocator throw.
  uint64_t KnownSize =
      ConstantSize
          ? ConstantSize->getLimitedValue(Word->getBitMask() - WordSize)
          : WordSize;

  RuntimeFunction Kind;
  if (!ConstantSize) {
    Kind = RuntimeFunction::TypedAlloc;
    Value *Size = B.CreateZExtOrTrunc(Alloc.getSize(), Word);
    Args.push_back(addsHeaderToDynamicSize(D) ? B.CreateAdd(Size, Header)
                                              : Size);
  } else if (fitsInPool(ConstantSize->getLimitedValue(), WordSize)) {
    Kind = RuntimeFunction::PoolAlloc;
    AllocationPool Pool = getAllocationPool(KnownSize, D);
    Args.push_back(
        B.getInt32(Runtime.getNumber(Fact::TLSGCPools) + Pool.Offset));
    Args.push_back(B.getInt32(Pool.CellSize));
  } else {
    Kind = RuntimeFunction::BigAlloc;
    Args.push_back(ConstantInt::get(Word, KnownSize + WordSize));
  }

  AttrBuilder Result(B.getContext());
  Result.addDereferenceableAttr(KnownSize);
  if (D.has(Feature::AllocatorTakesType)) {
    Args.push_back(B.CreateZExtOrTrunc(Alloc.getTypeTag(), Word));
    Result.addAlignmentAttr(
        std::max(Runtime.getWordAlign(), Alloc.getRetAlign().valueOrOne()));
  } else if (Kind == RuntimeFunction::TypedAlloc) {
    Args.push_back(ConstantPointerNull::get(B.getPtrTy()));
  }

  Function *Allocator = GC.getFor(Kind, Alloc);
  CallInst *Call = B.CreateCall(Allocator, Args);
  Call->setCallingConv(Allocator->getCallingConv());
  Call->setAttributes(
      Allocator->getAttributes().addRetAttributes(B.getContext(), Result));
  return Call;
}

static void lowerQueueRoot(CallInst &Call, Collector &GC) {
  Call.setCalledFunction(GC.getFor(RuntimeFunction::QueueRoot, Call));
}

bool FunctionLowering::run(Collector &GC) {
  SmallVector<WriteBarrierInst *> Barriers;
  IRBuilder<> B(GCStack->getContext());
  for (auto [Call, Kind] : Calls) {
    B.SetInsertPoint(Call);
    Value *Replacement = nullptr;
    switch (Kind) {
    case IntrinsicKind::NewFrame:
      Replacement = lowerNewFrame(B, *cast<NewFrameInst>(Call));
      break;
    case IntrinsicKind::PushFrame:
      lowerPush(B, *cast<PushFrameInst>(Call));
      break;
    case IntrinsicKind::PopFrame:
      lowerPop(B, *cast<PopFrameInst>(Call));
      break;
    case IntrinsicKind::GetFrameSlot:
      Replacement = lowerSlot(B, *cast<GetFrameSlotInst>(Call));
      break;
    case IntrinsicKind::Safepoint:
      Runtime.emitPageRead(B, cast<SafepointInst>(Call)->getPage());
      break;
    case IntrinsicKind::AllocBytes:
      Replacement = lowerAllocation(B, *cast<AllocBytesInst>(Call), GC);
      break;
    case IntrinsicKind::QueueRoot:
      lowerQueueRoot(*Call, GC);
      continue;
    default:
      Barriers.push_back(cast<WriteBarrierInst>(Call));
      continue;
    }
    if (Replacement) {
      Replacement->takeName(Call);
      Call->replaceAllUsesWith(Replacement);
    }
    Call->eraseFromParent();
  }

  SmallVector<BarrierCheck> Checks;
  for (WriteBarrierInst *Barrier : Barriers) {
    SmallVector<Value *, 4> Children = getRealChildren(*Barrier);
    if (Children.empty())
      Barrier->eraseFromParent();
    else
      Checks.push_back({Barrier, std::move(Children)});
  }
  for (CallInst *Queue : expandWriteBarriers(Checks, D))
    lowerQueueRoot(*Queue, GC);
  return !Checks.empty();
}

static bool usesLoweredIntrinsic(const Module &M, const Dialect &D) {
  return any_of(LoweredIntrinsics, [&](IntrinsicKind Kind) {
    if (!D.mayHave(getRequiredFeature(Kind)))
      return false;
    if (Kind != IntrinsicKind::FieldWriteBarrier)
      return getUsedIntrinsic(M, Kind) != nullptr;
    for (unsigned AS : {AddrSpace::Derived, AddrSpace::Loaded}) {
      Function *Barrier =
          M.getFunction((getIntrinsicName(Kind) + "p" + Twine(AS)).str());
      if (Barrier && !Barrier->use_empty())
        return true;
    }
    return false;
  });
}

/// Lowers those of \p Functions that have a GC stack. \p AlwaysDeclare asks for
/// the collector's functions even if there is none.
template <typename RangeT>
static PreservedAnalyses lower(Module &M, RangeT &&Functions, const Dialect &D,
                               const RuntimeFacts &Facts, bool AlwaysDeclare) {
  SmallVector<FunctionLowering, 1> Work;
  bool HasGCStack = false;
  for (Function &F : Functions) {
    Value *GCStack = findGCStack(F, D);
    HasGCStack |= GCStack != nullptr;
    if (GCStack && Work.emplace_back(F, GCStack, D, Facts).empty())
      Work.pop_back();
  }
  bool Declares = AlwaysDeclare || !Work.empty() ||
                  (HasGCStack && (!D.mayHave(Feature::CollectorDeclaredOnUse) ||
                                  usesLoweredIntrinsic(M, D)));
  Collector GC(M, D);
  if (!Declares || !GC.checkExisting() ||
      !all_of(Work, [](FunctionLowering &L) { return L.check(); }))
    return PreservedAnalyses::all();

  GC.declareAll();
  bool ChangedCFG = false;
  for (FunctionLowering &Lowering : Work)
    ChangedCFG |= Lowering.run(GC);
  return ChangedCFG ? PreservedAnalyses::none()
                    : PreservedAnalyses::allInSet<CFGAnalyses>();
}

PreservedAnalyses FinalLowerGCPass::run(Module &M, ModuleAnalysisManager &) {
  const Dialect *D = getDialect(M);
  if (!D)
    return PreservedAnalyses::all();
  bool AlwaysDeclare = D->mustHave(Feature::CollectorAlwaysDeclared);
  PreservedAnalyses PA = lower(M, M.functions(), *D, Opts.Facts, AlwaysDeclare);
  // The output of such a Julia has this list last.
  GlobalVariable *Used = M.getGlobalVariable("llvm.compiler.used");
  if (Used && AlwaysDeclare && !PA.areAllPreserved()) {
    M.removeGlobalVariable(Used);
    M.insertGlobalVariable(Used);
  }
  return PA;
}

PreservedAnalyses FinalLowerGCPass::run(Function &F,
                                        FunctionAnalysisManager &) {
  Module &M = *F.getParent();
  const Dialect *D = getDialect(M);
  if (!D)
    return PreservedAnalyses::all();
  return lower(M, MutableArrayRef<Function>(F), *D, Opts.Facts,
               /*AlwaysDeclare=*/false);
}
