//===- StackCopies.cpp - Objects in unscanned stack memory ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The collector does not scan an alloca. A reference that is written to one,
/// such as an argument of a generic call, must be rooted at each safepoint from
/// there to where it is read. This follows each such write forward.
///
//===----------------------------------------------------------------------===//

#include "Safepoints.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

namespace {
/// A range of bytes that an instruction may access in an alloca.
struct Access {
  const Instruction *At;
  uint64_t Begin = 0;
  uint64_t End = UINT64_MAX;
  /// It is certain to access just that range.
  bool Exact = false;
  /// It may take references from there.
  bool Reads = false;
  /// Afterwards, what the range held is gone or dead.
  bool Clears = false;
  /// It leaves references there.
  bool Fills = false;
};

/// The accesses to one alloca in each block, in order.
using AccessMap = MapVector<const BasicBlock *, SmallVector<Access, 2>>;
} // namespace

/// Whether \p Ty has tracked pointers and nothing else.
static bool hasOnlyReferences(Type *Ty, const DataLayout &DL,
                              References &Refs) {
  uint64_t Count = Refs.count(Ty);
  return Count && DL.getTypeAllocSize(Ty).getKnownMinValue() ==
                      Count * DL.getPointerSize(AddrSpace::Tracked);
}

/// What the user of \p Address does to the memory there, from offset 0 on.
static std::optional<Access> describe(const Use &Address, const DataLayout &DL,
                                      References &Refs) {
  Access A = {cast<Instruction>(Address.getUser())};
  auto SetType = [&](Type *Ty) {
    A.End = DL.getTypeStoreSize(Ty).getKnownMinValue();
    return containsTrackedPointer(Ty);
  };
  if (isa<LoadInst>(A.At)) {
    A.Reads = SetType(A.At->getType());
    return A;
  }
  if (const auto *Store = dyn_cast<StoreInst>(A.At)) {
    if (Address.getOperandNo() != Store->getPointerOperandIndex())
      return std::nullopt;
    A.Fills = SetType(Store->getValueOperand()->getType());
    A.Clears = true;
    return A;
  }

  const auto *Call = dyn_cast<CallBase>(A.At);
  if (!Call || !Call->isArgOperand(&Address))
    return std::nullopt;
  unsigned Number = Call->getArgOperandNo(&Address);
  if (Call->isLifetimeStartOrEnd()) {
    A.Clears = true;
  } else if (const auto *Copy = dyn_cast<MemIntrinsic>(Call)) {
    const auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
    A.End = Length ? Length->getLimitedValue() : UINT64_MAX;
    A.Reads = Number == 1;
    A.Clears = Number == 0 && Length;
  } else if (Call->getAttributes().hasParamAttr(Number, attr::ReturnRoots)) {
    A.Clears = A.Fills = true;
  } else if (Type *Result = Call->getParamStructRetType(Number)) {
    // The references of any other result are also returned apart.
    A.Fills = SetType(Result) && hasOnlyReferences(Result, DL, Refs);
    A.Clears = true;
  } else {
    A.Reads = true;
    // A generic call takes an array and its length, and uses the array up.
    const auto *Length = Number == 1 && Call->arg_size() > 2
                             ? dyn_cast<ConstantInt>(Call->getArgOperand(2))
                             : nullptr;
    if (Length && Length->getType()->isIntegerTy(32) &&
        isTrackedPointer(Call->getType())) {
      A.End = Length->getZExtValue() * DL.getPointerSize(AddrSpace::Tracked);
      A.Clears = true;
    }
  }
  return A;
}

static MapVector<const AllocaInst *, AccessMap>
collectAccesses(const Function &F, const DominatorTree &DT, References &Refs,
                const Frames &Slots) {
  const DataLayout &DL = F.getParent()->getDataLayout();
  MapVector<const AllocaInst *, AccessMap> Accesses;
  for (const Instruction &I : instructions(F)) {
    for (const Use &U : I.operands()) {
      if (!U->getType()->isPointerTy() || !isa<Instruction>(U) ||
          !DT.isReachableFromEntry(U))
        continue;
      std::optional<Access> A = describe(U, DL, Refs);
      if (!A)
        continue;
      APInt Offset(DL.getIndexTypeSizeInBits(U->getType()), 0);
      const Value *Base = U->stripAndAccumulateConstantOffsets(
          DL, Offset, /*AllowNonInbounds=*/true);
      A->Exact = isa<AllocaInst>(Base);
      A->Begin = A->Exact ? Offset.getLimitedValue() : 0;
      A->End = A->Exact ? SaturatingAdd(A->Begin, A->End) : UINT64_MAX;

      SmallVector<const Value *, 2> Objects;
      getUnderlyingObjects(Base, Objects);
      for (const Value *Object : Objects)
        if (isa<AllocaInst>(Object) && !Slots.isFrame(Object))
          Accesses[cast<AllocaInst>(Object)][I.getParent()].push_back(*A);
    }
  }
  return Accesses;
}

/// Follows \p Object from \p Write to the reads of what that wrote. If \p
/// Object is the writer itself, no root can be for it.
static std::optional<LostRoot> findLoss(Ref Object, const Access &Write,
                                        const AccessMap &Accesses,
                                        Safepoints &Points) {
  struct State {
    const Instruction *First;
    /// A safepoint that the object has passed without a root.
    const Instruction *LostAt;
    /// The copy is older than the value of the same name.
    bool Outdated;
  };
  SmallVector<State> Worklist;
  DenseSet<std::pair<const Instruction *, unsigned>> Seen;
  auto Continue = [&](const Instruction &After, State S) {
    auto Visit = [&](const Instruction *Next) {
      if (Seen.insert({Next, S.LostAt ? 2 : S.Outdated}).second)
        Worklist.push_back({Next, S.LostAt, S.Outdated});
    };
    if (!After.isTerminator())
      return Visit(After.getNextNode());
    for (const BasicBlock *Succ : successors(&After))
      Visit(&Succ->front());
  };

  Continue(*Write.At, {nullptr, nullptr, Object.first == Write.At});
  while (!Worklist.empty() && !Points.isKnownPermanent(Object)) {
    State S = Worklist.pop_back_val();
    // Go to the next access or definition, or to the end of the block.
    const BasicBlock *BB = S.First->getParent();
    ArrayRef<Access> Ahead;
    if (const auto *InBlock = Accesses.find(BB); InBlock != Accesses.end())
      Ahead = InBlock->second;
    Ahead = {
        partition_point(
            Ahead, [&](const Access &A) { return A.At->comesBefore(S.First); }),
        Ahead.end()};
    const Instruction *Last = Ahead.empty() ? BB->getTerminator() : Ahead[0].At;
    const Instruction *Def = Object.first;
    if (Def->getParent() == BB && !Def->comesBefore(S.First) &&
        Def->comesBefore(Last))
      Last = Def;

    if (!S.LostAt)
      S.LostAt = S.Outdated ? Points.findFirst(*S.First, *Last)
                            : Points.findUnrooted(Object, *S.First, *Last);
    S.Outdated |= Last == Def;

    bool Cleared = false;
    for (const Access &A :
         Ahead.take_while([&](const Access &A) { return A.At == Last; })) {
      if (A.Reads && S.LostAt && A.Begin < Write.End && Write.Begin < A.End)
        return LostRoot{Object, S.LostAt, Last};
      Cleared |=
          A.Clears && A.Exact && A.Begin <= Write.Begin && Write.End <= A.End;
    }
    if (!Cleared)
      Continue(*Last, S);
  }
  return std::nullopt;
}

static bool isInLoop(const BasicBlock &BB) {
  return any_of(depth_first(&BB), [&](const BasicBlock *Later) {
    return is_contained(successors(Later), &BB);
  });
}

void verify::findLostStackCopies(const Function &F, const DominatorTree &DT,
                                 References &Refs, Frames &Slots,
                                 Safepoints &Points,
                                 SmallVectorImpl<LostRoot> &Lost) {
  for (const auto &[Memory, Accesses] : collectAccesses(F, DT, Refs, Slots)) {
    for (const auto &InBlock : make_second_range(Accesses)) {
      for (const Access &Write : InBlock) {
        if (!Write.Fills)
          continue;
        SmallVector<Ref, 2> Objects;
        if (const auto *Store = dyn_cast<StoreInst>(Write.At)) {
          const Value *Stored = Store->getValueOperand();
          // A slot of its own serves a store as long as that has one copy.
          bool HasOneCopy = Write.Exact || !isInLoop(*Store->getParent());
          for (unsigned Index : seq(Refs.count(Stored->getType())))
            if (Ref Object = Refs.trace(Stored, Index);
                HasOneCopy ? !Slots.mirrors(Object, *Store)
                           : !Slots.mirrorsByIndex(Object, *Store))
              Objects.push_back(Object);
        } else {
          Objects.push_back({Write.At, 0});
        }
        for (Ref Object : Objects)
          if (std::optional<LostRoot> Loss =
                  findLoss(Object, Write, Accesses, Points)) {
            Loss->Memory = Memory;
            Lost.push_back(*Loss);
          }
        Slots.forget();
      }
    }
  }
}
