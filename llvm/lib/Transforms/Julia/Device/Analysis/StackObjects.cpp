//===- StackObjects.cpp - How long objects must live ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object can be in the frame of the function that makes it if
///
/// - no other thread, and no code that we cannot see, gets its address;
/// - neither it nor any object that leads to it is returned, and none of the
///   latter comes from the caller; and
/// - each time that it is made, all earlier ones that are still needed are in
///   registers. It then gets a slot more than there are such registers.
///
//===----------------------------------------------------------------------===//

#include "StackObjects.h"
#include "../Placeholders.h"
#include "AddressFlow.h"
#include "ExceptionNames.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

/// A GPU reserves a frame for every thread that it could run.
static constexpr uint64_t MaxBytes = 16 << 10;
static constexpr size_t MaxSlots = 8;

namespace {
class ObjectLifetimes : AddressFlow {
public:
  explicit ObjectLifetimes(const DeviceModule &DM);

  std::optional<Predecessors> fitsStack(AllocInst &Alloc);
  bool outlives(const AllocInst &Alloc, const Function &F) const;
  bool isExposed(const AllocInst &Alloc) const;
  /// Whether the module makes references of addresses that it did not make.
  bool adoptsObjects() const { return AdoptsObjects; }

private:
  /// Where the addresses of one object are.
  struct Places {
    SmallVector<const Value *> Values;
    SmallVector<std::pair<const Value *, int64_t>> Fields;
    SmallPtrSet<const Function *, 2> ReturnedBy;
    SmallPtrSet<const Function *, 2> PassedTo;
    bool IsExposed = false;
    /// Whether a read that is not followed may find the addresses in it.
    bool IsReadUnseen = false;
  };
  using ObjectSet = SmallSetVector<const Value *, 8>;

  const Places &getPlaces(const Value *Object) const;
  bool pointsTo(const Value *V, const Value *Object) const;
  bool losesTrack(const Use &U, const Value *Object) const;
  ObjectSet findHolders(const Value *Object) const;
  bool isInLoop(const Instruction &I);
  bool isOverwrittenFirst(const AllocInst &Alloc, const Value *Holder,
                          int64_t Field) const;
  bool hasOneInstance(const Value *Object);
  std::optional<Predecessors> findPredecessors(const AllocInst &Alloc);

  DenseMap<const Value *, Places> PlacesOf;
  bool AdoptsObjects = false;
  SmallPtrSet<const Function *, 8> UnderRecursion;
  SmallPtrSet<const Function *, 8> Scanned;
  DenseSet<const BasicBlock *> InLoops;
  DenseMap<const Value *, bool> OneInstance;
};
} // namespace

bool ObjectLifetimes::pointsTo(const Value *V, const Value *Object) const {
  return any_of(getFacts(V), [&](const Fact &F) { return F.Object == Object; });
}

/// Such as a gather, which gives no other thread an address.
static bool isReadUnseen(const Use &U) {
  const auto *Call = dyn_cast<IntrinsicInst>(U.getUser());
  return Call && Call->onlyReadsMemory() && !Call->doesNotAccessMemory();
}

/// Whether the address of \p Object may go from \p U to where it is not
/// followed.
bool ObjectLifetimes::losesTrack(const Use &U, const Value *Object) const {
  const auto *I = cast<Instruction>(U.getUser());
  if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemTransferInst>(I))
    return getFacts(I->getOperand(isa<StoreInst>(I))).empty();
  if (isReadUnseen(U) ||
      isa<LoadInst, MemSetInst, ICmpInst, ReturnInst, ThrowInst,
          ExtractValueInst, InsertValueInst, ExtractElementInst,
          InsertElementInst>(I) ||
      isAssumeLikeIntrinsic(I))
    return false;
  const auto *Call = dyn_cast<CallBase>(I);
  if (!Call)
    return !pointsTo(I, Object);
  if (classify(Call) != IntrinsicKind::None && !isa<GenericCallInst>(Call))
    return false;
  const Function *Callee = getTargetFunction(*Call);
  return Call->isArgOperand(&U) &&
         (!Callee || Callee->isDeclaration() || Callee->isVarArg());
}

/// Unlike a symbol, which is only compared.
static bool isDereferencedObject(const Value &V) {
  return isTrackedPointer(V.getType()) && any_of(V.users(), [](const User *U) {
           return isa<AddrSpaceCastInst>(U)
                      ? !all_of(U->users(), IsaPred<ICmpInst>)
                      : !isa<ICmpInst, StoreInst>(U);
         });
}

ObjectLifetimes::ObjectLifetimes(const DeviceModule &DM) : AddressFlow(DM.M) {
  solveForAll();
  for (const auto &[H, Facts] : getAllFacts()) {
    auto [V, Which] = H;
    for (const Fact &F : Facts) {
      if (Which == Itself && isOutside(F))
        AdoptsObjects |= isa<Instruction>(V) && isDereferencedObject(*V);
      Places &Known = PlacesOf[F.Object];
      if (Which == Result) {
        Known.ReturnedBy.insert(cast<Function>(V));
      } else if (Which == Contents) {
        Known.Fields.emplace_back(V, F.Field);
        Known.IsExposed |= !V || isa<GlobalVariable>(V);
      } else if (isa<Instruction, Argument>(V) && F.Object) {
        Known.Values.push_back(V);
        if (const auto *Arg = dyn_cast<Argument>(V))
          Known.PassedTo.insert(Arg->getParent());
        Known.IsReadUnseen |= any_of(V->uses(), isReadUnseen);
        // The stack is not in global memory.
        Known.IsExposed |= isPointerIn(V->getType(), DM.Target.Spaces.Global) ||
                           any_of(V->uses(), [&](const Use &U) {
                             return losesTrack(U, F.Object);
                           });
      }
    }
  }

  // The driver gives a recursion a small stack, whatever its frames need.
  CallGraph Graph(DM.M);
  SmallVector<const CallGraphNode *> Worklist;
  for (auto It = scc_begin(&Graph); !It.isAtEnd(); ++It)
    if (It.hasCycle())
      append_range(Worklist, *It);
  while (!Worklist.empty())
    if (const CallGraphNode *Node = Worklist.pop_back_val();
        Node->getFunction() &&
        UnderRecursion.insert(Node->getFunction()).second)
      append_range(Worklist, make_second_range(*Node));
}

const ObjectLifetimes::Places &
ObjectLifetimes::getPlaces(const Value *Object) const {
  static const Places Nowhere;
  auto It = PlacesOf.find(Object);
  return It == PlacesOf.end() || !Object ? Nowhere : It->second;
}

/// The objects that lead to \p Object.
ObjectLifetimes::ObjectSet
ObjectLifetimes::findHolders(const Value *Object) const {
  ObjectSet Holders;
  for (size_t Next = 0; Next <= Holders.size(); ++Next)
    for (auto [Holder, Field] :
         getPlaces(Next ? Holders[Next - 1] : Object).Fields)
      Holders.insert(Holder);
  return Holders;
}

bool ObjectLifetimes::isExposed(const AllocInst &Alloc) const {
  return getPlaces(&Alloc).IsExposed ||
         any_of(findHolders(&Alloc),
                [&](const Value *V) { return getPlaces(V).IsExposed; });
}

bool ObjectLifetimes::outlives(const AllocInst &Alloc,
                               const Function &F) const {
  return getPlaces(&Alloc).ReturnedBy.contains(&F) ||
         any_of(findHolders(&Alloc), [&](const Value *V) {
           const Places &Known = getPlaces(V);
           return Known.ReturnedBy.contains(&F) || Known.PassedTo.contains(&F);
         });
}

bool ObjectLifetimes::isInLoop(const Instruction &I) {
  if (Scanned.insert(I.getFunction()).second)
    for (auto It = scc_begin(I.getFunction()); !It.isAtEnd(); ++It)
      if (It.hasCycle())
        InLoops.insert(It->begin(), It->end());
  return InLoops.contains(I.getParent());
}

/// Whether \p V may be used after \p At, without being defined anew.
static bool isLiveAcross(const Instruction &V, const Instruction &At) {
  const BasicBlock *Home = V.getParent();
  if (Home == At.getParent() && !V.comesBefore(&At))
    return false;
  // The blocks at whose end it is live.
  SmallVector<const BasicBlock *> Worklist;
  for (const Use &U : V.uses()) {
    const auto *I = cast<Instruction>(U.getUser());
    if (const auto *Phi = dyn_cast<PHINode>(I))
      Worklist.push_back(Phi->getIncomingBlock(U));
    else if (I->getParent() == At.getParent() && At.comesBefore(I))
      return true;
    else if (I->getParent() != Home)
      append_range(Worklist, predecessors(I->getParent()));
  }
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Worklist.empty()) {
    const BasicBlock *BB = Worklist.pop_back_val();
    if (BB == At.getParent())
      return true;
    if (BB != Home && Seen.insert(BB).second)
      append_range(Worklist, predecessors(BB));
  }
  return false;
}

/// Whether, after \p Alloc, nothing reads what \p Field of \p Holder had
/// before.
bool ObjectLifetimes::isOverwrittenFirst(const AllocInst &Alloc,
                                         const Value *Holder,
                                         int64_t Field) const {
  ObjectSet Ways = findHolders(Holder);
  Ways.insert(Holder);
  auto Overwrites = [&](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    int64_t Offset = 0;
    return &I == Holder ||
           (Store &&
            GetPointerBaseWithConstantOffset(Store->getPointerOperand(), Offset,
                                             I.getDataLayout()) == Holder &&
            Field >= Offset &&
            uint64_t(Field - Offset) <
                I.getDataLayout().getTypeStoreSize(
                    Store->getValueOperand()->getType()));
  };
  auto MayRead = [&](const Instruction &I) {
    if (isa<LoadInst, MemTransferInst>(I))
      return pointsTo(&I, &Alloc) &&
             pointsTo(I.getOperand(!isa<LoadInst>(I)), Holder);
    return !isa<StoreInst>(I) && I.mayReadFromMemory() &&
           !isAssumeLikeIntrinsic(&I) &&
           (classify(&I) == IntrinsicKind::None || isa<GenericCallInst>(I)) &&
           any_of(I.operands(), [&](const Value *V) {
             return any_of(getFacts(V), [&](const Fact &F) {
               return Ways.contains(F.Object);
             });
           });
  };

  SmallVector<const Instruction *> Worklist = {Alloc.getNextNode()};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Worklist.empty()) {
    for (const Instruction *I = Worklist.pop_back_val(); I && !Overwrites(*I);
         I = I->getNextNode()) {
      if (MayRead(*I))
        return false;
      if (I->isTerminator())
        for (const BasicBlock *Next : successors(I))
          if (Seen.insert(Next).second)
            Worklist.push_back(&Next->front());
    }
  }
  return true;
}

/// Whether all that may point to \p Object point to the same memory.
bool ObjectLifetimes::hasOneInstance(const Value *Object) {
  const auto *Alloc = dyn_cast<AllocInst>(Object);
  if (!Alloc)
    return isa<AllocaInst>(Object);
  // An object that leads to itself has more.
  if (auto [It, IsNew] = OneInstance.try_emplace(Object, false); !IsNew)
    return It->second;
  std::optional<Predecessors> Live = findPredecessors(*Alloc);
  return OneInstance[Object] = Live && Live->empty();
}

std::optional<Predecessors>
ObjectLifetimes::findPredecessors(const AllocInst &Alloc) {
  if (!isInLoop(Alloc))
    return Predecessors();
  const Function *F = Alloc.getFunction();
  auto IsInFunction = [&](const Value *V) {
    return isa<Instruction>(V) && cast<Instruction>(V)->getFunction() == F;
  };
  for (auto [Holder, Field] : getPlaces(&Alloc).Fields) {
    // Memory that stays within a callee is gone by now.
    if (Holder && none_of(getPlaces(Holder).Values, IsInFunction) &&
        isa<AllocaInst, Argument>(Holder))
      continue;
    if (!Holder || !IsInFunction(Holder) || !hasOneInstance(Holder) ||
        !isOverwrittenFirst(Alloc, Holder, Field))
      return std::nullopt;
  }

  // In the order of the function, so that the output does not vary.
  SmallPtrSet<const Value *, 8> Live;
  for (const Value *V : getPlaces(&Alloc).Values) {
    if (!IsInFunction(V) || V == &Alloc ||
        !isLiveAcross(*cast<Instruction>(V), Alloc))
      continue;
    if (!V->getType()->isPointerTy() && !V->getType()->isIntegerTy(64))
      return std::nullopt;
    Live.insert(V->getType()->isPointerTy() ? V->stripInBoundsOffsets() : V);
  }
  Predecessors Ordered;
  if (!Live.empty())
    for (const Instruction &I : instructions(*F))
      if (Live.contains(&I))
        Ordered.emplace_back(const_cast<Instruction *>(&I));
  return Ordered;
}

std::optional<Predecessors> ObjectLifetimes::fitsStack(AllocInst &Alloc) {
  const auto *Size = dyn_cast<ConstantInt>(Alloc.getSize());
  const Function &F = *Alloc.getFunction();
  if (!Size || Size->getValue().ugt(MaxBytes) || UnderRecursion.contains(&F) ||
      isExposed(Alloc) || outlives(Alloc, F) ||
      any_of(findHolders(&Alloc),
             [&](const Value *V) { return getPlaces(V).IsReadUnseen; }) ||
      (!F.hasLocalLinkage() && any_of(findHolders(&Alloc), IsaPred<Argument>)))
    return std::nullopt;
  std::optional<Predecessors> Live = findPredecessors(Alloc);
  if (Live && (Live->size() >= MaxSlots ||
               Size->getZExtValue() * (Live->size() + 1) > MaxBytes))
    return std::nullopt;
  return Live;
}

Placement julia::placeObjects(const DeviceModule &DM,
                              ArrayRef<AllocInst *> Allocs) {
  ObjectLifetimes Lifetimes(DM);
  SmallVector<const Function *> Libraries;
  for (const Function &F : DM.M)
    if (!F.isDeclaration() && !DM.isKernel(F) && isCalledFromOutside(F))
      Libraries.push_back(&F);

  Placement Result;
  for (AllocInst *Alloc : Allocs) {
    if (std::optional<Predecessors> Live = Lifetimes.fitsStack(*Alloc)) {
      Result.OnStack.insert({Alloc, std::move(*Live)});
      continue;
    }
    bool IsExposed = Lifetimes.isExposed(*Alloc);
    if (IsExposed && Lifetimes.adoptsObjects())
      Result.Shared.push_back(Alloc);
    for (const Function *F : Libraries)
      if (IsExposed || Lifetimes.outlives(*Alloc, *F))
        Result.Givers.insert(F);
  }
  return Result;
}

Value *julia::takeFromStack(IRBuilderBase &B, uint64_t Size,
                            const Predecessors &Live) {
  uint64_t SlotSize = HeapAlignment + alignTo(Size, HeapAlignment);
  uint64_t Total = SlotSize * (Live.size() + 1);
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst *Slots = IRBuilder<>(&Entry, Entry.begin())
                          .CreateAlloca(ArrayType::get(B.getInt8Ty(), Total));
  Slots->setAlignment(Align(HeapAlignment));

  auto AsNumber = [&](Value *V) {
    return V->getType()->isPointerTy()
               ? B.CreatePtrToInt(B.CreateAddrSpaceCast(V, B.getPtrTy()),
                                  B.getInt64Ty())
               : V;
  };
  Value *Taken = B.getInt64(0);
  for (Value *V : Live) {
    // A pointer to the end of an object is one to the start of the next slot.
    Value *Distance = B.CreateSub(B.CreateFreeze(AsNumber(V)),
                                  B.CreateAdd(AsNumber(Slots), B.getInt64(1)));
    Value *Bit = B.CreateShl(B.getInt64(1),
                             B.CreateUDiv(Distance, B.getInt64(SlotSize)));
    Taken = B.CreateOr(
        Taken, B.CreateSelect(B.CreateICmpULT(Distance, B.getInt64(Total)), Bit,
                              B.getInt64(0)));
  }
  Value *Offset = B.getInt64(HeapAlignment);
  if (!Live.empty())
    Offset = B.CreateAdd(
        B.CreateMul(B.CreateBinaryIntrinsic(Intrinsic::cttz, B.CreateNot(Taken),
                                            B.getTrue()),
                    B.getInt64(SlotSize)),
        Offset);
  return B.CreateInBoundsPtrAdd(Slots, Offset);
}
