//===- StackRoots.cpp - References in stack memory ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StackRoots.h"
#include "Lifetimes.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// What an address may point into.
struct Targets {
  SmallVector<AllocaInst *, 2> Allocas;
  /// Whether it may also point somewhere else.
  bool HasOthers = false;
  /// Whether it may point past the start of an alloca.
  bool HasOffset = false;
};

class StackRootFinder {
public:
  StackRootFinder(Function &F, const Components &Types, const Dialect &D,
                  SmallVectorImpl<Obstacle> &Obstacles, StackRoots &Result)
      : F(F), Types(Types), D(D), Obstacles(Obstacles), Result(Result) {}

  void run(const RootUses &Uses);

private:
  Targets findTargets(Value *Address);
  void visitStore(StoreInst &Store);
  void visitStructReturn(CallInst &Call);
  void visitReturnRoots(CallInst &Call);
  SmallVector<AllocaInst *, 2> findBuffers(CallInst &Call, unsigned ArgNo);
  void move(AllocaInst &Alloca, uint64_t Slots);
  void moveWhole(CallInst &Call, AllocaInst &Alloca);
  bool holdsOnlyReferences(const AllocaInst &Alloca) const;
  void checkUsers(AllocaInst &Alloca);
  void findRoamingStores();
  bool isInCycle(const Instruction &I);

  Function &F;
  const Components &Types;
  const Dialect &D;
  SmallVectorImpl<Obstacle> &Obstacles;
  StackRoots &Result;
  OffsetStripper Stripper{OffsetStripper::AnyOffset};
  /// Merges of pointers that are known not to lead to an alloca.
  DenseSet<Value *> OffStack;
  std::optional<DenseSet<const BasicBlock *>> InCycles;
};
} // namespace

bool julia::isReferenceAlloca(const AllocaInst &Alloca) {
  return isTrackedPointer(Alloca.getAllocatedType()) && Alloca.isStaticAlloca();
}

static uint64_t getCount(const AllocaInst &Alloca) {
  return cast<ConstantInt>(Alloca.getArraySize())->getLimitedValue();
}

Targets StackRootFinder::findTargets(Value *Address) {
  Targets Found;
  SmallPtrSet<Value *, 8> Seen;
  SmallVector<Value *, 8> Worklist = {Address}, Merges;
  while (!Worklist.empty()) {
    Value *Pointer = Worklist.pop_back_val();
    Value *V = Stripper.strip(Pointer);
    Found.HasOffset |= Pointer != V && Pointer->stripPointerCasts() != V;
    if (!Seen.insert(V).second)
      continue;
    if (auto *Alloca = dyn_cast<AllocaInst>(V)) {
      Found.Allocas.push_back(Alloca);
    } else if (!isa<SelectInst, PHINode, FreezeInst>(V) ||
               OffStack.contains(V)) {
      Found.HasOthers = true;
    } else {
      Merges.push_back(V);
      // The first operand of a select is its condition.
      append_range(Worklist,
                   drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)));
    }
  }
  if (Found.Allocas.empty())
    OffStack.insert(Merges.begin(), Merges.end());
  return Found;
}

void StackRootFinder::move(AllocaInst &Alloca, uint64_t Slots) {
  if (isReferenceAlloca(Alloca))
    return;
  auto [It, IsNew] = Result.Moved.insert({&Alloca, Slots});
  It->second = std::max(It->second, Slots);
  if (IsNew && Types.summarize(Alloca.getAllocatedType()).HasDerived)
    Obstacles.push_back(
        {&Alloca, "stack memory for references holds interior pointers"});
}

/// The words that \p Alloca spans. Vectors can make that more than the number
/// of its references.
static uint64_t getSpanInWords(const AllocaInst &Alloca,
                               const Components &Types) {
  const DataLayout &DL = Alloca.getDataLayout();
  Type *Ty = Alloca.getAllocatedType();
  if (getCount(Alloca) == 0)
    return 0;
  // The size of such a type may wrap around.
  if (uint64_t Count = Types.count(Ty); Count > MaxMemoryElements)
    return Count;
  return SaturatingMultiplyAdd<uint64_t>(DL.getTypeAllocSize(Ty),
                                         getCount(Alloca) - 1,
                                         DL.getTypeStoreSize(Ty)) /
         DL.getPointerSize();
}

bool StackRootFinder::holdsOnlyReferences(const AllocaInst &Alloca) const {
  Type *Ty = Alloca.getAllocatedType();
  ComponentSummary Summary = Types.summarize(Ty);
  return Summary.isPure() && Summary.NumLoaded == 0 && !Ty->isScalableTy();
}

void StackRootFinder::visitStore(StoreInst &Store) {
  for (AllocaInst *Alloca : findTargets(Store.getPointerOperand()).Allocas) {
    bool IsMoved = Result.Moved.contains(Alloca);
    if (!Alloca->isStaticAlloca() || !holdsOnlyReferences(*Alloca)) {
      if (IsMoved)
        Result.FrameStores.push_back(&Store);
      else
        Result.Mirrored.insert(&Store);
      if (!IsMoved && !Alloca->isStaticAlloca() && isInCycle(*Alloca))
        Obstacles.push_back(
            {&Store, "references are stored in an alloca inside a loop"});
      continue;
    }
    Result.FrameStores.push_back(&Store);
    if (!IsMoved)
      Result.Triggers.insert(&Store);
    move(*Alloca, getSpanInWords(*Alloca, Types));
  }
}

/// \p Call returns references somewhere inside \p Alloca, so the number that it
/// returns does not say how many slots it takes.
void StackRootFinder::moveWhole(CallInst &Call, AllocaInst &Alloca) {
  if (holdsOnlyReferences(Alloca) && isa<ConstantInt>(Alloca.getArraySize()))
    move(Alloca, getSpanInWords(Alloca, Types));
  else
    Obstacles.push_back(
        {&Call, "references are returned in the middle of other data"});
}

/// The allocas in which \p Call returns references through an argument.
SmallVector<AllocaInst *, 2> StackRootFinder::findBuffers(CallInst &Call,
                                                          unsigned ArgNo) {
  if (ArgNo < Call.arg_size()) {
    Targets Found = findTargets(Call.getArgOperand(ArgNo));
    if (!Found.HasOthers) {
      if (Found.HasOffset)
        for (AllocaInst *Alloca : Found.Allocas)
          moveWhole(Call, *Alloca);
      return Found.Allocas;
    }
  }
  Obstacles.push_back(
      {&Call, "references are returned in memory that may not be an alloca"});
  return {};
}

void StackRootFinder::visitStructReturn(CallInst &Call) {
  Type *Ty = Call.getParamStructRetType(0);
  if (!Ty)
    return;
  ComponentSummary Summary = Types.summarize(Ty);
  uint64_t NumRoots = Summary.Count - Summary.NumLoaded;
  if (NumRoots == 0 || !D.has(Feature::StructReturnHoldsRoots))
    return;
  Result.Triggers.insert(&Call);
  if (Summary.HasDerived) {
    Obstacles.push_back({&Call, "an sret type holds interior pointers"});
    return;
  }
  // This function's caller scans the memory that it has passed.
  if (auto *Own = dyn_cast<Argument>(Stripper.strip(Call.getArgOperand(0)));
      Own && Own->hasStructRetAttr())
    return;
  // A result with other data is followed by a buffer for its references.
  bool IsPure = Summary.isPure() && Summary.NumLoaded == 0;
  for (AllocaInst *Alloca : findBuffers(Call, IsPure ? 0 : 1)) {
    if (isa<ConstantInt>(Alloca->getArraySize()))
      move(*Alloca, SaturatingMultiply(NumRoots, getCount(*Alloca)));
    else
      Obstacles.push_back(
          {&Call, "references are returned in an alloca of variable size"});
  }
}

void StackRootFinder::visitReturnRoots(CallInst &Call) {
  AttributeList Attrs = Call.getAttributes();
  for (unsigned ArgNo : seq(Call.arg_size())) {
    Attribute Attr = Attrs.getParamAttr(ArgNo, attr::ReturnRoots);
    if (!Attr.isValid() || !D.has(Feature::ReturnRootsAttribute))
      continue;
    Result.Triggers.insert(&Call);
    if (auto *Own =
            dyn_cast<Argument>(Stripper.strip(Call.getArgOperand(ArgNo)));
        Own &&
        F.getAttributes().hasParamAttr(Own->getArgNo(), attr::ReturnRoots))
      continue;
    uint64_t NumRoots;
    if (Attr.getValueAsString().getAsInteger(10, NumRoots))
      NumRoots = 0;
    for (AllocaInst *Alloca : findBuffers(Call, ArgNo))
      move(*Alloca, NumRoots);
  }
}

void StackRootFinder::checkUsers(AllocaInst &Alloca) {
  SmallVector<Instruction *, 8> Worklist = {&Alloca};
  while (!Worklist.empty()) {
    for (User *U : Worklist.pop_back_val()->users()) {
      auto *I = cast<Instruction>(U);
      if (isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst>(I))
        Worklist.push_back(I);
      else if (I->isLifetimeStartOrEnd())
        Result.LifetimeMarkers.push_back(I);
      else if (!isa<CallInst, LoadInst, StoreInst, SelectInst, PHINode,
                    PtrToIntInst, ICmpInst, InsertElementInst,
                    AtomicCmpXchgInst, AtomicRMWInst>(I))
        Obstacles.push_back(
            {I, "stack memory for references has an unsupported user"});
    }
  }
}

bool StackRootFinder::isInCycle(const Instruction &I) {
  if (!InCycles) {
    InCycles.emplace();
    for (auto SCC = scc_begin(&F); !SCC.isAtEnd(); ++SCC)
      if (SCC.hasCycle())
        InCycles->insert(SCC->begin(), SCC->end());
  }
  return InCycles->contains(I.getParent());
}

void StackRootFinder::findRoamingStores() {
  const DataLayout &DL = F.getDataLayout();
  for (StoreInst *Store : Result.Mirrored) {
    Value *Address = Store->getPointerOperand();
    APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
    if (isa<AllocaInst>(Address->stripAndAccumulateConstantOffsets(
            DL, Offset, /*AllowNonInbounds=*/true)))
      continue;
    if (!isInCycle(*Store))
      continue;
    for (AllocaInst *Alloca : findTargets(Address).Allocas) {
      if (Result.Moved.contains(Alloca))
        continue;
      if (!Alloca->isStaticAlloca())
        Obstacles.push_back(
            {Store, "a loop stores references all over a dynamic alloca"});
      else if (!Alloca->getAllocatedType()->isScalableTy())
        Result.Roaming[Store].push_back(
            {Alloca, getSpanInWords(*Alloca, Types)});
    }
  }
}

void StackRootFinder::run(const RootUses &Uses) {
  for (AllocaInst *Alloca : Uses.Allocas)
    if (isReferenceAlloca(*Alloca))
      Result.Moved[Alloca] = getCount(*Alloca);
  for (Instruction *Writer : Uses.Writers) {
    if (auto *Call = dyn_cast<CallInst>(Writer)) {
      visitStructReturn(*Call);
      if (D.mayHave(Feature::ReturnRootsAttribute))
        visitReturnRoots(*Call);
    } else if (!Uses.Allocas.empty()) {
      visitStore(*cast<StoreInst>(Writer));
    }
  }
  for (AllocaInst *Alloca : make_first_range(Result.Moved))
    checkUsers(*Alloca);
  findRoamingStores();
}

StackRoots StackRoots::compute(Function &F, const RootUses &Uses,
                               const Components &Types, const Dialect &D,
                               SmallVectorImpl<Obstacle> &Obstacles) {
  StackRoots Result;
  StackRootFinder(F, Types, D, Obstacles, Result).run(Uses);
  return Result;
}
