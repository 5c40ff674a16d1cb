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
/// what is left of the callee. One that always throws is inlined: then its
/// arguments need no stack, and the location and the message are the caller's.
///
/// Under a handler, the thread goes on, and what it has written to its own
/// memory counts as visible too.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/ExceptionNames.h"
#include "../Analysis/HandlerRegions.h"
#include "../Analysis/Messages.h"
#include "../Analysis/Mistakes.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "ThrowEffects.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct Summary {
  /// What the function throws, if it does so on every path.
  std::optional<std::string> Exception;
  /// What Julia would throw, if the function is nothing but a mistake.
  StringRef Failure;
  bool IsToBeInlined;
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
  explicit ThrowCutter(DeviceModule &DM)
      : DM(DM), Objects(DM.M), Finder(DM, Objects),
        WithHandlers(findFunctionsWithHandlers(DM)),
        Asked(findCuriosity(DM.M)) {
    Objects.detachFromVariables();
  }

  void run(ArrayRef<Function *> SCC);
  void finish();

private:
  std::optional<Throw> getThrow(Instruction &I) const;

  StringRef settleMistakes(Function &F);

  void findDoomedBlocks(Function &F);
  bool isDoomed(const BasicBlock *BB) const;
  std::string nameThrows(const BasicBlock *BB) const;
  const Throw *getOwnThrow(const BasicBlock *BB) const;
  Instruction *findCut(BasicBlock &BB, bool &ReachesVisible) const;
  void inlineThrowers(Function &F);
  bool keepsObject(const Throw &End) const;
  Value *getObject(const Throw *End, const Instruction &Cut, IRBuilderBase &B);
  std::optional<std::string> cut(Function &F);

  DeviceModule &DM;
  HostObjects Objects;
  EffectFinder Finder;
  SmallSetVector<Function *, 8> WithHandlers;
  Curiosity Asked;
  DenseMap<uint64_t, uint64_t> LostExceptions;
  DenseMap<const Function *, Summary> Summaries;

  // Of the current function.
  bool MayBeCaught = false;
  std::vector<Throw> Throws;
  DenseMap<const BasicBlock *, BlockState> Blocks;
};
} // namespace

/// Julia puts a trap behind each call that it knows not to return.
static bool isDeadEnd(const CallBase &Call) {
  const Instruction *Next = Call.getNextNode();
  return Call.doesNotReturn() || isTrap(Next) ||
         isa_and_present<UnreachableInst>(Next);
}

/// Whether \p BB, which has no throw, leaves the function or ends the thread.
/// Julia also puts a trap behind a call that throws for its constant arguments.
static bool finishes(const BasicBlock &BB) {
  const Instruction *Last = BB.getTerminator();
  if (!isa<UnreachableInst>(Last))
    return succ_empty(&BB);
  const Instruction *Before = Last->getPrevNode();
  if (isTrap(Before))
    Before = Before->getPrevNode();
  const auto *Call = dyn_cast_if_present<CallBase>(Before);
  if (!Call || isTrap(Call))
    return false;
  const Function *Callee = getTargetFunction(*Call);
  return Call->doesNotReturn() || Call->isInlineAsm() ||
         isa<RefusalInst>(Call) || (Callee && !Callee->isDeclaration());
}

/// Whether \p Call is of an `error` that puts its arguments together, which its
/// body does too dynamically to follow.
static bool isKnownByName(const CallBase &Call, const HostObjects &Objects) {
  return getCalleeName(Call, Objects) == "error" &&
         (Call.arg_size() != 1 ||
          !isTrackedPointer(Call.getArgOperand(0)->getType()));
}

std::optional<Throw> ThrowCutter::getThrow(Instruction &I) const {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return std::nullopt;
  if (const auto *Placeholder = dyn_cast<ThrowInst>(Call))
    return Throw{Call, Placeholder->getException().str(), /*Stays=*/false};
  const Function *Callee = getTargetFunction(*Call);
  if (Callee && !Callee->isDeclaration()) {
    auto It = Summaries.find(Callee);
    if (It != Summaries.end() && It->second.Exception)
      return isKnownByName(*Call, Objects)
                 ? Throw{Call, nameException(*Call, Objects), /*Stays=*/false}
                 : Throw{Call, *It->second.Exception, /*Stays=*/true};
    // Without a summary, this is a recursion that never returns.
    if (It == Summaries.end() && Callee->doesNotReturn() &&
        getSymbolKind(*Callee) != SymbolKind::Other)
      return Throw{Call, nameException(*Call, Objects), /*Stays=*/false};
  }
  Effects Does = isDeadEnd(*Call) ? Finder.getEffects(I) : Effects();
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

/// Whether the exception of \p End is to be built, if the device can do that.
bool ThrowCutter::keepsObject(const Throw &End) const {
  if (!MayBeCaught || Asked == Curiosity::None)
    return false;
  const auto *Call = cast<CallBase>(End.At);
  const auto *Placeholder = dyn_cast<ThrowInst>(Call);
  const Value *Object =
      Placeholder ? Placeholder->getObject() : getThrownObject(*Call);
  return Object && (Asked == Curiosity::Contents || Placeholder ||
                    !isa<AllocObjInst, GenericCallInst>(Object));
}

/// What a handler gets of \p End, if a throw takes the place of \p Cut.
Value *ThrowCutter::getObject(const Throw *End, const Instruction &Cut,
                              IRBuilderBase &B) {
  if (!MayBeCaught || Asked == Curiosity::None)
    return nullptr;
  auto *Call = End ? cast<CallBase>(End->At) : nullptr;
  auto *Placeholder = dyn_cast_if_present<ThrowInst>(Call);
  Value *Object = Placeholder ? Placeholder->getObject()
                  : Call && keepsObject(*End)
                      ? Call->getArgOperand(0)->stripPointerCasts()
                      : nullptr;
  // CUDA.jl throws `nothing` in place of an exception.
  const Value *Source = Object ? Object->stripPointerCasts() : nullptr;
  const auto *Load = dyn_cast_if_present<LoadInst>(Source);
  const HostObject *Known = Source ? Objects.find(Source) : nullptr;
  bool IsNothing = (Known && Known->Name == "nothing") ||
                   (Load && Load->getOperand(0)->getName() == "jl_nothing");
  if (!Object || IsNothing || (!isa<Constant>(Object) && Call != &Cut)) {
    uint64_t Tag = Object && !IsNothing ? Objects.findTag(Object) : 0;
    if (!Tag && Call)
      Tag = findExceptionTag(*Call, Objects);
    uint64_t &Address = LostExceptions[Tag];
    if (!Address)
      Address = Objects.addStandIn(HostObject::Exception, "", Tag).Address;
    Object = makeLiteralAddress(B.getContext(), Address);
  }
  return B.CreateAddrSpaceCast(Object, getTrackedPointerType(B.getContext()));
}

/// The instruction of \p BB that becomes a throw if the block is doomed.
Instruction *ThrowCutter::findCut(BasicBlock &BB, bool &ReachesVisible) const {
  const Throw *Own = getOwnThrow(&BB);
  ReachesVisible = !Own && any_of(successors(&BB), [&](BasicBlock *Next) {
    return Blocks.find(Next)->second.ReachesVisible;
  });
  ArrayRef<unsigned> Ends = Blocks.find(&BB)->second.Throws;
  // A handler has to learn which exception it is.
  if (MayBeCaught && !Own)
    ReachesVisible |= Ends.size() > 1;
  Need Least = !Ends.empty() && keepsObject(Throws[Ends[0]]) ? Need::Runtime
                                                             : Need::Heap;
  Instruction *Cut = nullptr;
  for (Instruction &I : reverse(BB)) {
    if (Own && Own->At->comesBefore(&I))
      continue;
    bool IsThrow = Own && Own->At == &I;
    Effects Does = Finder.getEffects(I);
    if (IsThrow && !Own->Stays) {
      Cut = &I;
      continue;
    }
    if (Does.Needs == Need::Runtime && !IsThrow)
      ReachesVisible |= Does.IsPlainlyVisible || isDispatchedForEffect(I);
    else
      ReachesVisible |= Does.IsVisible;
    ReachesVisible |= MayBeCaught && Finder.isVisibleToHandler(I);
    if (Does.Needs >= Least && !ReachesVisible && !IsThrow)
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
    // A block that reaches no throw counts too: it may be in an endless loop.
    if (State.ReachesVisible || State.CanFinish)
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

  if (Cuts.empty())
    return Exception;
  DominatorTree DT(F);
  bool WillBeInlined = Exception && !DM.isKernel(F);
  for (Instruction *&Cut : Cuts) {
    BasicBlock *BB = Cut->getParent();
    if (isa<PHINode>(Cut))
      Cut = &*BB->getFirstInsertionPt();
    IRBuilder<> B(Cut);
    ArrayRef<unsigned> Ends = Blocks[BB].Throws;
    const Throw *End = Ends.size() == 1 ? &Throws[Ends[0]] : nullptr;
    ExceptionText Text;
    if (End) {
      B.SetCurrentDebugLocation(End->At->getDebugLoc());
      Text = findText(*cast<CallBase>(End->At), End->Exception, B, Objects, DT,
                      WillBeInlined);
    }
    ThrowInst::create(B, nameThrows(BB), Text, getObject(End, *Cut, B));
  }
  // Only now, since this deletes the throws that the placeholders describe.
  for (Instruction *Cut : Cuts)
    changeToUnreachable(Cut);
  EliminateUnreachableBlocks(F);
  return Exception;
}

/// Makes each mistake a refusal, or a throw if it depends on a value's type.
/// Returns what Julia would throw if \p F does nothing but fail.
StringRef ThrowCutter::settleMistakes(Function &F) {
  SmallPtrSet<const BasicBlock *, 8> Certain;
  for (const BasicBlock *BB = &F.getEntryBlock();
       BB && Certain.insert(BB).second;)
    BB = BB->getUniqueSuccessor();

  SmallPtrSet<const CallInst *, 8> Covered;
  if (MayBeCaught)
    for (auto [Call, Handler] : findCallsUnderHandlers(F))
      Covered.insert(Call);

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
      if (Covered.contains(Call) || isArmOfUnionSplit(BB))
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

void ThrowCutter::inlineThrowers(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (auto It = Summaries.find(Call->getCalledFunction());
          It != Summaries.end() && It->second.IsToBeInlined &&
          !isKnownByName(*Call, Objects))
        Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, /*MergeAttributes=*/false,
                   /*CalleeAAR=*/nullptr,
                   /*InsertLifetime=*/false);
  }
  if (!Calls.empty())
    EliminateUnreachableBlocks(F);
}

void ThrowCutter::run(ArrayRef<Function *> SCC) {
  SmallVector<std::optional<std::string>> Exceptions;
  SmallVector<StringRef> Failures;
  Effects Does;
  for (Function *F : SCC) {
    MayBeCaught = WithHandlers.contains(F);
    Failures.push_back(settleMistakes(*F));
    inlineThrowers(*F);
    Exceptions.push_back(cut(*F));
    // Nothing calls a kernel.
    if (!DM.isKernel(*F))
      for (Instruction &I : instructions(*F))
        Does |= Finder.getEffects(I);
  }
  for (auto [F, Exception, Failure] : zip_equal(SCC, Exceptions, Failures)) {
    Finder.summarize(*F, Does);
    bool IsToBeInlined = Exception && isInlineViable(*F).isSuccess();
    Summaries[F] = {std::move(Exception), Failure, IsToBeInlined};
  }
}

/// What has not been inlined cannot print its parameters.
void ThrowCutter::finish() {
  for (CallInst *Call : getDirectCalls(DM.M.getFunction(ThrowInst::Name))) {
    auto *Old = cast<ThrowInst>(Call);
    if (none_of(Old->getText().Values,
                [](const Value *V) { return V->getType()->isPointerTy(); }))
      continue;
    IRBuilder<> B(Old);
    ThrowInst::create(B, Old->getException(),
                      findText(*Old, Old->getException(), B, Objects,
                               DominatorTree(*Old->getFunction()),
                               /*KeepParameters=*/false),
                      Old->getObject());
    Old->eraseFromParent();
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
  Cutter.finish();
}
