//===- Escape.cpp - What a function does with a new object ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The walk ends because a cast or GEP has one pointer operand, so that the
/// pointers derived from an allocation form a tree, even in unreachable code.
/// Only julia.gc_loaded has two, and calls are followed once.
///
//===----------------------------------------------------------------------===//

#include "Escape.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Annotations.h"

using namespace llvm;
using namespace llvm::julia;

#define DEBUG_TYPE "escape-analysis"

/// Offsets from here on count as unknown.
static constexpr uint64_t OffsetLimit = UINT32_MAX;

ObjectOffset julia::getOffsetAfter(const GetElementPtrInst &GEP,
                                   ObjectOffset Base, const DataLayout &DL) {
  APInt Step(DL.getIndexSizeInBits(GEP.getAddressSpace()), 0);
  if (!Base || !GEP.accumulateConstantOffset(DL, Step) ||
      !Step.isSignedIntN(33))
    return std::nullopt;
  int64_t Sum = *Base + Step.getSExtValue();
  if (Sum < 0 || static_cast<uint64_t>(Sum) >= OffsetLimit)
    return std::nullopt;
  return Sum;
}

Type *julia::getTypeAccessedThrough(const Use &U) {
  const User *I = U.getUser();
  unsigned OpNo = U.getOperandNo();
  if (isa<LoadInst>(I))
    return I->getType();
  if (const auto *Store = dyn_cast<StoreInst>(I))
    if (OpNo == StoreInst::getPointerOperandIndex())
      return Store->getValueOperand()->getType();
  if (const auto *CmpXchg = dyn_cast<AtomicCmpXchgInst>(I))
    if (OpNo == AtomicCmpXchgInst::getPointerOperandIndex())
      return CmpXchg->getNewValOperand()->getType();
  if (isa<AtomicRMWInst>(I) && OpNo == AtomicRMWInst::getPointerOperandIndex())
    return I->getType();
  return nullptr;
}

AllocFnKind julia::getAllocKind(const AllocInst &Alloc) {
  Attribute Kind = Alloc.getFnAttr(Attribute::AllocKind);
  return Kind.isValid() ? Kind.getAllocKind() : AllocFnKind::Unknown;
}

static Align getAccessAlign(const Instruction &I) {
  if (const auto *CmpXchg = dyn_cast<AtomicCmpXchgInst>(&I))
    return CmpXchg->getAlign();
  if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return RMW->getAlign();
  return isa<LoadInst>(I) ? cast<LoadInst>(I).getAlign()
                          : cast<StoreInst>(I).getAlign();
}

namespace {
class EscapeWalker {
public:
  EscapeWalker(EscapeInfo &Info, const Dialect &D, const Loop *Within)
      : Info(Info), D(D), DL(D.getModule().getDataLayout()), Within(Within) {}

  void walk(AllocInst &Alloc);

private:
  /// These return false if the object escapes.
  bool visit(Use &U, ObjectOffset Offset);
  bool visitCall(CallInst &Call, Use &U, ObjectOffset Offset);

  /// Returns false if \p U is not an argument that the dialect explains.
  bool visitJuliaCall(CallInst &Call, Use &U, ObjectOffset Offset);
  void visitIntrinsic(IntrinsicInst &Call, Use &U, ObjectOffset Offset);
  void visitAccess(Instruction &I, Type *Ty, ObjectOffset Offset);

  void follow(Instruction &Pointer, ObjectOffset Offset) {
    Stack.push_back({Pointer.uses(), Offset});
  }
  void recordCall(Instruction &Call, ObjectOffset Offset) {
    if (SeenCalls.insert(&Call).second)
      Info.Uses.push_back({&Call, Offset});
  }

  struct Frame {
    iterator_range<Value::use_iterator> Remaining;
    ObjectOffset Offset;
  };

  EscapeInfo &Info;
  const Dialect &D;
  const DataLayout &DL;
  const Loop *Within;
  SmallVector<Frame, 8> Stack;
  /// Only a call can use the object twice without an escape.
  SmallPtrSet<Instruction *, 8> SeenCalls;
};
} // namespace

void EscapeWalker::walk(AllocInst &Alloc) {
  follow(Alloc, 0);
  while (!Stack.empty()) {
    Frame &Top = Stack.back();
    if (Top.Remaining.empty()) {
      Stack.pop_back();
      continue;
    }
    Use &U = *Top.Remaining.begin();
    Top.Remaining = drop_begin(Top.Remaining);
    if (Within && !Within->contains(cast<Instruction>(U.getUser()))) {
      Info.UsedOutside = true;
      continue;
    }
    if (!visit(U, Top.Offset)) {
      Info.Escape = &U;
      return;
    }
  }
}

bool EscapeWalker::visit(Use &U, ObjectOffset Offset) {
  auto &I = *cast<Instruction>(U.getUser());
  if (auto *Call = dyn_cast<CallInst>(&I))
    return visitCall(*Call, U, Offset);

  if (Type *Ty = getTypeAccessedThrough(U))
    visitAccess(I, Ty, Offset);
  else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    follow(I, getOffsetAfter(*GEP, Offset, DL));
  else if (isa<AddrSpaceCastInst, BitCastInst>(I) &&
           I.getType()->isVectorTy() == U->getType()->isVectorTy())
    follow(I, Offset);
  else if (isa<ReturnInst>(I))
    Info.Returned = true;
  else
    return false;
  Info.Uses.push_back({&I, Offset});
  return true;
}

void EscapeWalker::visitAccess(Instruction &I, Type *Ty, ObjectOffset Offset) {
  bool Reads = !isa<StoreInst>(I);
  bool Writes = !isa<LoadInst>(I);
  bool HoldsRefs = containsTrackedPointer(Ty);
  Info.Read |= Reads;
  Info.Volatile |= I.isVolatile();
  Info.HasRefs |= HoldsRefs;
  Info.HasBits |= !isTrackedPointer(Ty);
  Info.LoadsRefs |= Reads && Writes;

  // A type without a fixed size or a zero value cannot be a field's.
  if (!Offset || Ty->isScalableTy() || Ty->isTargetExtTy() ||
      Ty->isX86_AMXTy()) {
    Info.Opaque = true;
    Info.StoresStrayRefs |= Writes && HoldsRefs;
    Info.HasStrayAggregate |= HoldsRefs && !isTrackedPointer(Ty);
    return;
  }
  uint64_t Size = DL.getTypeStoreSize(Ty).getFixedValue();
  Info.Opaque |= *Offset + Size >= OffsetLimit;
  Info.LoadsRefs |= Reads && HoldsRefs;
  Info.StoresRefs |= Writes && HoldsRefs;
  Info.Accesses.push_back(
      {&I, Ty, *Offset, Size, getAccessAlign(I), HoldsRefs});
}

bool EscapeWalker::visitCall(CallInst &Call, Use &U, ObjectOffset Offset) {
  if (Call.getIntrinsicID() != Intrinsic::not_intrinsic) {
    visitIntrinsic(cast<IntrinsicInst>(Call), U, Offset);
  } else if (!visitJuliaCall(Call, U, Offset)) {
    if (Call.isBundleOperand(&U) &&
        Call.getOperandBundleForOperand(U.getOperandNo()).getTagName() ==
            bundle::Roots)
      Info.Preserved = true;
    else if (isa<UnreachableInst>(Call.getParent()->getTerminator()))
      Info.UsedInError = true;
    else
      return false;
  }
  recordCall(Call, Offset);
  return true;
}

void EscapeWalker::visitIntrinsic(IntrinsicInst &Call, Use &U,
                                  ObjectOffset Offset) {
  bool IsArgument = Call.isArgOperand(&U);
  if (IsArgument && Call.isLifetimeStartOrEnd())
    return;
  if (!IsArgument || Call.getIntrinsicID() != Intrinsic::memset) {
    Info.AddressTaken = true;
    return;
  }
  auto &MemSet = cast<MemSetInst>(Call);
  auto *Length = dyn_cast<ConstantInt>(MemSet.getLength());
  Info.Volatile |= MemSet.isVolatile();
  Info.Opaque |= !Offset || !Length || !isa<ConstantInt>(MemSet.getValue()) ||
                 *Offset + Length->getLimitedValue(OffsetLimit) >= OffsetLimit;
}

bool EscapeWalker::visitJuliaCall(CallInst &Call, Use &U, ObjectOffset Offset) {
  if (!Call.isArgOperand(&U))
    return false;
  switch (classify(&Call, D)) {
  case IntrinsicKind::PreserveBegin:
    // Only variadic arguments can be dropped or change their type.
    if (Call.getFunctionType()->getNumParams() != 0)
      return false;
    Info.Preserved = true;
    if (!SeenCalls.contains(&Call)) {
      Info.Preserves.push_back(&Call);
      for (User *End : Call.users())
        recordCall(*cast<Instruction>(End), std::nullopt);
    }
    return true;
  case IntrinsicKind::PointerFromObjref:
    Info.AddressTaken = true;
    return true;
  case IntrinsicKind::GCLoaded:
    if (cast<GCLoadedInst>(Call).isData(U))
      Info.LoadedAsData = true;
    else
      Info.LoadedAsOwner = true;
    if (!SeenCalls.contains(&Call))
      follow(Call, Offset);
    return true;
  case IntrinsicKind::TypeOf:
    Info.TypeQueried = true;
    return true;
  case IntrinsicKind::WriteBarrier:
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
    return true;
  default:
    return false;
  }
}

EscapeInfo julia::analyzeEscapes(AllocInst &Alloc, const Dialect &D,
                                 const Loop *Within) {
  EscapeInfo Info;
  EscapeWalker(Info, D, Within).walk(Alloc);
  return Info;
}

bool ObjectField::isRef() const {
  return UniformType && isTrackedPointer(UniformType);
}

SmallVector<ObjectField, 4> EscapeInfo::computeFields() const {
  SmallVector<const ObjectAccess *, 8> Sorted(make_pointer_range(Accesses));
  // An empty access comes first, so that it joins no field that it only
  // touches.
  sort(Sorted, [](const ObjectAccess *A, const ObjectAccess *B) {
    return std::tuple(A->Offset, A->Size != 0, A) <
           std::tuple(B->Offset, B->Size != 0, B);
  });

  SmallVector<ObjectField, 4> Fields;
  for (const ObjectAccess *A : Sorted) {
    if (Fields.empty() ||
        A->Offset >= Fields.back().Offset + Fields.back().Size)
      Fields.push_back({A->Offset, A->Size, A->Ty});
    ObjectField &Field = Fields.back();
    if (A->Ty != Field.UniformType || A->Offset != Field.Offset)
      Field.UniformType = nullptr;
    Field.Size = std::max(Field.Size, A->Offset + A->Size - Field.Offset);
    Field.Read |= A->reads();
    Field.HoldsRefs |= A->HoldsRefs;
    Field.Accesses.push_back(A);
  }
  return Fields;
}

void EscapeInfo::explainEscape(OptimizationRemarkEmitter &ORE) const {
  if (!Escape || !ORE.allowExtraAnalysis(DEBUG_TYPE))
    return;
  const auto *I = cast<Instruction>(Escape->getUser());
  auto Emit = [&](StringRef Name, StringRef Reason, StringRef Key) {
    std::string Text;
    raw_string_ostream(Text) << *I;
    ORE.emit(OptimizationRemarkMissed(DEBUG_TYPE, Name, I)
             << Reason << ore::NV(Key, Text) << ")");
  };
  if (isa<CallInst>(I))
    Emit("UnknownCall", "Unknown call, marking escape (", "Call");
  else if (isa<StoreInst>(I))
    Emit("StoreObjAddr", "Object address is stored somewhere, marking escape (",
         "Store");
  else if (isa<AtomicCmpXchgInst, AtomicRMWInst>(I))
    Emit("StoreObjAddr",
         "Object address is cmpxchg/rmw-ed somewhere, marking escape (",
         "Store");
  else
    Emit("UnknownInst", "Unknown instruction, marking escape (", "Inst");
}

static bool isCompound(const ObjectAccess *A) {
  return A->Ty->isAggregateType() || A->Ty->isVectorTy();
}

void EscapeInfo::print(raw_ostream &OS, const AllocInst &Alloc) const {
  ModuleSlotTracker Slots(Alloc.getModule());
  auto PrintLine = [&](const Instruction *I) {
    I->print(OS, Slots);
    OS << '\n';
  };

  OS << "AllocUseInfo:\n"
     << "escaped: " << (Escape != nullptr) << '\n'
     << "addrescaped: " << AddressTaken << '\n'
     << "returned: " << Returned << '\n'
     << "haserror: " << UsedInError << '\n'
     << "hasload: " << Read << '\n'
     << "haspreserve: " << Preserved << '\n'
     << "hasunknownmem: " << Opaque << '\n'
     << "hastypeof: " << TypeQueried << '\n'
     << "refload: " << LoadsRefs << '\n'
     << "refstore: " << StoresRefs << '\n'
     << "allockind:";
  if (hasAllocKind(Alloc, AllocFnKind::Uninitialized))
    OS << " uninitialized";
  if (hasAllocKind(Alloc, AllocFnKind::Zeroed))
    OS << " zeroed";

  OS << "\nUses: " << Uses.size() << '\n';
  for (const ObjectUse &U : Uses)
    PrintLine(U.Inst);
  if (!Preserves.empty())
    OS << "Preserves: " << Preserves.size() << '\n';
  for (const CallInst *Begin : Preserves)
    PrintLine(Begin);

  SmallVector<ObjectField, 4> Fields = computeFields();
  OS << "MemOps: " << Fields.size() << '\n';
  for (const ObjectField &Field : Fields) {
    OS << "  offset: " << Field.Offset << '\n'
       << "  size: " << Field.Size << '\n'
       << "  hasobjref: " << Field.HoldsRefs << '\n'
       << "  hasload: " << Field.Read << '\n'
       << "  hasaggr: " << any_of(Field.Accesses, isCompound) << '\n'
       << "  accesses: " << Field.Accesses.size() << '\n';
    for (const ObjectAccess *A : Field.Accesses) {
      OS.indent(4);
      PrintLine(A->Inst);
      OS.indent(4) << (isCompound(A) ? "aggr" : "scalar") << '\n';
      OS.indent(4) << (A->HoldsRefs ? "objref" : "bits") << '\n';
      OS.indent(4) << A->Offset << '\n';
      OS.indent(4) << A->Size << '\n';
    }
  }
}
