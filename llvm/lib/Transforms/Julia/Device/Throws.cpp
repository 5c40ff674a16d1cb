//===- Throws.cpp - Cut off the code that throws --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Building an exception allocates, boxes, and even dispatches dynamically:
///
///   fail:
///     %box = call @ijl_box_int64(i64 %i)
///     %error = call @julia.call(@ijl_apply_generic, ..., %box)
///     call void @ijl_throw(%error)
///
/// None of that may reach the device or be a reason to refuse the kernel. A
/// block is *doomed* if every path from it ends in a throw. There the first
/// operation that needs the runtime or the heap becomes the throw, and what
/// precedes it stays. So does an operation that an effect follows which the
/// host can see: it serves more than the throw.
///
/// Callees are handled before their callers, so that a call can be judged by
/// what is left of the callee.
///
//===----------------------------------------------------------------------===//

#include "ExceptionNames.h"
#include "HostAddresses.h"
#include "Mistakes.h"
#include "Placeholders.h"
#include "Symbols.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
enum class Need : uint8_t { Nothing, Heap, Runtime };

/// What an instruction, or a function with all that it calls, may do.
struct Effects {
  Need Needs = Need::Nothing;
  /// It may write memory that the host or another thread can read.
  bool IsVisible = false;
  /// That memory is the caller's, and not some object's, such as the buffer of
  /// a message.
  bool IsPlainlyVisible = false;
  bool IsRefused = false;

  void operator|=(Effects Other) {
    Needs = std::max(Needs, Other.Needs);
    IsVisible |= Other.IsVisible;
    IsPlainlyVisible |= Other.IsPlainlyVisible;
    IsRefused |= Other.IsRefused;
  }
};

struct Summary {
  Effects Does;
  /// What the function throws, if it does so on every path.
  std::optional<std::string> Exception;
  /// What Julia would throw, if the function is nothing but a mistake.
  StringRef Failure;
};

struct Throw {
  Instruction *At;
  std::string Exception;
  /// Whether it is a call that stays: of a function that has been cut itself.
  bool Stays;
};

struct BlockState {
  /// The first few throws that paths from here end in, as indices.
  SmallVector<unsigned, 4> Throws;
  bool CanFinish = false;
  /// Whether a visible effect may come before the path is certainly cut.
  bool ReachesVisible = false;
};

class ThrowCutter {
public:
  explicit ThrowCutter(DeviceModule &DM) : DM(DM), Objects(DM.M) {}

  void run(ArrayRef<Function *> SCC);

private:
  Effects getEffects(const Instruction &I) const;
  Effects getCallEffects(const CallBase &Call) const;
  Effects getWriteEffects(const Value *Address) const;
  std::optional<Throw> getThrow(Instruction &I) const;

  StringRef settleMistakes(Function &F);

  void findDoomedBlocks(Function &F);
  bool isDoomed(const BasicBlock *BB) const;
  std::string nameThrows(const BasicBlock *BB) const;
  const Throw *getOwnThrow(const BasicBlock *BB) const;
  Instruction *findCut(BasicBlock &BB, bool &ReachesVisible) const;
  std::optional<std::string> cut(Function &F);

  DeviceModule &DM;
  HostObjects Objects;
  DenseMap<const Function *, Summary> Summaries;

  // Of the current function.
  std::vector<Throw> Throws;
  DenseMap<const BasicBlock *, BlockState> Blocks;
};
} // namespace

static bool isTrap(const Instruction *I) {
  const auto *Call = dyn_cast_if_present<IntrinsicInst>(I);
  return Call && Call->getIntrinsicID() == Intrinsic::trap;
}

/// Julia puts a trap behind each call that it knows not to return.
static bool isDeadEnd(const CallBase &Call) {
  const Instruction *Next = Call.getNextNode();
  return Call.doesNotReturn() || isTrap(Next) ||
         isa_and_present<UnreachableInst>(Next);
}

/// Whether \p BB leaves the function, or ends the thread, in an orderly way.
static bool finishes(const BasicBlock &BB) {
  const Instruction *Last = BB.getTerminator();
  if (!isa<UnreachableInst>(Last))
    return succ_empty(&BB);
  const Instruction *Before = Last->getPrevNode();
  if (isTrap(Before))
    Before = Before->getPrevNode();
  const auto *Call = dyn_cast_if_present<CallBase>(Before);
  return Call && !isTrap(Call) &&
         (Call->doesNotReturn() || Call->isInlineAsm() ||
          isa<RefusalInst>(Call));
}

/// What \p V is an offset from, or a part of. Null if there is no such thing.
static const Value *getParent(const Value *V) {
  if (const auto *Loaded = dyn_cast<GCLoadedInst>(V))
    return Loaded->getData();
  // Up to Julia 1.11, a Ptr is an integer.
  const auto *I = dyn_cast<Instruction>(V);
  return I && (isa<GetElementPtrInst, CastInst, LoadInst, ExtractValueInst,
                   PHINode, PointerFromObjrefInst>(I) ||
               I->getOpcode() == Instruction::Add)
             ? I->getOperand(0)
             : nullptr;
}

Effects ThrowCutter::getWriteEffects(const Value *Address) const {
  const Value *Object = getUnderlyingObject(Address, /*MaxLookup=*/32);
  if (isa<AllocaInst>(Object) || isSpecialPointer(Object->getType()) ||
      (isa<Argument>(Object) && cast<Argument>(Object)->hasStructRetAttr()))
    return {};
  if (isPointerIn(Address->getType(), DM.Target.GlobalAddrSpace))
    return {Need::Nothing, /*IsVisible=*/true, /*IsPlainlyVisible=*/true};
  for (unsigned Depth = 0; Depth != 32 && getParent(Address); ++Depth)
    Address = getParent(Address);
  // What the runtime has made does not outlive the throw.
  if (const auto *Call = dyn_cast<CallBase>(Address);
      Call && getEffects(*Call).Needs == Need::Runtime)
    return {};
  // A noalias parameter is where Julia wants a result.
  const auto *Given = dyn_cast<Argument>(Address);
  return {Need::Nothing, /*IsVisible=*/true,
          Given && !isTrackedPointer(Given->getType()) &&
              !Given->hasNoAliasAttr()};
}

Effects ThrowCutter::getCallEffects(const CallBase &Call) const {
  if (isa<ThrowInst>(Call))
    return {};
  if (isa<RefusalInst>(Call))
    return {Need::Runtime, false, false, /*IsRefused=*/true};
  if (isa<AllocInst>(Call))
    return {Need::Heap};
  if (isa<ExceptEnterInst>(Call))
    return {Need::Runtime};
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&Call))
    return getWriteEffects(Fill->getRawDest());
  const Function *Callee = getTargetFunction(Call);
  if (!Callee)
    return {Call.isInlineAsm() ? Need::Nothing : Need::Runtime, true};
  if (!Callee->isDeclaration()) {
    auto It = Summaries.find(Callee);
    return It == Summaries.end() ? Effects{Need::Heap} : It->second.Does;
  }
  if (classifyName(*Callee) != IntrinsicKind::None || isTrap(&Call))
    return {};
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  bool Writes =
      Call.mayWriteToMemory() && !(Builtin && Builtin->isAssumeLikeIntrinsic());
  return {Need::Nothing, Writes, Writes && Callee->getName() == "vprintf"};
}

Effects ThrowCutter::getEffects(const Instruction &I) const {
  if (accessesHostDirectly(I, Objects))
    return {Need::Runtime};
  if (const GlobalValue *Symbol = findHostSymbol(I)) {
    if (getRuntimeName(*Symbol).starts_with("box_"))
      return {Need::Heap};
    if (!isFoldedOnDevice(*Symbol))
      return {Need::Runtime};
  }
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return getCallEffects(*Call);
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return getWriteEffects(Store->getPointerOperand());
  // The task is not readable either.
  if (const auto *Load = dyn_cast<LoadInst>(&I);
      Load &&
      isa<GetPGCStackInst>(getUnderlyingObject(Load->getPointerOperand())))
    return {Need::Runtime};
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
             ? getWriteEffects(I.getOperand(0))
             : Effects();
}

std::optional<Throw> ThrowCutter::getThrow(Instruction &I) const {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return std::nullopt;
  if (const auto *Placeholder = dyn_cast<ThrowInst>(Call))
    return Throw{Call, Placeholder->getException().str(), /*Stays=*/true};
  const Function *Callee = getTargetFunction(*Call);
  if (Callee && !Callee->isDeclaration()) {
    auto It = Summaries.find(Callee);
    if (It != Summaries.end() && It->second.Exception)
      return Throw{Call, *It->second.Exception, /*Stays=*/true};
    // Without a summary, this is a recursion that never returns.
    if (It == Summaries.end() && Callee->doesNotReturn() &&
        getSymbolKind(*Callee) != SymbolKind::Other)
      return Throw{Call, nameException(*Call, Objects), /*Stays=*/false};
  }
  Effects Does = isDeadEnd(*Call) ? getEffects(I) : Effects();
  if ((Callee && isRuntimeThrow(*Callee)) ||
      (Does.Needs == Need::Runtime && !Does.IsRefused &&
       !Does.IsPlainlyVisible))
    return Throw{Call, nameException(*Call, Objects), /*Stays=*/false};
  return std::nullopt;
}

const Throw *ThrowCutter::getOwnThrow(const BasicBlock *BB) const {
  const BlockState &State = Blocks.find(BB)->second;
  const Throw *First =
      State.Throws.empty() ? nullptr : &Throws[State.Throws[0]];
  return First && First->At->getParent() == BB ? First : nullptr;
}

bool ThrowCutter::isDoomed(const BasicBlock *BB) const {
  const BlockState &State = Blocks.find(BB)->second;
  return !State.CanFinish && !State.Throws.empty();
}

std::string ThrowCutter::nameThrows(const BasicBlock *BB) const {
  SmallVector<StringRef> Names;
  for (unsigned Index : Blocks.find(BB)->second.Throws)
    if (!is_contained(Names, Throws[Index].Exception))
      Names.push_back(Throws[Index].Exception);
  return join(Names, " or ");
}

/// Whether \p I calls a method that is not known, and not for its result.
static bool isDispatchedForEffect(const Instruction &I) {
  const auto *Call = dyn_cast<GenericCallInst>(&I);
  const Function *Target = Call ? getTargetFunction(*Call) : nullptr;
  return Target && getRuntimeName(*Target) == "apply_generic" && I.use_empty();
}

/// The instruction of the doomed block \p BB that becomes a throw, if any.
Instruction *ThrowCutter::findCut(BasicBlock &BB, bool &ReachesVisible) const {
  const Throw *Own = getOwnThrow(&BB);
  ReachesVisible = !Own && any_of(successors(&BB), [&](BasicBlock *Next) {
    return Blocks.find(Next)->second.ReachesVisible;
  });
  Instruction *Cut = nullptr;
  for (Instruction &I : reverse(BB)) {
    if (Own && Own->At->comesBefore(&I))
      continue;
    bool IsThrow = Own && Own->At == &I;
    Effects Does = getEffects(I);
    if (IsThrow && !Own->Stays) {
      Cut = &I;
      continue;
    }
    if (Does.Needs == Need::Runtime && !IsThrow)
      ReachesVisible |= Does.IsPlainlyVisible || isDispatchedForEffect(I);
    else
      ReachesVisible |= Does.IsVisible;
    if (Does.Needs != Need::Nothing && !ReachesVisible && !IsThrow)
      Cut = &I;
  }
  return Cut;
}

void ThrowCutter::findDoomedBlocks(Function &F) {
  Throws.clear();
  Blocks.clear();
  for (BasicBlock &BB : F) {
    BlockState &State = Blocks[&BB];
    for (Instruction &I : BB) {
      if (std::optional<Throw> Found = getThrow(I)) {
        State.Throws.push_back(Throws.size());
        Throws.push_back(std::move(*Found));
        break;
      }
    }
    State.CanFinish = State.Throws.empty() && finishes(BB);
  }

  // Visits the predecessors of \p Start for as long as \p Update changes them.
  auto Propagate = [&](BasicBlock *Start,
                       function_ref<bool(BasicBlock &, BlockState &)> Update) {
    SmallVector<BasicBlock *> Worklist = {Start};
    while (!Worklist.empty())
      for (BasicBlock *BB : predecessors(Worklist.pop_back_val()))
        if (!getOwnThrow(BB) && Update(*BB, Blocks.find(BB)->second))
          Worklist.push_back(BB);
  };
  for (BasicBlock &BB : F)
    if (succ_empty(&BB) && Blocks[&BB].CanFinish)
      Propagate(&BB, [](BasicBlock &, BlockState &State) {
        return !std::exchange(State.CanFinish, true);
      });
  for (unsigned Index = 0; Index != Throws.size(); ++Index)
    Propagate(Throws[Index].At->getParent(),
              [&](BasicBlock &, BlockState &State) {
                if (State.CanFinish || State.Throws.size() == 4 ||
                    is_contained(State.Throws, Index))
                  return false;
                State.Throws.push_back(Index);
                return true;
              });

  auto UpdateVisible = [&](BasicBlock &BB, BlockState &State) {
    if (State.ReachesVisible || !isDoomed(&BB))
      return false;
    bool Reaches = false;
    findCut(BB, Reaches);
    return State.ReachesVisible = Reaches;
  };
  for (BasicBlock &BB : F)
    if (UpdateVisible(BB, Blocks[&BB]))
      Propagate(&BB, UpdateVisible);
}

/// Returns what \p F throws, if it does so on every path.
std::optional<std::string> ThrowCutter::cut(Function &F) {
  findDoomedBlocks(F);
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &BB : F) {
    bool ReachesVisible = false;
    if (Instruction *Cut =
            isDoomed(&BB) ? findCut(BB, ReachesVisible) : nullptr)
      Cuts.push_back(Cut);
  }
  std::optional<std::string> Exception;
  if (isDoomed(&F.getEntryBlock()))
    Exception = nameThrows(&F.getEntryBlock());

  for (Instruction *&Cut : Cuts) {
    BasicBlock *BB = Cut->getParent();
    if (isa<PHINode>(Cut))
      Cut = &*BB->getFirstInsertionPt();
    IRBuilder<> B(Cut);
    if (ArrayRef<unsigned> Ends = Blocks[BB].Throws; Ends.size() == 1)
      B.SetCurrentDebugLocation(Throws[Ends[0]].At->getDebugLoc());
    ThrowInst::create(B, nameThrows(BB));
  }
  // Only now, since this deletes the throws that the placeholders describe.
  for (Instruction *Cut : Cuts)
    changeToUnreachable(Cut);
  if (!Cuts.empty())
    removeUnreachableBlocks(F);
  return Exception;
}

/// Makes each mistake a refusal, or a throw if it depends on a value's type.
/// Returns what Julia would throw if \p F does nothing but fail.
StringRef ThrowCutter::settleMistakes(Function &F) {
  SmallPtrSet<const BasicBlock *, 8> Certain;
  for (const BasicBlock *BB = &F.getEntryBlock();
       BB && Certain.insert(BB).second;)
    BB = BB->getUniqueSuccessor();

  StringRef Failure;
  bool Changed = false;
  for (BasicBlock &BB : F) {
    for (Instruction &I : BB) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !isDeadEnd(*Call))
        continue;
      std::optional<Mistake> Own = getMistake(*Call, Objects);
      auto Callee = Summaries.find(getTargetFunction(*Call));
      StringRef Exception = Own                         ? Own->Exception
                            : Callee != Summaries.end() ? Callee->second.Failure
                                                        : "";
      if (Exception.empty())
        continue;
      if (Certain.contains(&BB))
        Failure = Exception;
      IRBuilder<> B(Call);
      if (isArmOfUnionSplit(BB))
        ThrowInst::create(B, Exception);
      else if (Own)
        RefusalInst::create(B, Own->Reason, Own->Hint);
      else
        break;
      changeToUnreachable(Call);
      Changed = true;
      break;
    }
  }
  if (Changed)
    removeUnreachableBlocks(F);
  return Failure;
}

void ThrowCutter::run(ArrayRef<Function *> SCC) {
  SmallVector<std::optional<std::string>> Exceptions;
  SmallVector<StringRef> Failures;
  Effects Does;
  for (Function *F : SCC) {
    Failures.push_back(settleMistakes(*F));
    Exceptions.push_back(cut(*F));
    for (BasicBlock &BB : *F)
      for (Instruction &I : BB)
        Does |= getEffects(I);
  }
  for (auto [F, Exception, Failure] : zip_equal(SCC, Exceptions, Failures)) {
    // Inlined, its arguments need no stack and the location is the caller's.
    if (Exception && !DM.isKernel(*F))
      forceInlining(*F);
    Summaries[F] = {Does, std::move(Exception), Failure};
  }
}

void DeviceThrowsPass::lower(DeviceModule &DM) {
  // @inbounds leaves `br i1 true` in front of each check. This folds it.
  for (Function &F : DM.M)
    if (!F.isDeclaration())
      removeUnreachableBlocks(F);

  // A julia.call reaches its target too, and an unreached function is a root.
  CallGraph Graph(DM.M);
  for (GenericCallInst *Call : DM.getCalls<GenericCallInst>())
    if (const Function *Target = getTargetFunction(*Call))
      Graph[Call->getFunction()]->addCalledFunction(nullptr, Graph[Target]);
  for (Function &F : DM.M)
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);

  ThrowCutter Cutter(DM);
  for (auto It = scc_begin(&Graph); !It.isAtEnd(); ++It) {
    SmallVector<Function *> SCC;
    for (CallGraphNode *Node : *It)
      if (Function *F = Node->getFunction(); F && !F->isDeclaration())
        SCC.push_back(F);
    Cutter.run(SCC);
  }
}
