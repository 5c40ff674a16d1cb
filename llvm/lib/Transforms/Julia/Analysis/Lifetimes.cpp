//===- Lifetimes.cpp - Loads of long-lived objects ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lifetimes.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

void julia::propagateLifetimes(MutableArrayRef<Lifetime> Lifetimes,
                               MutableArrayRef<LifetimeBound> Bounds) {
  sort(Bounds,
       [](LifetimeBound A, LifetimeBound B) { return A.Support < B.Support; });
  // Each node changes at most twice.
  SmallVector<unsigned, 16> Changed;
  auto Apply = [&](LifetimeBound Bound) {
    if (Lifetimes[Bound.Dependent] >= Lifetimes[Bound.Support])
      return;
    Lifetimes[Bound.Dependent] = Lifetimes[Bound.Support];
    Changed.push_back(Bound.Dependent);
  };
  for_each(Bounds, Apply);
  while (!Changed.empty()) {
    unsigned Node = Changed.pop_back_val();
    for (auto *It = partition_point(
             Bounds, [&](LifetimeBound B) { return B.Support < Node; });
         It != Bounds.end() && It->Support == Node; ++It)
      Apply(*It);
  }
}

Value *OffsetStripper::strip(Value *V) {
  constexpr unsigned ShortChain = 8;
  auto IsStep = [&](Value *Step) {
    if (auto *GEP = dyn_cast<GetElementPtrInst>(Step))
      return Kind == AnyOffset || GEP->isInBounds();
    return isa<BitCastInst, AddrSpaceCastInst>(Step);
  };
  SmallVector<Value *, 0> Tail;
  for (unsigned Steps = 0; IsStep(V); ++Steps) {
    if (Steps >= ShortChain) {
      // The provisional entry ends a cycle in unreachable code.
      auto [It, IsNew] = LongChains.try_emplace(V, V);
      if (!IsNew) {
        V = It->second;
        break;
      }
      Tail.push_back(V);
    }
    V = cast<Instruction>(V)->getOperand(0);
  }
  if (isa<ConstantExpr, CallBase>(V))
    V = V->stripInBoundsOffsets();
  for (Value *Step : Tail)
    LongChains[Step] = V;
  return V;
}

bool LoadLifetimes::hasStableType(const LoadInst &Load) {
  const MDNode *Tag = Load.getMetadata(LLVMContext::MD_tbaa);
  auto [It, IsNew] = StableTags.try_emplace(Tag);
  if (IsNew)
    It->second = anyTBAAAncestor(Tag, [&](StringRef Name) {
      if (!Name.consume_front("jtbaa_"))
        return false;
      if (Name == "memoryptr" || Name == "memorylen" || Name == "memoryown")
        return D.mayHave(Feature::MemoryHeaderTBAA);
      return Name == "immut" || Name == "const" || Name == "datatype";
    });
  return It->second;
}

static bool hasStableScopes(const LoadInst &Load) {
  const MDNode *Scopes = Load.getMetadata(LLVMContext::MD_alias_scope);
  if (!Scopes)
    return false;
  bool HasStable = false;
  for (const MDOperand &Operand : Scopes->operands()) {
    const auto *Scope = dyn_cast_if_present<MDNode>(Operand.get());
    if (!Scope || !isJuliaScope(*Scope))
      continue;
    StringRef Name = getJuliaScopeName(*Scope);
    if (Name != "jnoalias_immutdata" && Name != "jnoalias_mutconstdata")
      return false;
    HasStable = true;
  }
  return HasStable;
}

bool LoadLifetimes::isStable(const LoadInst &Load) {
  if (Load.hasMetadata(LLVMContext::MD_invariant_load))
    return true;
  bool ByType = hasStableType(Load);
  if (!D.mayHave(Feature::ImmutableScopes))
    return ByType;
  bool ByScope = hasStableScopes(Load);
  return ByType == ByScope || D.has(Feature::ImmutableScopes) ? ByScope
                                                              : ByType;
}

bool LoadLifetimes::readsArgument(LoadInst &Load) {
  if (isSpecialPointer(Load.getPointerOperandType()))
    return false;
  Value *Address = Stripper.strip(Load.getPointerOperand());
  auto *Arg = dyn_cast<Argument>(Address);
  return Arg && Arg->onlyReadsMemory() && !isSpecialPointer(Arg->getType());
}

static bool isFixedGlobal(const Value *V) {
  const auto *Global = dyn_cast<GlobalVariable>(V);
  return Global &&
         (Global->isConstant() || Global->getMetadata(md::ConstantGlobal));
}

/// The lifetime of \p V, provided that all \p Supports live as long.
Lifetime LoadLifetimes::examine(Value *V, SmallVectorImpl<Value *> &Supports) {
  if (auto *Load = dyn_cast<LoadInst>(V)) {
    Value *Address = Stripper.strip(Load->getPointerOperand());
    if (isFixedGlobal(Address))
      return Lifetime::Permanent;
    if (!isStable(*Load))
      return Lifetime::Unknown;
    if (!isa<GlobalVariable>(Address))
      Supports.push_back(Address);
  } else if (auto *Select = dyn_cast<SelectInst>(V)) {
    Supports.append({Select->getTrueValue(), Select->getFalseValue()});
  } else if (auto *Phi = dyn_cast<PHINode>(V)) {
    append_range(Supports, Phi->incoming_values());
  } else if (auto *Loaded = match<GCLoadedInst>(V, D)) {
    Supports.append({Loaded->getOwner(), Loaded->getData()});
  } else if (isa<Argument>(V) || classify(V) == IntrinsicKind::GetPGCStack) {
    return Lifetime::External;
  } else if (auto *Expr = dyn_cast<ConstantExpr>(V)) {
    if (Expr->getOpcode() != Instruction::IntToPtr ||
        !isa<ConstantData>(Expr->getOperand(0)))
      return Lifetime::Unknown;
  } else if (!isa<ConstantData, TypeOfInst>(V) && !isFixedGlobal(V)) {
    return Lifetime::Unknown;
  }
  return Lifetime::Permanent;
}

Lifetime LoadLifetimes::getGlobalLifetime(LoadInst &Load) {
  SmallVector<Value *, 4> Supports;
  if (Lifetime Own = examine(&Load, Supports); Supports.empty())
    return Own;

  // Gather all that the load depends on and that has no answer yet.
  SmallVector<Value *, 8> Nodes = {&Load};
  SmallDenseMap<Value *, unsigned, 8> Numbers = {{&Load, 0}};
  SmallVector<Lifetime, 8> Lifetimes;
  SmallVector<LifetimeBound, 8> Bounds;
  for (unsigned Node = 0; Node != Nodes.size(); ++Node) {
    Supports.clear();
    auto Known = Anchors.find(Nodes[Node]);
    Lifetimes.push_back(Known != Anchors.end()
                            ? Known->second
                            : examine(Nodes[Node], Supports));
    for (Value *Support : Supports) {
      auto [It, IsNew] =
          Numbers.try_emplace(Stripper.strip(Support), Nodes.size());
      if (IsNew)
        Nodes.push_back(It->first);
      Bounds.push_back({It->second, Node});
    }
  }
  propagateLifetimes(Lifetimes, Bounds);
  for (auto [V, Result] : zip(Nodes, Lifetimes))
    Anchors[V] = Result;
  return Lifetimes.front();
}
