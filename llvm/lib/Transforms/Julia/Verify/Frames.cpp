//===- Frames.cpp - What the GC frames hold -------------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A slot holds an object at an instruction if the last write to the slot, on
/// every path there, stored that object. This cannot mistake the object of an
/// earlier turn of a loop for the current one: a path that passes the object's
/// definition after the store has a twin that comes straight from the entry to
/// that definition, and on the twin nothing has stored the object.
///
/// Only slots whose every write is visible count. Those that a callee or a
/// variable index may reach are scanned too, but prove nothing.
///
//===----------------------------------------------------------------------===//

#include "Frames.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include <set>

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

/// The words before the first slot: the number of slots, and the frame below.
static constexpr unsigned HeaderWords = 2;
/// The first word holds the number of slots shifted left by this.
static constexpr unsigned CountShift = 2;

void Guarantee::limitTo(Guarantee Other) {
  if (Other.Until->comesBefore(Until))
    Until = Other.Until;
}

namespace {
/// All that is done with the address of a frame. Offsets are in bytes.
class FrameUses {
public:
  struct Access {
    const Instruction *At;
    uint64_t Offset;
    uint64_t Size;
  };

  FrameUses(const Instruction &Frame, const DominatorTree &DT);

  const DataLayout &DL;
  const unsigned WordSize;
  /// Stores and memsets.
  SmallVector<Access> Writes;
  /// Uses that may lead to writes that are not seen.
  SmallVector<Access> Escapes;
  /// Where the slots and buffers start.
  std::set<uint64_t> Boundaries;
  /// Pushes and pops, and stores of the frame's address.
  SmallVector<const Instruction *> Links;

private:
  void visit(const Use &U, uint64_t Offset);
  uint64_t getStatedSize(const Use &U) const;

  const Instruction &Frame;
  SmallVector<std::pair<const Value *, uint64_t>> Worklist;
};
} // namespace

FrameUses::FrameUses(const Instruction &Frame, const DominatorTree &DT)
    : DL(Frame.getModule()->getDataLayout()), WordSize(DL.getPointerSize()),
      Frame(Frame), Worklist({{&Frame, 0}}) {
  while (!Worklist.empty()) {
    auto [Address, Offset] = Worklist.pop_back_val();
    for (const Use &U : Address->uses())
      if (DT.isReachableFromEntry(U))
        visit(U, Offset);
  }
}

/// How many bytes the user of \p U is known to be free to write.
uint64_t FrameUses::getStatedSize(const Use &U) const {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  if (!Call || !Call->isArgOperand(&U))
    return 0;
  if (const auto *Copy = dyn_cast<MemIntrinsic>(Call))
    if (const auto *Length = dyn_cast<ConstantInt>(Copy->getLength()))
      return Length->getLimitedValue();
  unsigned Number = Call->getArgOperandNo(&U), Roots;
  if (!Call->getParamAttr(Number, attr::ReturnRoots)
           .getValueAsString()
           .getAsInteger(10, Roots))
    return uint64_t(Roots) * WordSize;
  Type *Result = Call->getParamStructRetType(Number);
  return Result ? DL.getTypeStoreSize(Result).getKnownMinValue() : 0;
}

void FrameUses::visit(const Use &U, uint64_t Offset) {
  const auto *I = cast<Instruction>(U.getUser());
  if (isa<LoadInst, ICmpInst>(I) || I->isLifetimeStartOrEnd())
    return;
  if (isa<BitCastInst, AddrSpaceCastInst>(I))
    return Worklist.push_back({I, Offset});
  if (isa<PushFrameInst, PopFrameInst>(I) && !Offset)
    return Links.push_back(I);

  if (const auto *Slot = dyn_cast<GetFrameSlotInst>(I)) {
    const auto *Index = dyn_cast<ConstantInt>(Slot->getIndex());
    if (!Index || Offset)
      return Escapes.push_back({I, 0, UINT64_MAX});
    Offset = (Index->getLimitedValue(UINT32_MAX) + HeaderWords) * WordSize;
    Boundaries.insert(Offset);
    return Worklist.push_back({I, Offset});
  }

  if (const auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    bool OfFrame = U->stripPointerCasts() == &Frame;
    APInt Step(DL.getIndexTypeSizeInBits(U->getType()), 0);
    if (!GEP->getType()->isPointerTy() ||
        !GEP->accumulateConstantOffset(DL, Step))
      return Escapes.push_back({I, Offset, OfFrame ? UINT64_MAX : 0});
    Offset += Step.sextOrTrunc(64).getZExtValue();
    if (OfFrame)
      Boundaries.insert(Offset);
    return Worklist.push_back({I, Offset});
  }

  if (const auto *Store = dyn_cast<StoreInst>(I)) {
    TypeSize Size = DL.getTypeStoreSize(Store->getValueOperand()->getType());
    if (U.getOperandNo() == Store->getPointerOperandIndex() &&
        !Size.isScalable())
      return Writes.push_back({I, Offset, Size.getFixedValue()});
    if (!Offset)
      return Links.push_back(I);
  }
  if (const auto *Set = dyn_cast<MemSetInst>(I))
    if (isa<ConstantInt>(Set->getLength()))
      return Writes.push_back({I, Offset, getStatedSize(U)});
  Escapes.push_back({I, Offset, getStatedSize(U)});
}

/// The value that \p Write stores, if that is the whole word at \p Offset.
static const Value *getStoredWord(const FrameUses &Uses,
                                  FrameUses::Access Write, uint64_t Offset) {
  const auto *Store = dyn_cast<StoreInst>(Write.At);
  return Store && Write.Offset == Offset && Write.Size == Uses.WordSize
             ? Store->getValueOperand()
             : nullptr;
}

/// The GC stack that an alloca is pushed on: the alloca's address is stored
/// there, and the old top of the stack goes to the alloca's second word.
static const Value *getGCStack(const FrameUses &Uses) {
  for (FrameUses::Access Write : Uses.Writes)
    if (const auto *Top = dyn_cast_if_present<LoadInst>(
            getStoredWord(Uses, Write, Uses.WordSize)))
      for (const Instruction *Link : Uses.Links)
        if (getLoadStorePointerOperand(Link) == Top->getPointerOperand())
          return Top->getPointerOperand();
  return nullptr;
}

void Frames::addFrame(const Instruction &Frame) {
  FrameUses Uses(Frame, DT);
  const unsigned WordSize = Uses.WordSize;
  auto Add = [&](unsigned Word, const Instruction *At, Ref Content) {
    Writes[{&Frame, Word}][At->getParent()].push_back({At, Content});
  };

  // The collector scans what the push says, as far as there is a frame.
  const Ref Pushed = {&Frame, 0};
  uint64_t Slots = 0;
  if (const auto *New = dyn_cast<NewFrameInst>(&Frame)) {
    Slots = New->getNumRoots()->getLimitedValue();
    for (const Instruction *Link : Uses.Links) {
      const auto *Push = dyn_cast<PushFrameInst>(Link);
      if (Push)
        Slots = Push->getNumRoots()->getLimitedValue(Slots);
      Add(0, Link, Push ? Pushed : NoRef);
    }
  } else if (const Value *Stack = getGCStack(Uses)) {
    std::optional<TypeSize> Size =
        cast<AllocaInst>(Frame).getAllocationSize(Uses.DL);
    uint64_t Words = Size ? Size->getKnownMinValue() / WordSize : 0;
    std::optional<uint64_t> Count;
    for (FrameUses::Access Write : Uses.Writes)
      if (const Value *Word = getStoredWord(Uses, Write, 0)) {
        const auto *C = dyn_cast<ConstantInt>(Word);
        Count = std::min(Count.value_or(UINT64_MAX),
                         C ? C->getLimitedValue() >> CountShift : 0);
      }
    if (!Count || Words < HeaderWords)
      return;
    Slots = std::min(*Count, Words - HeaderWords);
    // A constant has no list of its users.
    for (const Instruction &I : instructions(Frame.getFunction()))
      if (isa<StoreInst>(I) && getLoadStorePointerOperand(&I) == Stack)
        Add(0, &I, is_contained(Uses.Links, &I) ? Pushed : NoRef);
  } else {
    return;
  }
  Starts.insert(&Frame);

  // The slots that objects are stored to, by offset. The others do not matter.
  auto GetObject = [&](FrameUses::Access Write, uint64_t Offset) {
    const Value *Word = getStoredWord(Uses, Write, Offset);
    return Word ? Refs.traceWhole(Word) : NoRef;
  };
  std::set<uint64_t> Private;
  for (FrameUses::Access Write : Uses.Writes) {
    uint64_t Word = Write.Offset / WordSize;
    if (const auto *Store = dyn_cast<StoreInst>(Write.At);
        Store && Word >= HeaderWords)
      Stores.push_back(Store);
    if (Word >= HeaderWords && Word - HeaderWords < Slots && Word < INT32_MAX &&
        GetObject(Write, Word * WordSize) != NoRef)
      Private.insert(Write.Offset);
  }
  auto Overlapping = [&](uint64_t Begin, uint64_t End) {
    return make_range(Private.lower_bound(alignDown(Begin, WordSize)),
                      Private.lower_bound(End));
  };
  for (auto [At, Offset, Size] : Uses.Escapes) {
    if (isa<GetElementPtrInst>(At))
      for (const User *U : At->users())
        if (const auto *Store = dyn_cast<StoreInst>(U);
            Store && DT.isReachableFromEntry(Store->getParent())) {
          IndexedStores[Refs.traceWhole(Store->getValueOperand())].push_back(
              Store);
          Stores.push_back(Store);
        }
    // A buffer of unknown size ends where something else starts.
    auto Next = Uses.Boundaries.upper_bound(Offset);
    uint64_t End = Next == Uses.Boundaries.end() ? UINT64_MAX : *Next;
    auto Shared =
        Overlapping(Offset, std::max(End, SaturatingAdd(Offset, Size)));
    Private.erase(Shared.begin(), Shared.end());
  }

  for (FrameUses::Access Write : Uses.Writes)
    for (uint64_t Offset :
         Overlapping(Write.Offset, SaturatingAdd(Write.Offset, Write.Size))) {
      Ref Object = GetObject(Write, Offset);
      Cell Slot = {&Frame, Offset / WordSize};
      Add(Slot.second, Write.At, Object);
      if (Object == NoRef || is_contained(Homes[Object], Slot))
        continue;
      Homes[Object].push_back(Slot);
      if (std::optional<References::Merge> Merge = Refs.getMerge(Object))
        Merges[Merge->Selector].push_back(Object);
    }
}

/// A call that returns twice finds the slots as any later code has left them.
/// So it counts as a write to each slot that such code gives another content.
void Frames::addSecondReturns(const Function &F) {
  SmallVector<const Instruction *> Calls;
  SetVector<const BasicBlock *> Later;
  DenseMap<const BasicBlock *, const Instruction *> FirstCall;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->hasFnAttr(Attribute::ReturnsTwice) ||
        !DT.isReachableFromEntry(I.getParent()))
      continue;
    Calls.push_back(Call);
    FirstCall.try_emplace(I.getParent(), Call);
    Later.insert(succ_begin(I.getParent()), succ_end(I.getParent()));
  }
  for (unsigned I = 0; I != Later.size(); ++I)
    Later.insert(succ_begin(Later[I]), succ_end(Later[I]));

  for (auto &[C, ByBlock] : Writes) {
    // The handler restores the GC stack.
    if (!C.second || Calls.empty())
      continue;
    SmallDenseSet<Ref, 2> Contents;
    bool WrittenLater = false;
    for (const auto &[BB, InBlock] : ByBlock)
      for (Write W : InBlock) {
        const Instruction *Call = FirstCall.lookup(BB);
        bool IsLater = Later.contains(BB) || (Call && Call->comesBefore(W.At));
        WrittenLater |= IsLater;
        if (IsLater || W.Content != NoRef)
          Contents.insert(W.Content);
      }
    if (WrittenLater && Contents.size() > 1)
      for (const Instruction *Call : Calls)
        ByBlock[Call->getParent()].push_back({Call, NoRef});
  }
}

Frames::Frames(const Function &F, const DominatorTree &DT, References &Refs)
    : DT(DT), Refs(Refs) {
  for (const Instruction &I : instructions(F))
    if (isa<AllocaInst, NewFrameInst>(I) &&
        DT.isReachableFromEntry(I.getParent()))
      addFrame(I);
  addSecondReturns(F);
  for (auto &ByBlock : make_second_range(Writes))
    for (auto &InBlock : make_second_range(ByBlock))
      sort(InBlock, [](Write A, Write B) { return A.At->comesBefore(B.At); });
}

bool Frames::containsOnEntry(Cell C, Ref Content, const BasicBlock &BB) {
  const auto &ByBlock = Writes.find(C)->second;
  // Go back through the blocks that do not write the cell, hoping for the best.
  SmallVector<const BasicBlock *> Open, Failed;
  auto Reach = [&](const BasicBlock *Block) {
    auto [It, IsNew] = OnEntry.try_emplace({C, Content, Block}, true);
    if (IsNew)
      Open.push_back(Block);
    return It->second;
  };
  Reach(&BB);
  while (!Open.empty()) {
    const BasicBlock *Block = Open.pop_back_val();
    auto LeavesContent = [&](const BasicBlock *Pred) {
      if (auto InBlock = ByBlock.find(Pred); InBlock != ByBlock.end())
        return InBlock->second.back().Content == Content ||
               !DT.isReachableFromEntry(Pred);
      return !DT.isReachableFromEntry(Pred) || Reach(Pred);
    };
    if (Block == Content.first->getParent() || Block->isEntryBlock() ||
        !all_of(predecessors(Block), LeavesContent))
      Failed.push_back(Block);
  }

  // Then carry the failures forward again.
  while (!Failed.empty()) {
    const BasicBlock *Block = Failed.pop_back_val();
    auto It = OnEntry.find({C, Content, Block});
    if (It != OnEntry.end() && std::exchange(It->second, false) &&
        !ByBlock.contains(Block))
      append_range(Failed, successors(Block));
  }
  return OnEntry.lookup({C, Content, &BB});
}

std::optional<Guarantee> Frames::contains(Cell C, Ref Content,
                                          const Instruction &At) {
  auto ByBlock = Writes.find(C);
  if (ByBlock == Writes.end())
    return std::nullopt;
  const BasicBlock &BB = *At.getParent();
  ArrayRef<Write> InBlock;
  if (auto It = ByBlock->second.find(&BB); It != ByBlock->second.end())
    InBlock = It->second;
  const Write *Next =
      partition_point(InBlock, [&](Write W) { return W.At->comesBefore(&At); });
  if (Next == InBlock.begin() ? !containsOnEntry(C, Content, BB)
                              : Next[-1].Content != Content)
    return std::nullopt;
  return Guarantee{Next == InBlock.end() ? BB.getTerminator() : Next->At};
}

std::optional<Guarantee> Frames::holds(Ref R, const Instruction &At) {
  auto [Known, IsNew] = StandIns.try_emplace(R);
  SmallVector<Ref, 1> &Candidates = Known->second;
  if (IsNew && Homes.contains(R))
    Candidates.push_back(R);
  if (IsNew)
    if (std::optional<References::Merge> Merge = Refs.getMerge(R))
      for (Ref Whole : Merges.lookup(Merge->Selector))
        if (Whole != R && Refs.standsFor(Whole, R))
          Candidates.push_back(Whole);

  for (Ref Object : Candidates)
    for (Cell Slot : Homes.find(Object)->second)
      if (std::optional<Guarantee> Held = contains(Slot, Object, At))
        if (std::optional<Guarantee> Pushed =
                contains({Slot.first, 0}, {Slot.first, 0}, At)) {
          Held->limitTo(*Pushed);
          return Held;
        }
  return std::nullopt;
}

bool Frames::mirrors(Ref R, const Instruction &At) {
  return any_of(Homes.lookup(R), [&](Cell Slot) {
    unsigned Stores = 0;
    for (const auto &[BB, InBlock] : Writes.find(Slot)->second)
      for (Write W : InBlock) {
        // The frame is zeroed first.
        if (W.Content == NoRef && BB->isEntryBlock() && DT.dominates(W.At, &At))
          continue;
        if (W.Content != R || BB != At.getParent() || !W.At->comesBefore(&At))
          return false;
        ++Stores;
      }
    return Stores && contains(Slot, R, At);
  });
}

bool Frames::mirrorsByIndex(Ref R, const Instruction &At) const {
  return any_of(IndexedStores.lookup(R), [&](const Instruction *Store) {
    return Store->getParent() == At.getParent() && Store->comesBefore(&At);
  });
}
