//===- BasePointers.cpp - What keeps a pointer valid ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Only a pointer to the start of an object can go into a GC frame. All others
/// are traced back to one:
///
/// \code
///   %a = call ptr addrspace(10) @make()                      ; root 0
///   %b = call ptr addrspace(10) @make()                      ; root 1
///   %p = addrspacecast ptr addrspace(10) %a to ptr addrspace(11)  ; root 0
///   %q = addrspacecast ptr addrspace(10) %b to ptr addrspace(11)  ; root 1
///   %r = select i1 %c, ptr addrspace(11) %p, ptr addrspace(11) %q ; root 2
/// \endcode
///
/// The object behind %r is `select %c, %a, %b`. That is its shadow, and it gets
/// a root here although it is only created when the frame is.
///
/// The search is depth first, on a stack of its own, and resolves each value
/// once. A phi is a root without regard to its inputs, so only unreachable code
/// can lead back to a value that is being resolved. That value counts as
/// external.
///
//===----------------------------------------------------------------------===//

#include "BasePointers.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Julia/Validation.h"

using namespace llvm;
using namespace llvm::julia;

std::optional<Choice> Choice::match(const Instruction &I) {
  if (isa<SelectInst>(I))
    return Choice{I.getOperand(0), I.getOperand(1), I.getOperand(2)};
  const auto *Load = dyn_cast<MaskedLoadInst>(&I);
  if (Load && Load->loadsDataPointers() &&
      !isa<Constant>(Load->getPassThrough()))
    return Choice{Load->getMask(), Load->getAddress(), Load->getPassThrough()};
  return std::nullopt;
}

static bool isIntrinsic(const Value *V, Intrinsic::ID ID) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->getIntrinsicID() == ID;
}

/// Steps over a few scalar GEPs and casts. Most pointers are that close to
/// their root, and then need no entry of their own.
static Value *skipAddressing(Value *V) {
  for (unsigned Step = 0; Step != 4; ++Step) {
    if (!isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst>(V) ||
        !isSpecialPointer(V->getType()))
      break;
    Value *Source = cast<Instruction>(V)->getOperand(0);
    if (!isSpecialPointer(Source->getType()))
      break;
    V = Source;
  }
  return V;
}

/// The first component that \p V overwrites in its operand 0 with those of its
/// operand 1. Nothing if it is no such instruction, or the place is variable.
static std::optional<uint64_t> getInsertionPoint(const Value *V,
                                                 const Components &Types) {
  if (const auto *Insert = dyn_cast<InsertValueInst>(V))
    return Types.countBefore(Insert->getType(), Insert->getIndices());
  if (isa<InsertElementInst>(V) || isIntrinsic(V, Intrinsic::vector_insert))
    if (auto *Index = dyn_cast<ConstantInt>(cast<User>(V)->getOperand(2)))
      return Index->getLimitedValue();
  return std::nullopt;
}

BasePointers::Resolution BasePointers::lookup(Value *V) const {
  V = skipAddressing(V);
  if (isa<Instruction>(V))
    if (auto It = Known.find(V); It != Known.end() && !It->second.Roots.empty())
      return It->second;
  // One entry stands for all components.
  if (isa<Constant>(V) && V->getType()->isPointerTy())
    return {PermanentRoot, {V}};
  return {ExternalRoot, {V}};
}

RootId BasePointers::getRoot(Value *V, unsigned Component) const {
  ArrayRef<RootId> All = getRoots(V);
  return All[All.size() == 1 ? 0 : Component];
}

MutableArrayRef<RootId> BasePointers::allocate(unsigned Count, RootId Initial) {
  RootId *Ids = Storage.Allocate<RootId>(Count);
  std::fill_n(Ids, Count, Initial);
  return {Ids, Count};
}

/// The pointer that keeps all components of \p I valid, if there is one.
Value *BasePointers::getInheritedOperand(Instruction &I) const {
  switch (I.getOpcode()) {
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::GetElementPtr:
    return I.getOperand(0);
  case Instruction::AddrSpaceCast:
    return Types.hasAny(I.getOperand(0)->getType()) ? I.getOperand(0) : nullptr;
  case Instruction::Load:
    return Types.summarize(I.getType()).NumLoaded
               ? cast<LoadInst>(I).getPointerOperand()
               : nullptr;
  case Instruction::Call:
    if (auto *Load = dyn_cast<MaskedLoadInst>(&I))
      return Load->loadsDataPointers() && !Choice::match(I) ? Load->getAddress()
                                                            : nullptr;
    if (auto *Loaded = match<GCLoadedInst>(&I, D))
      return Loaded->getOwner();
    return nullptr;
  default:
    return nullptr;
  }
}

/// The run of insertions that ends in \p Last and whose partial results nobody
/// else sees, last first. Resolving those one by one would be quadratic.
SmallVector<Instruction *, 4>
BasePointers::getInsertions(Instruction &Last) const {
  SmallVector<Instruction *, 4> Run = {&Last};
  for (Value *V = Last.getOperand(0);
       V != &Last && getInsertionPoint(V, Types) && V->hasOneUse();
       V = Run.back()->getOperand(0))
    Run.push_back(cast<Instruction>(V));
  return Run;
}

/// The values that compute() looks up for \p I.
void BasePointers::collectSources(Instruction &I,
                                  SmallVectorImpl<Value *> &Sources) const {
  if (Value *Source = getInheritedOperand(I)) {
    Sources.push_back(Source);
  } else if (getInsertionPoint(&I, Types)) {
    SmallVector<Instruction *, 4> Run = getInsertions(I);
    for (Instruction *Insert : Run)
      Sources.push_back(Insert->getOperand(1));
    Sources.push_back(Run.back()->getOperand(0));
  } else if (isa<ExtractValueInst, ExtractElementInst>(I) ||
             isIntrinsic(&I, Intrinsic::vector_extract)) {
    Sources.push_back(I.getOperand(0));
  } else if (isa<ShuffleVectorInst>(I)) {
    Sources.append({I.getOperand(1), I.getOperand(0)});
  } else if (std::optional<Choice> C = Choice::match(I);
             C && !Types.summarize(I.getType()).isAllTracked()) {
    Sources.append({C->IfFalse, C->IfTrue});
  }
}

BasePointers::Resolution BasePointers::inherit(Instruction &I, Value *Source,
                                               unsigned Count) {
  // Data pointers that are read from outside the heap have no owner.
  if (!Types.hasAny(Source->getType()))
    return {allocate(Count, isa<LoadInst, MaskedLoadInst>(I) ? PermanentRoot
                                                             : ExternalRoot),
            {Source}};
  Resolution From = lookup(Source);
  if (From.Roots.size() != Count)
    From.Roots = allocate(Count, From.Roots.front());
  return From;
}

BasePointers::Resolution BasePointers::slice(Instruction &I, Value *Source,
                                             uint64_t First, unsigned Count) {
  ArrayRef<RootId> From = getRoots(Source);
  if (First < From.size() && Count <= From.size() - First)
    return {From.slice(First, Count), {&I}};
  MutableArrayRef<RootId> Ids = allocate(Count, ExternalRoot);
  if (First < From.size())
    copy(From.drop_front(First), Ids.begin());
  return {Ids, {&I}};
}

BasePointers::Resolution
BasePointers::extractElement(ExtractElementInst &Extract) {
  Value *Vector = Extract.getVectorOperand();
  auto *Index = dyn_cast<ConstantInt>(Extract.getIndexOperand());
  if (!Index && isTrackedPointer(Extract.getType()))
    return define(Extract, 1, /*IsShadow=*/false);
  Resolution From = lookup(Vector);
  if (From.Base.isScalar())
    return {From.Roots.take_front(), From.Base};
  if (!Index)
    return define(Extract, 1, /*IsShadow=*/true);
  uint64_t Lane = Index->getLimitedValue();
  Resolution Result = slice(Extract, Vector, Lane, 1);
  if (Lane < Types.count(Vector->getType()))
    Result.Base = {From.Base.V, Lane};
  return Result;
}

BasePointers::Resolution BasePointers::insert(Instruction &Last,
                                              unsigned Count) {
  SmallVector<Instruction *, 4> Run = getInsertions(Last);
  MutableArrayRef<RootId> Ids = allocate(Count, ExternalRoot);
  copy(getRoots(Run.back()->getOperand(0)), Ids.begin());
  for (Instruction *Insert : reverse(Run)) {
    Value *Part = Insert->getOperand(1);
    uint64_t First = *getInsertionPoint(Insert, Types);
    for (uint64_t I = 0, E = Types.count(Part->getType());
         I != E && First + I < Count; ++I)
      Ids[First + I] = getRoot(Part, I);
  }
  return {Ids, {&Last}};
}

BasePointers::Resolution BasePointers::shuffle(ShuffleVectorInst &Shuffle,
                                               unsigned Count) {
  MutableArrayRef<RootId> Ids = allocate(Count, ExternalRoot);
  unsigned Width = Types.count(Shuffle.getOperand(0)->getType());
  for (auto [Id, Lane] : zip(Ids, Shuffle.getShuffleMask()))
    if (Lane != PoisonMaskElem)
      Id = getRoot(Shuffle.getOperand(Lane / Width), Lane % Width);
  return {Ids, {&Shuffle}};
}

BasePointers::Resolution BasePointers::define(Instruction &I, unsigned Count,
                                              bool IsShadow) {
  MutableArrayRef<RootId> Ids = allocate(Count, Roots.size());
  // If all components come from the same two objects, one shadow is enough.
  std::optional<Choice> C = IsShadow ? Choice::match(I) : std::nullopt;
  bool IsUniform = C && !C->Condition->getType()->isVectorTy() &&
                   getBase(C->IfTrue).isScalar() &&
                   getBase(C->IfFalse).isScalar();
  for (unsigned Component : seq(IsUniform ? 1 : Count)) {
    Ids[Component] = Roots.size();
    Roots.push_back({&I, Component, IsShadow});
  }
  return {Ids, {&I}};
}

BasePointers::Resolution BasePointers::refuse(Instruction &I, unsigned Count,
                                              StringRef Reason) {
  Obstacles.push_back({&I, Reason});
  return {allocate(Count, ExternalRoot), {&I}};
}

BasePointers::Resolution BasePointers::compute(Instruction &I, unsigned Count) {
  if (Value *Source = getInheritedOperand(I))
    return inherit(I, Source, Count);
  if (getInsertionPoint(&I, Types))
    return insert(I, Count);
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Value *Source = Extract->getAggregateOperand();
    return slice(I, Source,
                 Types.countBefore(Source->getType(), Extract->getIndices()),
                 Count);
  }
  if (isIntrinsic(&I, Intrinsic::vector_extract)) {
    Value *Source = I.getOperand(0);
    Resolution Result = slice(
        I, Source, cast<ConstantInt>(I.getOperand(1))->getZExtValue(), Count);
    if (getBase(Source).isScalar())
      Result.Base = getBase(Source);
    return Result;
  }
  if (auto *Extract = dyn_cast<ExtractElementInst>(&I))
    return extractElement(*Extract);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return shuffle(*Shuffle, Count);
  if (isa<InsertElementInst>(I))
    return refuse(I, Count, "a reference is inserted at a variable index");
  if (I.isTerminator())
    return refuse(I, Count, "only a call instruction may return a reference");

  bool IsAllTracked = Types.summarize(I.getType()).isAllTracked();
  if (isa<AllocaInst>(I) || (isa<AddrSpaceCastInst>(I) && !IsAllTracked))
    return {allocate(Count, ExternalRoot), {&I}};
  if (IsAllTracked || isa<PHINode>(I) || Choice::match(I))
    return define(I, Count, /*IsShadow=*/!IsAllTracked);
  return refuse(I, Count, "the object behind an interior pointer is unknown");
}

ArrayRef<RootId> BasePointers::resolve(Value *V) {
  V = skipAddressing(V);
  if (!isa<Instruction>(V))
    return getRoots(V);
  if (auto It = Known.find(V); It != Known.end())
    return It->second.Roots;
  // Most values are references that are their own root.
  if (auto &I = *cast<Instruction>(V);
      isTrackedPointer(I.getType()) && isa<LoadInst, PHINode, CallInst>(I) &&
      !isa<IntrinsicInst>(I) && !getInheritedOperand(I))
    return (Known[V] = define(I, 1, /*IsShadow=*/false)).Roots;

  // The flag says that the sources of the instruction have been pushed.
  SmallVector<std::pair<Instruction *, bool>, 8> Stack = {
      {cast<Instruction>(V), false}};
  SmallVector<Value *, 4> Sources;
  ArrayRef<RootId> Result;
  while (!Stack.empty()) {
    auto [I, IsExpanded] = Stack.pop_back_val();
    if (IsExpanded) {
      uint64_t Count = Types.count(I->getType());
      Resolution Done = Count <= MaxValueElements
                            ? compute(*I, Count)
                            : refuse(*I, 1, "a value has too many references");
      Known[I] = Done;
      Result = Done.Roots;
    } else if (Known.try_emplace(I).second) {
      Stack.emplace_back(I, true);
      Sources.clear();
      collectSources(*I, Sources);
      for (Value *Source : Sources)
        if (auto *Next = dyn_cast<Instruction>(skipAddressing(Source));
            Next && Types.hasAny(Next->getType()))
          Stack.emplace_back(Next, false);
    }
  }
  return Result;
}
