//===- Safepoints.cpp - Where objects may be collected --------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// An object is rooted at a safepoint if the frame holds it, if the callee
/// roots it, or if all of its keepers are rooted. Keepers may form cycles, as
/// in a walk down an immutable list:
///
/// \code
///   %node = phi ptr addrspace(10) [ %head, %entry ], [ %next, %loop ]
///   %next = load ptr addrspace(10), ptr addrspace(10) %node ; immutable
/// \endcode
///
/// Each value in a cycle was made from an earlier one, so it is enough that all
/// ways out of the cycle are rooted: here, %head. But a phi may carry an object
/// from an earlier turn of a loop, which is not the one that a slot holds under
/// the same name now. So behind a phi, only definitions that dominate it count.
///
//===----------------------------------------------------------------------===//

#include "Safepoints.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

/// Whether \p Callee is known by its name not to collect.
static bool neverCollects(const Function &Callee, const Dialect &D) {
  using IK = IntrinsicKind;
  StringRef Name = Callee.getName();
  return Name.starts_with("llvm.") ||
         is_contained({IK::GetPGCStack, IK::NewFrame, IK::PushFrame,
                       IK::PopFrame, IK::GetFrameSlot, IK::QueueRoot,
                       IK::ObjectWriteBarrier, IK::FieldWriteBarrier},
                      classifyName(Callee, D)) ||
         is_contained({"ijl_gc_queue_root", "ijl_gc_queue_root_reset_safe",
                       "ijl_pop_handler_noexcept", "jl_egal__unboxed",
                       "jl_lock_value", "jl_unlock_value", "jl_lock_field",
                       "jl_unlock_field", "memcmp"},
                      Name);
}

static bool mayCollect(const Instruction &I, const Dialect &D) {
  // This is what the final lowering makes of julia.safepoint.
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isVolatile() && Load->use_empty() &&
           Load->getType() ==
               I.getModule()->getDataLayout().getIntPtrType(I.getContext()) &&
           Load->getPointerAddressSpace() == AddrSpace::Generic &&
           !isa<AllocaInst, GetFrameSlotInst>(
               getUnderlyingObject(Load->getPointerOperand()));

  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (Call->hasFnAttr(Attribute::ReturnsTwice))
    return true;
  // The lowerings read the thread pointer, and hide values, in this way.
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    if (!Asm->hasSideEffects() && Call->getType()->isPointerTy())
      return false;
  const Function *Callee = Call->getCalledFunction();
  if (Callee && neverCollects(*Callee, D))
    return false;
  auto IsHarmless = [](MemoryEffects Effects) {
    return Effects.onlyReadsMemory() || Effects.onlyAccessesArgPointees();
  };
  return Call->hasFnAttr(attr::Safepoint) ||
         !(IsHarmless(Call->getMemoryEffects()) ||
           (Callee && IsHarmless(Callee->getMemoryEffects())));
}

Safepoints::Safepoints(const Function &F, const Dialect &D,
                       const DominatorTree &DT, References &Refs, Frames &Slots)
    : DT(DT), Refs(Refs), Slots(Slots) {
  for (const BasicBlock &BB : F)
    for (const Instruction &I : BB)
      if (mayCollect(I, D))
        ByBlock[&BB].push_back(&I);
}

bool Safepoints::isRootedByCallee(Ref R, const Instruction &At) {
  const auto *Call = dyn_cast<CallBase>(&At);
  return Call && any_of(Call->args(), [&](const Value *Argument) {
           return isPointerIn(Argument->getType(), AddrSpace::CalleeRooted) &&
                  Refs.standsFor(Refs.traceWhole(Argument), R);
         });
}

std::optional<Guarantee> Safepoints::prove(Ref R, const Instruction &At) {
  Guarantee Result = {At.getParent()->getTerminator()};
  bool UsesRoots = false;
  // Each object comes with a block that its definition must dominate for it to
  // be the latest of its name.
  using Goal = std::pair<Ref, const BasicBlock *>;
  SmallVector<Goal, 8> Goals = {{R, At.getParent()}};
  SmallDenseMap<Ref, const BasicBlock *, 8> Seen;
  while (!Goals.empty()) {
    auto [Object, Limit] = Goals.pop_back_val();
    if (Permanent.contains(Object))
      continue;
    if (auto [It, IsNew] = Seen.try_emplace(Object, Limit); !IsNew) {
      Limit = DT.findNearestCommonDominator(Limit, It->second);
      if (std::exchange(It->second, Limit) == Limit)
        continue;
    }

    const BasicBlock *Home = Object.first->getParent();
    if (DT.dominates(Home, Limit)) {
      std::optional<Guarantee> Rooted = Slots.holds(Object, At);
      if (!Rooted && isRootedByCallee(Object, At))
        Rooted = {&At};
      if (Rooted) {
        Result.limitTo(*Rooted);
        UsesRoots = true;
        continue;
      }
    }

    std::optional<SmallVector<Ref, 2>> Keepers = Refs.getKeepers(Object);
    if (!Keepers)
      return std::nullopt;
    if (isa<PHINode>(Object.first))
      Limit = DT.findNearestCommonDominator(
          Limit, DT.getNode(Home)->getIDom()->getBlock());
    for (Ref Keeper : *Keepers)
      Goals.push_back({Keeper, Limit});
  }
  if (!UsesRoots)
    for (Ref Object : make_first_range(Seen))
      Permanent.insert(Object);
  return Result;
}

const Instruction *Safepoints::findFirst(const Instruction &First,
                                         const Instruction &Last) const {
  auto InBlock = ByBlock.find(First.getParent());
  if (InBlock == ByBlock.end())
    return nullptr;
  const auto *Next =
      partition_point(InBlock->second, [&](const Instruction *Point) {
        return Point->comesBefore(&First);
      });
  return Next == InBlock->second.end() || Last.comesBefore(*Next) ? nullptr
                                                                  : *Next;
}

const Instruction *Safepoints::findUnrooted(Ref R, const Instruction &First,
                                            const Instruction &Last) {
  const Instruction *Point = findFirst(First, Last);
  while (Point) {
    std::optional<Guarantee> Rooted = prove(R, *Point);
    if (!Rooted)
      return Point;
    const Instruction *Next = Rooted->Until->getNextNode();
    Point = Next ? findFirst(*Next, Last) : nullptr;
  }
  return nullptr;
}
