//===- HostAddresses.cpp - Find uses of host memory -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A host address flows from its sources through casts, offsets, merges, calls
/// and returns. A merge with a device address needs care:
///
///   %node = phi ptr addrspace(10) [ NOTHING, %a ], [ %new, %b ]
///
/// may well be read, after a test has ruled out `nothing`. So a merge passes
/// the property on only if all of its inputs have it, or if it is an object
/// that nothing can have told apart from the others.
///
/// Cycles of merges call for an optimistic solution: mark all that the sources
/// reach, unmark the merges that fail, and keep what the sources still reach.
/// Each step handles an edge at most once.
///
//===----------------------------------------------------------------------===//

#include "HostAddresses.h"
#include "Symbols.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

/// A literal in a device address space is the user's own pointer.
static bool mayPointToHost(Type *Ty) {
  return isPointerIn(Ty, AddrSpace::Generic) || isSpecialPointer(Ty);
}

/// Up to Julia 1.11 a Ptr is an integer, and its offsets are additions. This
/// takes a number for an address if it is where a heap or an image can be.
static bool isHostLiteral(const Value *V) {
  if (const auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getBitWidth() == 64 &&
           Number->getValue().getActiveBits() > 40 &&
           Number->getValue().getActiveBits() <= 56;
  const auto *Expr = dyn_cast<ConstantExpr>(V);
  while (Expr && (Expr->getOpcode() == Instruction::AddrSpaceCast ||
                  Expr->getOpcode() == Instruction::GetElementPtr))
    Expr = dyn_cast<ConstantExpr>(Expr->getOperand(0));
  return Expr && Expr->getOpcode() == Instruction::IntToPtr &&
         mayPointToHost(Expr->getType()) &&
         isa<ConstantInt>(Expr->getOperand(0));
}

static bool isSource(const DeviceModule &DM, const Instruction &I) {
  if (isa<TypeOfInst>(I))
    return true;
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !mayPointToHost(I.getType()))
    return false;
  const Value *Holder = getUnderlyingObject(Load->getPointerOperand());
  if (const auto *GV = dyn_cast<GlobalVariable>(Holder))
    return getSymbolKind(*GV) == SymbolKind::HostConstant;
  // A reference inside a struct that the host passed.
  const auto *Arg = dyn_cast<Argument>(Holder);
  return Arg && isTrackedPointer(I.getType()) &&
         DM.isKernel(*Arg->getParent()) && Arg->getPointeeInMemoryValueType();
}

/// Whether one input on the host is enough to put \p V there.
static bool takesAnyInput(const Value *V, bool IsCompared) {
  if (isa<BinaryOperator>(V))
    return true;
  // Julia knows the size only of an object with a concrete type.
  if (const auto *Arg = dyn_cast<Argument>(V))
    return Arg->getDereferenceableBytes() ||
           (Arg->getType()->isPointerTy() && !IsCompared);
  // A derived pointer may be the box of a Union, which its selector guards.
  return isa<PHINode, SelectInst>(V) &&
         (isTrackedPointer(V->getType()) ||
          isPointerIn(V->getType(), AddrSpace::Generic)) &&
         !IsCompared;
}

/// The index of the one pointer in \p Ty, if that is a struct like the one that
/// Julia returns a Union in. Such a struct stands for its pointer.
static std::optional<unsigned> findOnlyPointer(Type *Ty) {
  auto IsPointer = [](Type *Field) { return Field->isPointerTy(); };
  if (!Ty->isStructTy() || count_if(Ty->subtypes(), IsPointer) != 1)
    return std::nullopt;
  return find_if(Ty->subtypes(), IsPointer) - Ty->subtype_begin();
}

using Edges = DenseMap<const Value *, SmallVector<const Value *, 2>>;

/// Follows \p Next from \p Worklist, as far as \p Enter returns true.
static void walk(const Edges &Next, SmallVector<const Value *> Worklist,
                 function_ref<bool(const Value *)> Enter) {
  while (!Worklist.empty())
    if (auto It = Next.find(Worklist.pop_back_val()); It != Next.end())
      copy_if(It->second, std::back_inserter(Worklist), Enter);
}

namespace {
/// Which values take their address from which. A block, the entry of a
/// function, stands for what that function returns.
struct FlowGraph {
  void add(const Value *From, const Value *To) {
    if (std::optional<unsigned> Index = findOnlyPointer(From->getType()))
      if (const auto *C = dyn_cast<Constant>(From))
        From = C->getAggregateElement(*Index);
    if (isa<UndefValue, ConstantPointerNull>(From))
      return;
    Inputs[To].push_back(From);
    auto &Next = Outputs[From];
    Next.push_back(To);
    if (Next.size() == 1 && isHostLiteral(From))
      Sources.push_back(From);
  }
  void add(const Instruction &I);

  SmallVector<const Value *> Sources;
  /// What is compared with something other than null.
  SmallVector<const Value *> Compared;
  Edges Inputs, Outputs;
};
} // namespace

void FlowGraph::add(const Instruction &I) {
  if (const auto *Return = dyn_cast<ReturnInst>(&I)) {
    if (const Value *V = Return->getReturnValue())
      add(V, &I.getFunction()->getEntryBlock());
  } else if (isa<ICmpInst>(I)) {
    if (!isa<ConstantPointerNull>(I.getOperand(1)))
      append_range(Compared, I.operand_values());
  } else if (const auto *Raw = dyn_cast<PointerFromObjrefInst>(&I)) {
    add(Raw->getObject(), &I);
  } else if (const auto *Loaded = dyn_cast<GCLoadedInst>(&I)) {
    add(Loaded->getData(), &I);
  } else if (const auto *Call = dyn_cast<CallInst>(&I)) {
    const Function *Callee = Call->getCalledFunction();
    if (!Callee || Callee->isDeclaration())
      return;
    add(&Callee->getEntryBlock(), &I);
    for (auto [Param, Arg] : zip(Callee->args(), Call->args()))
      add(Arg, &Param);
  } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    if (std::optional<unsigned> Index = findOnlyPointer(I.getType()))
      add(Insert->getIndices()[0] == *Index ? Insert->getInsertedValueOperand()
                                            : Insert->getAggregateOperand(),
          &I);
  } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    const Value *Whole = Extract->getAggregateOperand();
    if (findOnlyPointer(Whole->getType()) == Extract->getIndices()[0])
      add(Whole, &I);
  } else if (isa<GetElementPtrInst, FreezeInst, AddrSpaceCastInst, BitCastInst,
                 PtrToIntInst>(I) ||
             (isa<IntToPtrInst>(I) && mayPointToHost(I.getType())) ||
             (I.getOpcode() == Instruction::Sub &&
              isa<ConstantInt>(I.getOperand(1)))) {
    add(I.getOperand(0), &I);
  } else if (isa<PHINode, SelectInst>(I) || I.getOpcode() == Instruction::Add) {
    for (const Value *V : drop_begin(I.operands(), isa<SelectInst>(I)))
      add(V, &I);
  }
}

HostAddresses::HostAddresses(const DeviceModule &DM) {
  FlowGraph Graph;
  for (const Function &F : DM.M) {
    for (const Instruction &I : instructions(F)) {
      if (isSource(DM, I))
        Graph.Sources.push_back(&I);
      else
        Graph.add(I);
    }
  }

  DenseSet<const Value *> Marked(Graph.Sources.begin(), Graph.Sources.end());
  walk(Graph.Outputs, Graph.Sources,
       [&](const Value *V) { return Marked.insert(V).second; });

  DenseSet<const Value *> Compared(Graph.Compared.begin(),
                                   Graph.Compared.end());
  walk(Graph.Inputs, Graph.Compared,
       [&](const Value *V) { return Compared.insert(V).second; });
  auto TakesAny = [&](const Value *V) {
    return takesAnyInput(V, Compared.contains(V));
  };
  auto IsOutside = [&](const Value *V) { return !Marked.contains(V); };
  SmallVector<const Value *> Failed;
  for (const Value *V : Marked)
    if (any_of(Graph.Inputs.lookup(V), IsOutside) && !TakesAny(V))
      Failed.push_back(V);
  for (const Value *V : Failed)
    Marked.erase(V);
  walk(Graph.Outputs, Failed, [&](const Value *V) {
    return Marked.contains(V) && !TakesAny(V) && Marked.erase(V);
  });

  Values.insert(Graph.Sources.begin(), Graph.Sources.end());
  walk(Graph.Outputs, Graph.Sources, [&](const Value *V) {
    return Marked.contains(V) && Values.insert(V).second;
  });
}

bool HostAddresses::contains(const Value *V) const {
  return Values.contains(V) || isHostLiteral(V);
}

bool HostAddresses::isAccessedBy(const Instruction &I) const {
  if (const Value *Address = getLoadStorePointerOperand(&I))
    return contains(Address);
  if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return contains(RMW->getPointerOperand());
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return contains(Exchange->getPointerOperand());
  if (const auto *TypeOf = dyn_cast<TypeOfInst>(&I))
    return contains(TypeOf->getObject());
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() != Intrinsic::not_intrinsic &&
         Call->mayReadOrWriteMemory() && !Call->isAssumeLikeIntrinsic() &&
         any_of(Call->args(), [&](const Value *V) {
           return V->getType()->isPointerTy() && contains(V);
         });
}

SmallVector<Constant *> julia::findEscapingHostObjects(Module &M) {
  SetVector<Constant *, SmallVector<Constant *>> Objects;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (isa<ICmpInst>(I) ||
          (classify(&I) != IntrinsicKind::None && !isa<GenericCallInst>(I)))
        continue;
      for (Value *V : I.operands()) {
        if (std::optional<unsigned> Index = findOnlyPointer(V->getType());
            Index && isa<Constant>(V))
          V = cast<Constant>(V)->getAggregateElement(*Index);
        // An object may be chosen before it is cast to a tracked pointer.
        if (isHostLiteral(V) &&
            (isTrackedPointer(V->getType()) ||
             (V->getType()->isPointerTy() && isa<PHINode, SelectInst>(I))))
          Objects.insert(cast<Constant>(V));
      }
    }
  }
  return Objects.takeVector();
}

const GlobalValue *julia::findHostSymbol(const Instruction &I) {
  SmallVector<const Constant *> Worklist;
  SmallPtrSet<const Constant *, 8> Seen;
  auto AddOperands = [&](const User &U) {
    for (const Value *V : U.operands())
      if (const auto *C = dyn_cast<Constant>(V);
          C && !isa<ConstantData>(C) && Seen.insert(C).second)
        Worklist.push_back(C);
  };
  AddOperands(I);
  while (!Worklist.empty()) {
    const Constant *C = Worklist.pop_back_val();
    if (const auto *GV = dyn_cast<GlobalValue>(C);
        GV &&
        is_contained({SymbolKind::MissingMethod, SymbolKind::ForeignBinding,
                      SymbolKind::Runtime, SymbolKind::HostConstant},
                     getSymbolKind(*GV)))
      return GV;
    if (!isa<Function>(C))
      AddOperands(*C);
  }
  return nullptr;
}
