//===- AddressFlow.cpp - Follow addresses through a module ----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each new fact about a value is applied to all of its uses. A fact changes at
/// most once, when its offset becomes unknown, so loops that advance a pointer
/// settle. A memcpy counts as a value that is loaded and stored.
///
//===----------------------------------------------------------------------===//

#include "AddressFlow.h"
#include "../Hooks.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr int64_t WordSize = 8;

bool julia::isOffset(const Value *V, unsigned Depth) {
  switch (Operator::getOpcode(V)) {
  case Instruction::Mul:
  case Instruction::SExt:
  case Instruction::Shl:
  case Instruction::ZExt:
    return true;
  case Instruction::Add:
  case Instruction::Or:
  case Instruction::Sub:
    return Depth != 4 &&
           all_of(cast<User>(V)->operands(),
                  [&](const Value *Op) { return isOffset(Op, Depth + 1); });
  default:
    return isa<ConstantInt>(V);
  }
}

/// Like each of its operands, this is INT64_MIN if it is not known.
static int64_t sum(int64_t A, int64_t B) {
  int64_t Sum = 0;
  return A == INT64_MIN || B == INT64_MIN || AddOverflow(A, B, Sum) ? INT64_MIN
                                                                    : Sum;
}

static int64_t getNumber(const Value *V) {
  const auto *Number = dyn_cast<ConstantInt>(V);
  return Number ? Number->getValue().trySExtValue().value_or(INT64_MIN)
                : INT64_MIN;
}

static int64_t getSize(Type *Ty, const DataLayout &DL) {
  return Ty->isSized() ? DL.getTypeAllocSize(Ty).getKnownMinValue() : 0;
}

static int64_t getFieldOffset(Type *Ty, ArrayRef<unsigned> Indices,
                              const DataLayout &DL) {
  int64_t Offset = 0;
  for (unsigned Index : Indices) {
    auto *Struct = dyn_cast<StructType>(Ty);
    Ty = Ty->getContainedType(Struct ? Index : 0);
    Offset += Struct ? DL.getStructLayout(Struct)
                           ->getElementOffset(Index)
                           .getKnownMinValue()
                     : Index * getSize(Ty, DL);
  }
  return Offset;
}

static bool canHoldAddress(Type *Ty) {
  Ty = Ty->getScalarType();
  return Ty->isPointerTy() || Ty->isAggregateType() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() >= 8 * WordSize);
}

/// Whether the contents of \p Object come from the host or an unknown caller.
static bool isFilledOutside(const Value *Object) {
  return !Object || isa<Argument>(Object);
}

/// The function that \p Call runs, or the pointer to it.
static const Value *getTarget(const CallBase &Call) {
  const auto *Generic = dyn_cast<GenericCallInst>(&Call);
  return (Generic ? Generic->getTarget() : Call.getCalledOperand())
      ->stripPointerCastsAndAliases();
}

ArrayRef<AddressFlow::Fact> AddressFlow::get(Holder H) const {
  auto It = Facts.find(H);
  return It == Facts.end() ? ArrayRef<Fact>() : It->second;
}

ArrayRef<AddressFlow::Fact>
AddressFlow::getContents(const Fact &Pointer) const {
  return Pointer.IsFollowed ? ArrayRef<Fact>()
                            : get({Pointer.Object, Contents});
}

void AddressFlow::add(Holder H, Fact F) {
  if (F.IsFollowed || isOutside(F))
    F.Offset = Anywhere;
  SmallVector<Fact, 1> &Known = Facts[H];
  auto [It, IsNew] =
      Indices.try_emplace({H, F.Field == Anywhere ? -1 : F.Field, F.Object,
                           2 * F.IsFollowed + F.IsReference},
                          Known.size());
  if (IsNew) {
    Known.push_back(F);
  } else {
    int64_t &Offset = Known[It->second].Offset;
    if (Offset == F.Offset || Offset == Anywhere)
      return;
    Offset = F.Offset = Anywhere;
  }
  Worklist.emplace_back(H, F);
}

void AddressFlow::addOrigin(const Argument &Arg) {
  NeedsMemory = true;
  add({&Arg, Itself}, {0, &Arg, 0, /*IsFollowed=*/true, /*IsReference=*/true});
}

void AddressFlow::addOriginWithin(const Argument &Arg) {
  NeedsMemory = true;
  add({&Arg, Contents},
      {Anywhere, &Arg, 0, /*IsFollowed=*/true, /*IsReference=*/true});
}

/// Gives \p Reader what it gets of \p Content by reading at \p Offset.
void AddressFlow::read(const Instruction &Reader, int64_t Offset, Fact Content,
                       bool IsOutside) {
  const auto *Copy = dyn_cast<MemTransferInst>(&Reader);
  Type *Ty = Reader.getType();
  int64_t Size = Copy ? getNumber(Copy->getLength()) : getSize(Ty, DL);
  if (Size != Anywhere && Offset != Anywhere && Content.Field != Anywhere) {
    Content.Field = sum(Content.Field, -Offset);
    if (Content.Field < 0 || Content.Field >= Size)
      return;
  } else {
    // Only the type tells which of the fields this can be.
    bool IsGeneric = isPointerIn(Ty, AddrSpace::Generic);
    if (!Copy && !containsSpecialPointer(Ty) &&
        (Content.IsReference
             ? IsOutside || !IsGeneric
             : Content.IsFollowed && Ty->isPointerTy() && !IsGeneric))
      return;
    Content.Field = !Copy && Size == WordSize ? 0 : Anywhere;
  }
  add({&Reader, Itself}, Content);
}

void AddressFlow::write(const Fact &Pointer, Fact F) {
  if (Pointer.IsFollowed)
    return;
  F.Field = sum(F.Field, Pointer.Offset);
  if (F.Field >= 0 || F.Field == Anywhere)
    add({Pointer.Object, Contents}, F);
}

/// \p U is the address that \p I accesses, or a value that it stores.
void AddressFlow::visitAccess(const Instruction &I, const Use &U,
                              const Fact &F) {
  bool IsCopy = isa<MemTransferInst>(I);
  const Use &Address = I.getOperandUse(isa<StoreInst>(I));
  const Use &Operand =
      I.getOperandUse(isa<StoreInst>(I) ? 0 : I.getNumOperands() - 1);
  const Value *Stored = IsCopy ? &I : Operand.get();
  auto AsStored = [&](Fact Value) {
    Value.IsReference |= isSpecialPointer(Stored->getType());
    return Value;
  };

  // A copy reads through its second operand.
  if (&U == &I.getOperandUse(IsCopy) && !F.IsFollowed &&
      (IsCopy || canHoldAddress(I.getType()))) {
    Readers[F.Object].emplace_back(&I, F.Offset);
    for (const Fact &Content : to_vector<4>(getContents(F)))
      read(I, F.Offset, Content, isFilledOutside(F.Object));
  }
  if (&U == &Address && !isa<LoadInst>(I)) {
    for (const Fact &Value : to_vector<4>(getFacts(Stored)))
      if (IsCopy || !Value.IsFollowed || !isRuledOut(Operand, Value.Object))
        write(F, AsStored(Value));
  } else if (&U == &Operand && &U != &Address) {
    NeedsMemory = true;
    for (const Fact &Pointer : to_vector<4>(getFacts(Address)))
      write(Pointer, AsStored(F));
  }
}

void AddressFlow::visitArgument(const CallBase &Call, const Use &U, Fact F) {
  const auto *Generic = dyn_cast<GenericCallInst>(&Call);
  auto PassTo = [&](const Function &Callee) {
    if (!Generic) {
      if (U.getOperandNo() < Callee.arg_size())
        add({Callee.getArg(U.getOperandNo()), Itself}, F);
    } else if (Callee.arg_size() >= 2) {
      // The callee gets the function, and the others in an array.
      const Use *First = Generic->getBoxedArguments().begin();
      if (&U < First)
        return add({Callee.getArg(0), Itself}, F);
      const Value *Array = Callee.getArg(1);
      add({Array, Itself}, {0, Array, 0, false, false});
      add({Array, Contents}, {WordSize * (&U - First), F.Object, F.Offset,
                              F.IsFollowed, /*IsReference=*/true});
    }
  };
  const Value *Target = getTarget(Call);
  if (const auto *Callee = dyn_cast<Function>(Target)) {
    if (!Callee->isDeclaration())
      PassTo(*Callee);
  } else if (!Call.isInlineAsm()) {
    for (const Function *Candidate : IndirectCallees)
      PassTo(*Candidate);
  }
}

void AddressFlow::visitResult(const Function &Callee, Fact F) {
  for (const User *U : Callee.users())
    if (const auto *Call = dyn_cast<CallBase>(U);
        Call && getTarget(*Call) == &Callee)
      add({Call, Itself}, F);
  if (is_contained(IndirectCallees, &Callee))
    for (const CallBase *Call : IndirectCalls)
      add({Call, Itself}, F);
}

/// \p U is of a constant or an instruction that joins or splits values.
void AddressFlow::visitAggregate(const Use &U, Fact F) {
  const User *V = U.getUser();
  Type *Whole = V->getType();
  Type *Part = U->getType();
  bool Splits = isa<ExtractValueInst, ExtractElementInst>(V);
  if (Splits)
    std::swap(Whole, Part);
  else if (isa<InsertValueInst, InsertElementInst>(V))
    Part = V->getOperand(1)->getType();

  int64_t Start = Anywhere;
  if (const auto *Insert = dyn_cast<InsertValueInst>(V))
    Start = getFieldOffset(Whole, Insert->getIndices(), DL);
  else if (const auto *Extract = dyn_cast<ExtractValueInst>(V))
    Start = getFieldOffset(Whole, Extract->getIndices(), DL);
  else if (isa<ConstantAggregate>(V))
    Start = getFieldOffset(Whole, U.getOperandNo(), DL);
  else if (int64_t Lane = getNumber(V->getOperand(V->getNumOperands() - 1));
           isUInt<32>(Lane))
    Start = Lane * getSize(Part, DL);

  if (Splits)
    return U.getOperandNo() == 0 && canHoldAddress(Part)
               ? read(*cast<Instruction>(V), Start, F)
               : void();
  if (isa<Constant>(V) || U.getOperandNo() == 1) {
    F.Field = sum(F.Field, Start);
    F.IsReference |= isSpecialPointer(Part);
  } else if (U.getOperandNo() != 0 || (Start != Anywhere && F.Field >= Start &&
                                       F.Field - Start < getSize(Part, DL))) {
    return;
  }
  add({V, Itself}, F);
}

void AddressFlow::visitUse(const Use &U, Fact F) {
  const User *V = U.getUser();
  const auto *I = dyn_cast<Instruction>(V);
  // Other modules may share a constant.
  if (I && (!I->getParent() || I->getModule() != &M ||
            (F.IsFollowed && isRuledOut(U, F.Object))))
    return;
  if (isa<GlobalVariable>(V)) {
    NeedsMemory = true;
    return add({V, Contents}, F);
  }
  if (isa<ConstantAggregate, InsertValueInst, ExtractValueInst,
          InsertElementInst, ExtractElementInst>(V))
    return visitAggregate(U, F);
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst,
          MemTransferInst>(V))
    return visitAccess(*I, U, F);
  if (isa<ReturnInst>(V))
    return add({I->getFunction(), Result}, F);

  switch (Operator::getOpcode(V)) {
  case Instruction::GetElementPtr: {
    if (U.getOperandNo() != 0)
      return;
    APInt Distance(DL.getIndexTypeSizeInBits(V->getType()), 0);
    bool IsKnown = cast<GEPOperator>(V)->accumulateConstantOffset(DL, Distance);
    F.Offset =
        sum(F.Offset,
            IsKnown ? Distance.trySExtValue().value_or(Anywhere) : Anywhere);
    if (V->getType()->isVectorTy())
      F.Field = Anywhere;
    break;
  }
  case Instruction::Add:
    F.Offset = sum(F.Offset, getNumber(V->getOperand(1 - U.getOperandNo())));
    break;
  case Instruction::And:
    // Only a mask that aligns leaves an address.
    if (int64_t Mask = getNumber(V->getOperand(1));
        Mask >= 0 || Mask == Anywhere)
      return;
    F.Offset = Anywhere;
    break;
  case Instruction::Or:
  case Instruction::Sub:
    if (U.getOperandNo() != 0 || !isOffset(V->getOperand(1)))
      return;
    F.Offset = Anywhere;
    break;
  case Instruction::ShuffleVector:
    F.Field = Anywhere;
    break;
  case Instruction::AddrSpaceCast:
  case Instruction::PtrToInt:
    F.IsReference &= isSpecialPointer(V->getType());
    break;
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::IntToPtr:
  case Instruction::PHI:
  case Instruction::Select:
    break;
  case Instruction::Call:
  case Instruction::Invoke:
    if (const auto *Loaded = dyn_cast<GCLoadedInst>(V)) {
      if (!Loaded->isData(U))
        return;
    } else if (isa<PointerFromObjrefInst>(V)) {
      F.IsReference = false;
    } else if (const auto *Call = cast<CallBase>(V);
               !isa<BlackboxInst>(V) &&
               Call->getIntrinsicID() != Intrinsic::ptrmask) {
      return Call->isArgOperand(&U) ? visitArgument(*Call, U, F) : void();
    }
    break;
  default:
    if (!isa<GlobalAlias>(V))
      return;
  }
  add({V, Itself}, F);
}

void AddressFlow::propagate() {
  while (!Worklist.empty()) {
    auto [H, F] = Worklist.pop_back_val();
    auto [V, Which] = H;
    if (Which == Contents) {
      for (auto [Reader, Offset] : Readers.lookup(V))
        read(*Reader, Offset, F, isFilledOutside(V));
    } else if (Which == Result) {
      visitResult(*cast<Function>(V), F);
    } else if (const auto *Copy = dyn_cast<MemTransferInst>(V)) {
      for (const Fact &Pointer : to_vector<4>(getFacts(Copy->getRawDest())))
        write(Pointer, F);
    } else {
      for (const Use &U : V->uses())
        visitUse(U, F);
    }
  }
}

/// Makes each instruction and constant that \p IsWanted names point to itself.
void AddressFlow::addAll(function_ref<bool(const Value *)> IsWanted,
                         bool AreFollowed) {
  SmallVector<const User *> Pending;
  DenseSet<const Constant *> Seen;
  auto Visit = [&](const User *Root) {
    for (Pending.push_back(Root); !Pending.empty();) {
      const User *V = Pending.pop_back_val();
      if (IsWanted(V))
        add({V, Itself}, {0, V, 0, AreFollowed, /*IsReference=*/false});
      for (const Value *Operand : V->operands())
        if (isa_and_present<ConstantExpr, ConstantAggregate, GlobalAlias>(
                Operand) &&
            Seen.insert(cast<Constant>(Operand)).second)
          Pending.push_back(cast<User>(Operand));
    }
  };
  for (const GlobalVariable &GV : M.globals())
    Visit(&GV);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      Visit(&I);
}

void AddressFlow::addOtherPointers() {
  addAll(IsaPred<AllocaInst, AllocInst, GlobalVariable>, /*AreFollowed=*/false);

  const Fact Outside = {Anywhere, nullptr, 0, false, false};
  auto AddOutside = [&](const Value &V) {
    if (canHoldAddress(V.getType()))
      add({&V, Itself}, {V.getType()->isIntOrPtrTy() ? 0 : Anywhere, nullptr, 0,
                         false, false});
  };
  add({nullptr, Contents}, Outside);
  for (const GlobalVariable &GV : M.globals())
    if (!GV.hasDefinitiveInitializer())
      add({&GV, Contents}, Outside);
  for (const Function &F : M) {
    // What the kernel state points to is for the hooks alone.
    if (F.getName() == StateGetterName)
      continue;
    if (F.isDeclaration()) {
      for (const User *U : F.users()) {
        // A Memory has the address of its own data.
        if (isa<AllocMemoryInst>(U))
          add({U, Contents}, {WordSize, U, 2 * WordSize, false, false});
        else if (isa<CallBase>(U) && !F.isIntrinsic() &&
                 classify(U) == IntrinsicKind::None)
          AddOutside(*U);
      }
    } else if (!F.hasLocalLinkage()) {
      for (const Argument &Arg : F.args()) {
        if (!Arg.getPointeeInMemoryValueType()) {
          AddOutside(Arg);
          continue;
        }
        add({&Arg, Itself}, {0, &Arg, 0, false, false});
        add({&Arg, Contents}, Outside);
      }
    }
  }
}

void AddressFlow::solve(function_ref<bool(const Value *)> IsOrigin) {
  for (const Function &F : M) {
    if (!F.isDeclaration() && any_of(F.users(), [&](const User *U) {
          return !isa<CallBase>(U) || getTarget(*cast<CallBase>(U)) != &F;
        }))
      IndirectCallees.push_back(&F);
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && !isa<Function, InlineAsm>(getTarget(*Call)))
        IndirectCalls.push_back(Call);
  }
  addAll(IsOrigin, /*AreFollowed=*/true);
  propagate();
  if (!NeedsMemory)
    return;
  addOtherPointers();
  propagate();
}

void AddressFlow::solveForAll() {
  NeedsMemory = true;
  solve([](const Value *) { return false; });
}
