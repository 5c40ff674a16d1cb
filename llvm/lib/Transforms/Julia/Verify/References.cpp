//===- References.cpp - The objects behind pointers -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "References.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::julia::verify;

/// In a selector, for a value that is not a lane of a vector.
static constexpr unsigned NoLane = References::MaxPointers + 1;

unsigned References::count(Type *Ty) {
  if (auto *Vector = dyn_cast<VectorType>(Ty))
    return isSpecialPointer(Vector->getElementType())
               ? Vector->getElementCount().getKnownMinValue()
               : 0;
  if (!Ty->isAggregateType())
    return isSpecialPointer(Ty);
  if (auto Known = Counts.find(Ty); Known != Counts.end())
    return Known->second;
  uint64_t Sum = 0;
  for (Type *Element : Ty->subtypes())
    Sum += count(Element);
  if (Ty->isArrayTy())
    Sum = SaturatingMultiply(Sum, Ty->getArrayNumElements());
  return Counts[Ty] = std::min<uint64_t>(Sum, MaxPointers + 1);
}

/// The special pointers of \p Aggregate that precede the member at \p Path.
unsigned References::countBefore(Type *Aggregate, ArrayRef<unsigned> Path) {
  unsigned Sum = 0;
  for (unsigned Index : Path) {
    if (Aggregate->isArrayTy()) {
      Aggregate = Aggregate->getArrayElementType();
      Sum += Index * count(Aggregate);
      continue;
    }
    for (Type *Member : Aggregate->subtypes().take_front(Index))
      Sum += count(Member);
    Aggregate = Aggregate->getStructElementType(Index);
  }
  return Sum;
}

static bool isIntrinsic(const Instruction &I, Intrinsic::ID ID) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == ID;
}

/// Whether \p Ty has pointers to data that an object owns.
static bool hasDataPointer(Type *Ty) {
  SmallVector<Type *, 8> Worklist = {Ty};
  SmallPtrSet<Type *, 8> Seen;
  while (!Worklist.empty()) {
    Type *Next = Worklist.pop_back_val();
    if (isPointerIn(Next, AddrSpace::Loaded))
      return true;
    if (Seen.insert(Next).second)
      append_range(Worklist, Next->subtypes());
  }
  return false;
}

/// The Memory that \p Data points into, or null. The lowering of
/// julia.gc_loaded forgets it, but it shows if the pointer comes straight from
/// its header.
static const Value *findOwner(const Value &Data) {
  const auto *Load = dyn_cast<LoadInst>(getUnderlyingObject(&Data));
  auto IsDataField = [](StringRef Name) { return Name == "jtbaa_memoryptr"; };
  return Load && anyTBAAAncestor(Load->getMetadata(LLVMContext::MD_tbaa),
                                 IsDataField)
             ? Load->getPointerOperand()
             : nullptr;
}

std::optional<References::Pointer> References::getSource(const Instruction &I,
                                                         unsigned Index) {
  auto Operand = [&](unsigned Number, uint64_t Lane) {
    const Value *V = I.getOperand(Number);
    return Lane < count(V->getType()) ? Pointer(V, Lane) : Pointer();
  };
  // Operand 0, with operand 1 written over it from Start on.
  auto Inserted = [&](uint64_t Start) {
    return Index >= Start && Index - Start < count(I.getOperand(1)->getType())
               ? Operand(1, Index - Start)
               : Operand(0, Index);
  };
  auto Position = [&](unsigned Number) -> std::optional<uint64_t> {
    if (auto *C = dyn_cast<ConstantInt>(I.getOperand(Number)))
      return C->getLimitedValue(MaxPointers);
    return std::nullopt;
  };

  switch (I.getOpcode()) {
  case Instruction::AddrSpaceCast:
    if (!count(I.getOperand(0)->getType()) &&
        isTrackedPointer(I.getType()->getScalarType()))
      return std::nullopt;
    if (isPointerIn(I.getType(), AddrSpace::Loaded))
      return Pointer(findOwner(*I.getOperand(0)), 0);
    [[fallthrough]];
  case Instruction::BitCast:
  case Instruction::Freeze:
    return Operand(0, Index);
  case Instruction::GetElementPtr:
    return Operand(0, I.getOperand(0)->getType()->isVectorTy() ? Index : 0);
  case Instruction::Alloca:
    return Pointer();
  case Instruction::PHI:
    if (const Value *Only = cast<PHINode>(I).hasConstantValue())
      return Pointer(Only, Index);
    break;
  case Instruction::Load:
    if (hasDataPointer(I.getType()))
      return Operand(0, 0);
    break;
  case Instruction::ExtractValue:
    return Operand(0,
                   Index + countBefore(I.getOperand(0)->getType(),
                                       cast<ExtractValueInst>(I).getIndices()));
  case Instruction::InsertValue:
    return Inserted(
        countBefore(I.getType(), cast<InsertValueInst>(I).getIndices()));
  case Instruction::ExtractElement:
    if (std::optional<uint64_t> Lane = Position(1))
      return Operand(0, *Lane);
    break;
  case Instruction::InsertElement:
    if (std::optional<uint64_t> Lane = Position(2))
      return Inserted(*Lane);
    break;
  case Instruction::ShuffleVector: {
    int Lane = cast<ShuffleVectorInst>(I).getMaskValue(Index);
    int Width = cast<VectorType>(I.getOperand(0)->getType())
                    ->getElementCount()
                    .getKnownMinValue();
    return Lane < 0 ? Pointer() : Operand(Lane / Width, Lane % Width);
  }
  default:
    if (isIntrinsic(I, Intrinsic::vector_insert))
      return Inserted(*Position(2));
    if (isIntrinsic(I, Intrinsic::vector_extract))
      return Operand(0, *Position(1) + Index);
  }
  return std::nullopt;
}

Ref References::trace(const Value *V, unsigned Index) {
  // Only unreachable code, which is never traced, can lead in a circle.
  SmallVector<const Value *, 8> Passed;
  Ref Result = NoRef;
  while (const auto *I = dyn_cast_if_present<Instruction>(V)) {
    if (I->getType()->isPointerTy()) {
      if (!isSpecialPointer(I->getType()))
        break;
      if (auto Known = Scalars.find(I); Known != Scalars.end()) {
        Result = Known->second;
        break;
      }
      Passed.push_back(I);
    }
    std::optional<Pointer> Source = getSource(*I, Index);
    if (!Source) {
      Result = {I, Index};
      break;
    }
    std::tie(V, Index) = *Source;
  }
  for (const Value *Scalar : Passed)
    Scalars[Scalar] = Result;
  return Result;
}

Ref References::traceWhole(const Value *V) {
  if (isPointerIn(V->getType(), AddrSpace::CalleeRooted))
    if (const auto *Cast = dyn_cast<AddrSpaceCastInst>(V))
      V = Cast->getPointerOperand();
  if (!isTrackedPointer(V->getType()))
    return NoRef;
  const auto *Offset = dyn_cast<GetElementPtrInst>(V);
  return Offset && !Offset->hasAllZeroIndices() ? NoRef : trace(V);
}

/// Names lane \p Lane of \p Condition in one way, however it was extracted.
static std::pair<const Value *, unsigned> getSelector(const Value *Condition,
                                                      unsigned Lane) {
  if (const auto *Extract = dyn_cast<ExtractElementInst>(Condition))
    if (const auto *Index = dyn_cast<ConstantInt>(Extract->getIndexOperand())) {
      Condition = Extract->getVectorOperand();
      Lane = Index->getLimitedValue(References::MaxPointers);
    }
  if (!Condition->getType()->isVectorTy())
    return {Condition, NoLane};
  if (const auto *Vector = dyn_cast<Constant>(Condition))
    if (const Constant *Element = Vector->getAggregateElement(Lane))
      return {Element, NoLane};
  return {Condition, Lane};
}

std::optional<References::Merge> References::getMerge(Ref R) {
  auto [I, Index] = R;
  if (const auto *Select = dyn_cast<SelectInst>(I))
    return Merge{getSelector(Select->getCondition(), Index),
                 {trace(Select->getTrueValue(), Index),
                  trace(Select->getFalseValue(), Index)}};

  if (const auto *Phi = dyn_cast<PHINode>(I)) {
    // The phis of a block may list its predecessors in different orders.
    const auto &First = cast<PHINode>(Phi->getParent()->front());
    Merge Result = {{Phi->getParent(), NoLane}, {}};
    for (auto [Number, Pred] : enumerate(First.blocks())) {
      const Value *Input = Phi->getIncomingBlock(Number) == Pred
                               ? Phi->getIncomingValue(Number)
                               : Phi->getIncomingValueForBlock(Pred);
      Result.Inputs.push_back(
          DT.isReachableFromEntry(Pred) ? trace(Input, Index) : NoRef);
    }
    return Result;
  }

  if (const auto *Extract = dyn_cast<ExtractElementInst>(I)) {
    Merge Result = {{Extract->getIndexOperand(), NoLane + 1}, {}};
    for (unsigned Lane : seq(count(Extract->getVectorOperandType())))
      Result.Inputs.push_back(trace(Extract->getVectorOperand(), Lane));
    return Result;
  }

  if (isa<InsertElementInst>(I))
    return Merge{{I, Index},
                 {trace(I->getOperand(1)), trace(I->getOperand(0), Index)}};

  bool Gathers = isIntrinsic(*I, Intrinsic::masked_gather);
  if ((Gathers || isIntrinsic(*I, Intrinsic::masked_load)) &&
      hasDataPointer(I->getType())) {
    // The last two arguments are the mask and the pass-through value.
    const Use *End = cast<CallInst>(I)->arg_end();
    const Value *Address = I->getOperand(0);
    return Merge{getSelector(End[-2], Index),
                 {count(Address->getType())
                      ? trace(Address, Gathers ? Index : 0)
                      : NoRef,
                  trace(End[-1], Index)}};
  }
  return std::nullopt;
}

bool References::standsFor(Ref Whole, Ref R) {
  // Pairs that are met again hold by induction on the turns of their loop.
  SmallVector<std::pair<Ref, Ref>, 8> Worklist = {{Whole, R}};
  SmallDenseSet<std::pair<Ref, Ref>, 8> Seen;
  while (!Worklist.empty()) {
    auto [Left, Right] = Worklist.pop_back_val();
    if (Left == Right || Right == NoRef || !Seen.insert({Left, Right}).second)
      continue;
    std::optional<Merge> Parts = getMerge(Right);
    if (!Parts)
      return false;
    std::optional<Merge> Wholes = Left == NoRef ? std::nullopt : getMerge(Left);
    bool Parallel = Wholes && Wholes->Selector == Parts->Selector &&
                    Wholes->Inputs.size() == Parts->Inputs.size();
    // The input of a phi may be from an earlier turn than Left.
    if (!Parallel && Left != NoRef && isa<PHINode>(Right.first) &&
        !DT.properlyDominates(Left.first->getParent(),
                              Right.first->getParent()))
      return false;
    for (auto [Number, Part] : enumerate(Parts->Inputs))
      Worklist.push_back({Parallel ? Wholes->Inputs[Number] : Left, Part});
  }
  return true;
}

/// Whether the memory that \p Load reads stays as it is while its owner lives.
bool References::isImmutable(const Instruction &Load) const {
  if (Load.hasMetadata(LLVMContext::MD_invariant_load))
    return true;

  if (const MDNode *Scopes = Load.getMetadata(LLVMContext::MD_alias_scope)) {
    unsigned Julia = 0, Immutable = 0;
    for (const Metadata *Operand : Scopes->operands())
      if (const auto *Scope = dyn_cast_if_present<MDNode>(Operand)) {
        StringRef Name = getJuliaScopeName(*Scope);
        Julia += isJuliaScope(*Scope);
        Immutable +=
            Name == "jnoalias_immutdata" || Name == "jnoalias_mutconstdata";
      }
    if (Julia && Immutable == Julia && D.has(Feature::ImmutableScopes))
      return true;
  }

  return anyTBAAAncestor(
      Load.getMetadata(LLVMContext::MD_tbaa), [&](StringRef Name) {
        // This is all that the lowering leaves of an invariant load.
        if (Name == "jtbaa_const")
          return true;
        if (Name == "jtbaa_immut" || Name == "jtbaa_datatype")
          return !D.has(Feature::ImmutableScopes);
        return (Name == "jtbaa_memoryptr" || Name == "jtbaa_memorylen" ||
                Name == "jtbaa_memoryown") &&
               D.has(Feature::MemoryHeaderTBAA);
      });
}

/// Julia gives TBAA to every load of a field. LLVM may drop that and keep
/// !invariant.load, which the lowering then removes. This tells such a load by
/// what else Julia has left on it, or on the immutable value that it reads.
static bool mayHaveBeenInvariant(const LoadInst &Load) {
  const auto *Passed =
      dyn_cast<Argument>(Load.getPointerOperand()->stripInBoundsOffsets());
  return !Load.hasMetadata(LLVMContext::MD_tbaa) &&
         (Load.hasMetadata(LLVMContext::MD_dereferenceable) ||
          Load.hasMetadata(LLVMContext::MD_dereferenceable_or_null) ||
          (Passed && isPointerIn(Passed->getType(), AddrSpace::Derived) &&
           Passed->onlyReadsMemory()));
}

/// Whether \p V is the type in an object's header, as julia.typeof is lowered.
static bool isTypeTag(const Value *V) {
  const auto *Address = dyn_cast<IntToPtrInst>(V);
  const auto *Mask =
      Address ? dyn_cast<BinaryOperator>(Address->getOperand(0)) : nullptr;
  if (!Mask || Mask->getOpcode() != Instruction::And)
    return false;
  const auto *Header = dyn_cast<LoadInst>(Mask->getOperand(0));
  return Header && Header->getMetadata(LLVMContext::MD_tbaa) ==
                       getAccessTag(V->getContext(), AccessTag::Header);
}

/// Whether \p Start comes from a constant, a type or a constant global, or by
/// immutable loads from those, from an argument or from the task.
bool References::isRootedByRuntime(const Value &Start) const {
  SmallVector<const Value *, 8> Worklist = {&Start};
  SmallPtrSet<const Value *, 8> Seen;
  while (!Worklist.empty()) {
    const Value *V = Worklist.pop_back_val()->stripInBoundsOffsets();
    if (!Seen.insert(V).second || isa<Constant, Argument>(V) || isTypeTag(V))
      continue;
    if (const auto *Load = dyn_cast<LoadInst>(V)) {
      const Value *Address = Load->getPointerOperand()->stripInBoundsOffsets();
      const auto *Global = dyn_cast<GlobalVariable>(Address);
      if (Global &&
          (Global->isConstant() || Global->getMetadata(md::ConstantGlobal)))
        continue;
      if (!isImmutable(*Load))
        return false;
      if (!isa<GetPGCStackInst>(Address))
        Worklist.push_back(Address);
    } else if (const auto *Select = dyn_cast<SelectInst>(V)) {
      Worklist.append({Select->getTrueValue(), Select->getFalseValue()});
    } else if (const auto *Phi = dyn_cast<PHINode>(V)) {
      append_range(Worklist, Phi->incoming_values());
    } else {
      return false;
    }
  }
  return true;
}

std::optional<SmallVector<Ref, 2>> References::getKeepers(Ref R) {
  using Keepers = SmallVector<Ref, 2>;
  if (std::optional<Merge> Choice = getMerge(R))
    return std::move(Choice->Inputs);

  if (const auto *Load = dyn_cast<LoadInst>(R.first)) {
    const Value *Address = Load->getPointerOperand();
    if (isSpecialPointer(Address->getType()) &&
        (isImmutable(*Load) || mayHaveBeenInvariant(*Load)))
      return Keepers{trace(Address)};
    if (isRootedByRuntime(*Load))
      return Keepers();
    const auto *Base = dyn_cast<Argument>(Address->stripInBoundsOffsets());
    if (Base && Base->onlyReadsMemory() && !isSpecialPointer(Base->getType()) &&
        !isSpecialPointer(Address->getType()) &&
        Load->getType()->isPointerTy() &&
        D.has(Feature::ArgumentLoadsAreRooted))
      return Keepers();
  } else if (isa<AddrSpaceCastInst>(R.first)) {
    const Value *Source = R.first->stripPointerCasts();
    if ((isa<Constant, LoadInst>(Source) || isTypeTag(Source)) &&
        isRootedByRuntime(*Source))
      return Keepers();
  }
  return std::nullopt;
}
