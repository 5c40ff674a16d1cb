//===- PropagateAddrspaces.cpp - Use untracked addresses ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia casts pointers to stack and C memory into its special address spaces
/// so that they can mix with pointers into objects:
///
/// \code
///   %t = addrspacecast ptr %buf to ptr addrspace(11)
///   %e = getelementptr i32, ptr addrspace(11) %t, i64 %i
///   %x = load i32, ptr addrspace(11) %e
/// \endcode
///
/// Where an address turns out to have untracked sources only, all in one space,
/// this pass repeats its computation in that space.
///
/// The GEPs, selects and phis behind the addresses form a graph. Each node has
/// an origin: only null so far, one address space, or not liftable. An origin
/// only ever moves down that list, and is pushed to the node's users when it
/// does. So each edge is followed at most twice, however many accesses share it
/// and whatever cycles there are.
///
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PropagateAddrspaces.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
/// An address space, or one of the two values below.
using Origin = unsigned;
constexpr Origin OnlyNull = ~0U;
constexpr Origin NotLiftable = ~1U;

struct Node;

/// What a pointer is behind its casts: a node, a leaf, or null if neither.
struct Source {
  Node *Inner = nullptr;
  Value *Leaf = nullptr;
};

struct Node {
  explicit Node(Instruction &Original) : Original(Original) {}

  Instruction &Original;
  Instruction *Copy = nullptr;
  Origin From = OnlyNull;
  /// One for each of getAddressOperands(Original).
  SmallVector<Source, 2> Inputs;
  SmallVector<Node *, 2> Users;
};

class AddressLifter {
public:
  explicit AddressLifter(const DataLayout &DL) : DL(DL) {}

  /// Replaces \p Address if it is special and liftable. Returns whether it was.
  bool lift(Use &Address);

private:
  struct Stripped {
    Value *V;
    /// One of the casts leads to an untracked space, so V ends the chain.
    bool IsLeaf;
  };

  Stripped stripCasts(Value *V);
  Source getSource(Value *V, SmallVectorImpl<Node *> &NewNodes);
  Source discover(Value *Address);
  void copyNodes(Node &Root, PointerType *Ty);

  const DataLayout &DL;
  SpecificBumpPtrAllocator<Node> Allocator;
  DenseMap<const Value *, Node *> Nodes;
  DenseMap<const Value *, Stripped> Casts;
};
} // namespace

static bool isNode(const Value *V) {
  return isa<GetElementPtrInst, SelectInst, PHINode>(V);
}

static bool isScalarPointerCast(const Value *V) {
  return isa<BitCastInst, AddrSpaceCastInst>(V) &&
         cast<CastInst>(V)->getSrcTy()->isPointerTy();
}

static bool endsChain(const Instruction &Cast) {
  return isa<AddrSpaceCastInst>(Cast) && !isSpecialPointer(Cast.getType());
}

static MutableArrayRef<Use> getAddressOperands(Instruction &I) {
  MutableArrayRef<Use> Operands(I.op_begin(), I.op_end());
  if (isa<GetElementPtrInst>(I))
    return Operands.take_front();
  return isa<SelectInst>(I) ? Operands.drop_front() : Operands;
}

/// Most addresses are a few steps from a GC object. This spares them the graph.
static bool isNearSpecialLeaf(const Value *V) {
  constexpr unsigned MaxSteps = 6;
  for (unsigned Step = 0; Step != MaxSteps; ++Step) {
    if (!isa<GetElementPtrInst>(V) && !isScalarPointerCast(V))
      return !isNode(V) && !isa<ConstantPointerNull>(V) &&
             isSpecialPointer(V->getType());
    const auto *I = cast<Instruction>(V);
    if (endsChain(*I))
      return false;
    V = I->getOperand(0);
  }
  return false;
}

static Origin getOrigin(Source S) {
  if (S.Inner)
    return S.Inner->From;
  if (!S.Leaf)
    return OnlyNull;
  unsigned AS = S.Leaf->getType()->getPointerAddressSpace();
  return isSpecialAddrSpace(AS) ? NotLiftable : AS;
}

static Value *getLiftedValue(Source S, PointerType *Ty) {
  if (S.Inner)
    return S.Inner->Copy;
  return S.Leaf ? S.Leaf : ConstantPointerNull::get(Ty);
}

/// Lets \p From flow into \p Start, and on into all that use it.
static void addOrigin(Node &Start, Origin From) {
  if (From == OnlyNull)
    return;
  SmallVector<std::pair<Node *, Origin>, 8> Worklist = {{&Start, From}};
  while (!Worklist.empty()) {
    auto [N, Incoming] = Worklist.pop_back_val();
    if (N->From == Incoming || N->From == NotLiftable)
      continue;
    N->From = N->From == OnlyNull ? Incoming : NotLiftable;
    for (Node *User : N->Users)
      Worklist.emplace_back(User, N->From);
  }
}

AddressLifter::Stripped AddressLifter::stripCasts(Value *V) {
  SmallVector<Instruction *, 4> Path;
  Stripped Result = {V, false};
  while (isScalarPointerCast(Result.V)) {
    // The placeholder makes a leaf of a cycle of casts in unreachable code.
    auto [It, IsNew] = Casts.try_emplace(Result.V, Stripped{Result.V, true});
    if (!IsNew) {
      Result = It->second;
      break;
    }
    Path.push_back(cast<Instruction>(Result.V));
    Result.V = Path.back()->getOperand(0);
  }
  for (Instruction *Cast : reverse(Path)) {
    Result.IsLeaf |= endsChain(*Cast);
    Casts[Cast] = Result;
  }
  return Result;
}

Source AddressLifter::getSource(Value *Pointer,
                                SmallVectorImpl<Node *> &NewNodes) {
  auto [V, IsLeaf] = stripCasts(Pointer);
  if (IsLeaf) {
    Node *N = Nodes.lookup(V);
    return {nullptr, N && N->Copy ? N->Copy : V};
  }
  if (!isNode(V))
    return {nullptr, isa<ConstantPointerNull>(V) ? nullptr : V};
  Node *&N = Nodes[V];
  if (!N) {
    N = new (Allocator.Allocate()) Node(*cast<Instruction>(V));
    NewNodes.push_back(N);
  }
  return {N, nullptr};
}

/// Adds all that \p Address is computed from to the graph.
Source AddressLifter::discover(Value *Address) {
  SmallVector<Node *, 8> Worklist;
  Source Root = getSource(Address, Worklist);
  while (!Worklist.empty()) {
    Node *N = Worklist.pop_back_val();
    for (Value *Operand : getAddressOperands(N->Original)) {
      Source Input = getSource(Operand, Worklist);
      N->Inputs.push_back(Input);
      if (Input.Inner)
        Input.Inner->Users.push_back(N);
      addOrigin(*N, getOrigin(Input));
    }
  }
  return Root;
}

/// Gives \p Root, and each node behind it, a copy of the type \p Ty.
void AddressLifter::copyNodes(Node &Root, PointerType *Ty) {
  SmallVector<Node *, 8> Copied;
  auto CopyOnce = [&](Node *N) {
    if (!N || N->Copy)
      return;
    N->Copy = N->Original.clone();
    N->Copy->mutateType(Ty);
    N->Copy->insertInto(N->Original.getParent(), N->Original.getIterator());
    // A node of nulls fitted any space until now.
    addOrigin(*N, Ty->getAddressSpace());
    Copied.push_back(N);
  };
  CopyOnce(&Root);
  while (!Copied.empty()) {
    Node *N = Copied.pop_back_val();
    for (auto [Operand, Input] :
         zip_equal(getAddressOperands(*N->Copy), N->Inputs)) {
      CopyOnce(Input.Inner);
      Operand.set(getLiftedValue(Input, Ty));
    }
  }
}

bool AddressLifter::lift(Use &Address) {
  if (!isSpecialPointer(Address->getType()) || isNearSpecialLeaf(Address))
    return false;
  Source Root = discover(Address);
  Origin From = getOrigin(Root);
  if (From == NotLiftable)
    return false;
  auto *Ty = PointerType::get(
      Address->getContext(), From == OnlyNull ? DL.getAllocaAddrSpace() : From);
  if (Root.Inner)
    copyNodes(*Root.Inner, Ty);
  Address.set(getLiftedValue(Root, Ty));
  return true;
}

static bool liftAddresses(MemIntrinsic &Call, AddressLifter &Lifter) {
  bool Changed = Lifter.lift(Call.getRawDestUse());
  SmallVector<Type *, 3> Overloads = {Call.getRawDest()->getType()};
  if (auto *Transfer = dyn_cast<MemTransferInst>(&Call)) {
    Changed |= Lifter.lift(Transfer->getRawSourceUse());
    Overloads.push_back(Transfer->getRawSource()->getType());
  }
  Overloads.push_back(Call.getLength()->getType());
  if (Changed)
    Call.setCalledFunction(
        declareIntrinsic(*Call.getModule(), Call.getIntrinsicID(), Overloads));
  return Changed;
}

static bool liftAddresses(Instruction &I, AddressLifter &Lifter) {
  auto Lift = [&](unsigned Index) {
    return Lifter.lift(I.getOperandUse(Index));
  };
  switch (I.getOpcode()) {
  case Instruction::Load:
    return Lift(LoadInst::getPointerOperandIndex());
  case Instruction::Store:
    return Lift(StoreInst::getPointerOperandIndex());
  case Instruction::AtomicCmpXchg:
    return Lift(AtomicCmpXchgInst::getPointerOperandIndex());
  case Instruction::AtomicRMW:
    return Lift(AtomicRMWInst::getPointerOperandIndex());
  case Instruction::Call:
    return isa<MemSetInst, MemTransferInst>(I) &&
           liftAddresses(cast<MemIntrinsic>(I), Lifter);
  default:
    return false;
  }
}

PreservedAnalyses PropagateAddrspacesPass::run(Function &F,
                                               FunctionAnalysisManager &) {
  AddressLifter Lifter(F.getDataLayout());
  bool Changed = false;
  for (Instruction &I : instructions(F))
    Changed |= liftAddresses(I, Lifter);
  if (!Changed)
    return PreservedAnalyses::all();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}
