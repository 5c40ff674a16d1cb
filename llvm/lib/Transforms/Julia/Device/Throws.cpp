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
/// operation that needs the runtime becomes the throw, and what precedes it
/// stays. An allocation, which a device can do, stays too if an effect that the
/// host can see follows it.
///
/// Callees are handled before their callers, so that a call can be judged by
/// what is left of the callee.
///
//===----------------------------------------------------------------------===//

#include "ExceptionNames.h"
#include "HostAddresses.h"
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
  /// It writes memory that the host or another thread can read.
  bool IsVisible = false;

  void operator|=(Effects Other) {
    Needs = std::max(Needs, Other.Needs);
    IsVisible |= Other.IsVisible;
  }
};

struct Summary {
  Effects Does;
  /// What the function throws, if it does so on every path.
  std::optional<std::string> Exception;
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
  explicit ThrowCutter(DeviceModule &DM) : DM(DM), Host(DM) {}

  void run(ArrayRef<Function *> SCC);

private:
  Effects getEffects(const Instruction &I) const;
  Effects getCallEffects(const CallBase &Call) const;
  std::optional<Throw> getThrow(Instruction &I) const;

  void findDoomedBlocks(Function &F);
  bool isDoomed(const BasicBlock *BB) const;
  std::string nameThrows(const BasicBlock *BB) const;
  const Throw *getOwnThrow(const BasicBlock *BB) const;
  Instruction *findCut(BasicBlock &BB, bool &ReachesVisible) const;
  std::optional<std::string> cut(Function &F);

  DeviceModule &DM;
  /// It goes stale as code is deleted, but what is added holds no address.
  HostAddresses Host;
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
         (Call->doesNotReturn() || Call->isInlineAsm());
}

static bool isVisibleMemory(const Value *Address) {
  const Value *Object = getUnderlyingObject(Address, /*MaxLookup=*/32);
  return !isa<AllocaInst>(Object) && !isSpecialPointer(Object->getType()) &&
         !(isa<Argument>(Object) && cast<Argument>(Object)->hasStructRetAttr());
}

Effects ThrowCutter::getCallEffects(const CallBase &Call) const {
  if (isa<ThrowInst>(Call))
    return {};
  if (isa<AllocInst>(Call))
    return {Need::Heap};
  if (isa<ExceptEnterInst>(Call))
    return {Need::Runtime};
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&Call))
    return {Need::Nothing, isVisibleMemory(Fill->getRawDest())};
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
  return {Need::Nothing, Call.mayWriteToMemory() &&
                             !(Builtin && Builtin->isAssumeLikeIntrinsic())};
}

Effects ThrowCutter::getEffects(const Instruction &I) const {
  if (Host.isAccessedBy(I))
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
    return {Need::Nothing, isVisibleMemory(Store->getPointerOperand())};
  // The task is not readable either.
  if (const auto *Load = dyn_cast<LoadInst>(&I);
      Load &&
      isa<GetPGCStackInst>(getUnderlyingObject(Load->getPointerOperand())))
    return {Need::Runtime};
  return {Need::Nothing, isa<AtomicRMWInst, AtomicCmpXchgInst>(I)};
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
      return Throw{Call, nameException(*Call), /*Stays=*/false};
  }
  if ((Callee && isRuntimeThrow(*Callee)) ||
      (isDeadEnd(*Call) && getEffects(I).Needs == Need::Runtime))
    return Throw{Call, nameException(*Call), /*Stays=*/false};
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
    if (IsThrow ? !Own->Stays : Does.Needs == Need::Runtime) {
      Cut = &I;
      ReachesVisible = false;
      continue;
    }
    ReachesVisible |= Does.IsVisible;
    if (Does.Needs == Need::Heap && !ReachesVisible && !IsThrow)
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

void ThrowCutter::run(ArrayRef<Function *> SCC) {
  SmallVector<std::optional<std::string>> Exceptions;
  Effects Does;
  for (Function *F : SCC) {
    Exceptions.push_back(cut(*F));
    for (BasicBlock &BB : *F)
      for (Instruction &I : BB)
        Does |= getEffects(I);
  }
  for (auto [F, Exception] : zip_equal(SCC, Exceptions)) {
    // Inlined, its arguments need no stack and the location is the caller's.
    if (Exception && !DM.isKernel(*F))
      forceInlining(*F);
    Summaries[F] = {Does, std::move(Exception)};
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
