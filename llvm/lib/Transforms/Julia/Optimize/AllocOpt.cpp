//===- AllocOpt.cpp - Take objects off the heap ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Decides for each GC allocation whether to keep, remove, split or move it.
///
/// Allocations are handled last first, since an object is mostly allocated
/// after those that it holds, and they escape for as long as it is on the heap.
/// One that was kept is handled again when a store of it goes away. That ends,
/// because each such store belonged to an object that is now replaced.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/AllocOpt.h"
#include "AllocRewriter.h"
#include "HeapRemarks.h"
#include "MemoryHeader.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "alloc-opt"

STATISTIC(NumRemoved, "Number of GC allocations removed");
STATISTIC(NumSplit, "Number of GC allocations split into fields");
STATISTIC(NumMoved, "Number of GC allocations moved to the stack");

/// The bytes of stack that \p Alloc would take, if it is small enough.
static std::optional<uint64_t> getStackSize(const AllocInst &Alloc,
                                            const DataLayout &DL) {
  constexpr uint64_t ObjectSizeLimit = 1 << 20;
  const auto *Constant = dyn_cast<ConstantInt>(Alloc.getSize());
  if (!Constant)
    return std::nullopt;
  uint64_t Size = Constant->getLimitedValue();
  if (Alloc.getKind() == IntrinsicKind::AllocObj)
    return Size < ObjectSizeLimit ? std::optional(Size) : std::nullopt;
  if (Size > MemoryHeader::getMaxDataSize(DL))
    return std::nullopt;
  return MemoryHeader::getDataOffset(DL) + Size;
}

namespace {
class AllocOptimizer {
public:
  AllocOptimizer(Function &F, const Dialect &D,
                 function_ref<DominatorTree &()> GetDomTree)
      : F(F), ORE(&F), Ctx(D, GetDomTree) {}

  /// Returns whether the function changed.
  bool run(ArrayRef<AllocInst *> Allocs, bool Explain);

private:
  EscapeInfo analyze(AllocInst &Alloc);
  void optimize(AllocInst &Alloc, uint64_t Size);
  void optimizeAll(ArrayRef<AllocInst *> Allocs);
  void keep(AllocInst &Alloc, const EscapeInfo &Info, HeapReason Why,
            StringRef Text);
  void noteReplaced(AllocInst &Alloc, StringRef Name, StringRef Text);

  Function &F;
  OptimizationRemarkEmitter ORE;
  RewriteContext Ctx;
  /// Calls without uses. They stay until the end, because as safepoints they
  /// bound the lifetimes of the objects before them.
  SmallSetVector<CallInst *, 8> DeadCalls;
  /// Why each object was last kept, if anyone asks.
  std::optional<DenseMap<AllocInst *, HeapReason>> Kept;
};
} // namespace

EscapeInfo AllocOptimizer::analyze(AllocInst &Alloc) {
  EscapeInfo Info = analyzeEscapes(Alloc, Ctx.D);
  if (Info.Escape && Ctx.Promoter.isPendingStore(*Info.Escape)) {
    Ctx.Promoter.flush();
    Info = analyzeEscapes(Alloc, Ctx.D);
  }
  Info.explainEscape(ORE);
  return Info;
}

void AllocOptimizer::keep(AllocInst &Alloc, const EscapeInfo &Info,
                          HeapReason Why, StringRef Text) {
  ORE.emit([&] {
    StringRef Name = Why == HeapReason::Volatile ? "Volatile" : "Escaped";
    return OptimizationRemarkMissed(DEBUG_TYPE, Name, &Alloc) << Text;
  });
  if (Kept)
    (*Kept)[&Alloc] = Why;
  if (!Info.TypeQueried)
    return;
  for (Use &U : make_early_inc_range(Alloc.uses())) {
    auto *TypeOf = dyn_cast<TypeOfInst>(U.getUser());
    if (!TypeOf || TypeOf->hasOperandBundles())
      continue;
    ORE.emit([&] {
      return OptimizationRemark(DEBUG_TYPE, "typeof", TypeOf)
             << "removed typeof call for GC allocation";
    });
    foldTypeOf(*TypeOf, Alloc);
    U.set(PoisonValue::get(Alloc.getType()));
    DeadCalls.insert(TypeOf);
  }
}

void AllocOptimizer::noteReplaced(AllocInst &Alloc, StringRef Name,
                                  StringRef Text) {
  ORE.emit(
      [&] { return OptimizationRemark(DEBUG_TYPE, Name, &Alloc) << Text; });
  DeadCalls.insert(&Alloc);
}

void AllocOptimizer::optimize(AllocInst &Alloc, uint64_t Size) {
  EscapeInfo Info = analyze(Alloc);
  if (Info.Escape)
    return keep(Alloc, Info, HeapReason::Escapes, "GC allocation escaped");
  if (Info.UsedInError || Info.Returned)
    return keep(Alloc, Info, HeapReason::ReturnedOrThrown,
                "GC allocation has error or was returned");
  if (Info.Volatile)
    return keep(Alloc, Info, HeapReason::Volatile,
                "GC allocation has volatile accesses");

  // A read of a Memory may yield its data pointer, which is not followed.
  bool IsMemory = isa<AllocMemoryInst>(Alloc);
  bool AddressTaken =
      Info.AddressTaken || Info.LoadedAsData || (IsMemory && Info.Read);
  if (!AddressTaken && !Info.Read &&
      !(Info.Preserved && (Info.StoresRefs || Info.StoresStrayRefs))) {
    ++NumRemoved;
    noteReplaced(Alloc, "Dead Allocation", "GC allocation removed");
    return removeObject(Alloc, Ctx);
  }

  SmallVector<ObjectField, 4> Fields = Info.computeFields();
  if (Info.HasStrayAggregate ||
      any_of(Fields, std::mem_fn(&ObjectField::isIrregular)))
    return keep(Alloc, Info, HeapReason::IrregularField,
                "GC allocation has unusual object reference, unable to move "
                "to stack");

  // The accesses behind a julia.gc_loaded cannot be sent to slots.
  AddressTaken |= Info.LoadedAsOwner && !Info.Opaque;
  if (!Info.Opaque && !AddressTaken) {
    ++NumSplit;
    noteReplaced(Alloc, "Stack Split Allocation",
                 "GC allocation split on stack");
    return splitObject(Alloc, Info, Fields, Ctx);
  }

  // A Memory always has bits, in its header.
  if (Info.HasRefs && (Info.HasBits || AddressTaken || IsMemory))
    return keep(Alloc, Info, HeapReason::MixedFields,
                "GC allocation could not be split since it contains both "
                "boxed and unboxed values, unable to move to stack");
  if (!canMoveObject(Alloc, Ctx.DL))
    return keep(Alloc, Info, HeapReason::Intrinsic,
                "GC allocation is used by an intrinsic that cannot take stack "
                "memory, unable to move to stack");
  ++NumMoved;
  noteReplaced(Alloc, "Stack Move Allocation", "GC allocation moved to stack");
  moveObject(Alloc, Size, Info, Ctx);
}

void AllocOptimizer::optimizeAll(ArrayRef<AllocInst *> Allocs) {
  SmallSetVector<AllocInst *, 16> Worklist(Allocs.begin(), Allocs.end());
  while (!Worklist.empty()) {
    AllocInst *Alloc = Worklist.pop_back_val();
    if (std::optional<uint64_t> Size = getStackSize(*Alloc, Ctx.DL))
      optimize(*Alloc, *Size);
    Worklist.insert(Ctx.Released.begin(), Ctx.Released.end());
    Ctx.Released.clear();
  }
  Ctx.Promoter.flush();
}

bool AllocOptimizer::run(ArrayRef<AllocInst *> Allocs, bool Explain) {
  if (Explain && wantsHeapRemarks(ORE))
    Kept.emplace();
  optimizeAll(Allocs);
  if (Kept)
    for (AllocInst *Alloc : Allocs)
      if (!DeadCalls.contains(Alloc))
        explainHeapObject(ORE, *Alloc, Kept->lookup(Alloc), Ctx.D);
  for (CallInst *Call : DeadCalls)
    Call->eraseFromParent();

  // The tail marker promises that the callee accesses no alloca of its caller.
  if (Ctx.ExposedStackMemory)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getTailCallKind() == CallInst::TCK_Tail)
        Call->setTailCall(false);
  return !DeadCalls.empty();
}

static SmallVector<AllocInst *, 16> findAllocations(Function &F) {
  SmallVector<AllocInst *, 16> Allocs;
  const Module &M = *F.getParent();
  const Function *AllocObj = getUsedIntrinsic(M, IntrinsicKind::AllocObj);
  const Function *AllocMemory = getUsedIntrinsic(M, IntrinsicKind::AllocMemory);
  if (!AllocObj && !AllocMemory)
    return Allocs;
  for (BasicBlock &BB : F) {
    for (Instruction &I : BB) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (Call &&
          is_contained({AllocObj, AllocMemory}, Call->getCalledOperand()) &&
          isa<AllocInst>(Call))
        Allocs.push_back(cast<AllocInst>(Call));
    }
  }
  return Allocs;
}

PreservedAnalyses AllocOptPass::run(Function &F, FunctionAnalysisManager &AM) {
  SmallVector<AllocInst *, 16> Allocs = findAllocations(F);
  const Dialect *D = Allocs.empty() ? nullptr : getDialect(*F.getParent());
  if (!D)
    return PreservedAnalyses::all();
  erase_if(Allocs, [&](AllocInst *I) { return !match<AllocInst>(I, *D); });

  DominatorTree *DT = nullptr;
  auto GetDomTree = [&]() -> DominatorTree & {
    if (!DT)
      DT = &AM.getResult<DominatorTreeAnalysis>(F);
    return *DT;
  };
  if (!AllocOptimizer(F, *D, GetDomTree).run(Allocs, /*Explain=*/IsLast))
    return PreservedAnalyses::all();
  PreservedAnalyses PA;
  PA.preserveSet<CFGAnalyses>();
  return PA;
}
