//===- Builtins.cpp - Runtime functions on layouts ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia asks its runtime for a field that is chosen at run time, unless all
/// fields have one type. Where the module describes the layout, the call
/// becomes a switch, whose arms make the box that the runtime would. The
/// optimizers then join each arm with the test of its type.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/HandlerRegions.h"
#include "../Analysis/HostObjects.h"
#include "../Analysis/Mistakes.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/GuardedInstCombine.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace llvm::julia;

/// The name of the runtime's C function that \p Callee is the address of, or is
/// bound to lazily. Empty for any other.
static StringRef getNativeName(const Value &Callee,
                               const HostObjects &Objects) {
  if (const HostObject *Object = Objects.find(&Callee))
    return Object->Kind == HostObject::Native ? Object->Name : StringRef();
  const auto *Load = dyn_cast<LoadInst>(&Callee);
  const auto *Slot =
      Load ? dyn_cast<GlobalValue>(Load->getOperand(0)->stripPointerCasts())
           : nullptr;
  StringRef Name = Slot && getSymbolKind(*Slot) == SymbolKind::ForeignBinding
                       ? getSourceName(*Slot)
                       : "";
  return Name.starts_with("jl_") || Name.starts_with("ijl_") ? Name : "";
}

static void bindNativeCall(CallInst &Call, const HostObjects &Objects) {
  Value *Old = Call.getCalledOperand();
  StringRef Name = isa<Function>(Old) ? "" : getNativeName(*Old, Objects);
  if (Name.empty())
    return;
  Call.setCalledFunction(
      Call.getModule()->getOrInsertFunction(Name, Call.getFunctionType()));
  if (auto *Load = dyn_cast<LoadInst>(Old); Load && Load->use_empty())
    Load->eraseFromParent();
}

/// A type is never copied, but the references in it that are described are
/// constants like those in any other object.
static void foldLoadOfReference(LoadInst &Load, const HostObjects &Objects) {
  if (!Load.getType()->isPointerTy())
    return;
  int64_t Offset = 0;
  const Value *Base = GetPointerBaseWithConstantOffset(
      Load.getPointerOperand(), Offset, Load.getDataLayout());
  const HostObject *Object = Objects.find(Base);
  if (!Object)
    return;
  Offset += getLiteralAddress(Base).value_or(Object->Address) - Object->Address;
  if (!is_contained(Object->Offsets, uint64_t(Offset)))
    return;
  Load.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      makeLiteralAddress(Load.getContext(), Object->getAddressAt(Offset)),
      Load.getType()));
  Load.eraseFromParent();
}

static void expandFieldOffset(CallInst &Call, const HostObjects &Objects) {
  const HostObject *Type = Objects.find(Call.getArgOperand(0));
  SmallVector<HostField> Fields = Objects.getLayout(Type ? Type->Address : 0);
  if (Fields.empty() || !Call.getType()->isIntegerTy(64))
    return;
  IRBuilder<> B(&Call);
  Value *Index = B.CreateSExtOrTrunc(Call.getArgOperand(1), B.getInt64Ty());
  Value *Offset = B.getInt64(0);
  for (auto [Number, Field] : enumerate(Fields))
    Offset = B.CreateSelect(B.CreateICmpEQ(Index, B.getInt64(Number + 1)),
                            B.getInt64(Field.Offset), Offset);
  throwIf(B,
          B.CreateICmpUGE(B.CreateSub(Index, B.getInt64(1)),
                          B.getInt64(Fields.size())),
          "BoundsError");
  Call.replaceAllUsesWith(Offset);
  Call.eraseFromParent();
}

/// Emits the \p Field of \p Object as an object, and its type tag.
static std::pair<Value *, Value *> boxField(IRBuilderBase &B, Value *Object,
                                            const HostField &Field,
                                            const HostObjects &Objects) {
  Module &M = *B.GetInsertBlock()->getModule();
  PointerType *Tracked = getTrackedPointerType(B.getContext());
  auto Literal = [&](uint64_t Address) {
    return B.CreateAddrSpaceCast(makeLiteralAddress(B.getContext(), Address),
                                 Tracked);
  };
  auto WithTag = [&](Value *V) -> std::pair<Value *, Value *> {
    return {V, B.CreateCall(M.getOrInsertFunction(
                                getIntrinsicName(IntrinsicKind::TypeOf),
                                Tracked, Tracked),
                            V)};
  };
  if (Field.Size == 0) {
    const HostObject *Instance = Objects.find(Field.Tag);
    return {Literal(Field.Tag), Literal(Instance ? Instance->Tag : 0)};
  }
  Type *Derived = B.getPtrTy(AddrSpace::Derived);
  Value *Address = B.CreateInBoundsPtrAdd(
      B.CreateAddrSpaceCast(Object, Derived), B.getInt64(Field.Offset));
  if (!Field.Tag)
    return WithTag(B.CreateLoad(Tracked, Address));

  const HostObject *True = Objects.find(HostObject::Runtime, "true");
  const HostObject *False = Objects.find(HostObject::Runtime, "false");
  if (True && False && Field.Tag == True->Tag)
    return {B.CreateSelect(B.CreateIsNull(B.CreateLoad(B.getInt8Ty(), Address)),
                           Literal(False->Address), Literal(True->Address)),
            Literal(Field.Tag)};

  Value *Box = createAllocation(B, Field.Size, Literal(Field.Tag));
  Align Alignment = commonAlignment(Align(8), Field.Offset);
  B.CreateMemCpy(B.CreateAddrSpaceCast(Box, Derived), Align(8), Address,
                 Alignment, Field.Size);
  return {Box, Literal(Field.Tag)};
}

static void expandGetField(CallInst &Call, const HostObjects &Objects) {
  Value *Object = Call.getArgOperand(0);
  Value *Index = Call.getArgOperand(1);
  SmallVector<HostField> Fields = Objects.getLayout(Objects.findTag(Object));
  if (Fields.empty() || !isTrackedPointer(Call.getType()) ||
      !Index->getType()->isIntegerTy(64))
    return;

  IRBuilder<> B(&Call);
  Value *FromOne = B.CreateAdd(Index, B.getInt64(1));
  throwIf(B,
          B.CreateNot(B.CreateICmpULT(B.CreateSub(FromOne, B.getInt64(1)),
                                      B.getInt64(Fields.size()))),
          "BoundsError");
  BasicBlock *Head = Call.getParent();
  BasicBlock *Rest = Head->splitBasicBlock(&Call);
  B.SetInsertPoint(&Call);
  PHINode *Result = B.CreatePHI(Call.getType(), Fields.size());
  PHINode *Tag = B.CreatePHI(Call.getType(), Fields.size());
  Head->getTerminator()->eraseFromParent();

  SwitchInst *Switch = nullptr;
  for (auto [Number, Field] : enumerate(Fields)) {
    BasicBlock *Arm =
        BasicBlock::Create(B.getContext(), "", Head->getParent(), Rest);
    if (Switch)
      Switch->addCase(B.getInt64(Number), Arm);
    else
      Switch = SwitchInst::Create(Index, Arm, Fields.size(), Head);
    B.SetInsertPoint(Arm);
    auto [Box, BoxTag] = boxField(B, Object, Field, Objects);
    Result->addIncoming(Box, Arm);
    Tag->addIncoming(BoxTag, Arm);
    B.CreateBr(Rest);
  }
  for (User *U : to_vector(Call.users())) {
    if (auto *TypeOf = dyn_cast<TypeOfInst>(U)) {
      TypeOf->replaceAllUsesWith(Tag);
      TypeOf->eraseFromParent();
    }
  }
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

static void bindRuntimeVariables(Module &M, const HostObjects &Objects) {
  for (GlobalVariable &GV : M.globals()) {
    StringRef Name = GV.getName();
    const HostObject *Object =
        Name.consume_front("jl_") || Name == "small_typeof"
            ? Objects.find(HostObject::Runtime, Name)
            : nullptr;
    if (!Object)
      continue;
    auto GetAddress = [&](Type *Ty) {
      return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
          makeLiteralAddress(M.getContext(), Object->Address), Ty);
    };
    // There must be one `true`, although GPUCompiler.jl has made its own.
    if (Name == "small_typeof")
      GV.replaceAllUsesWith(GetAddress(GV.getType()));
    else if (GV.hasInitializer() && GV.getValueType()->isPointerTy())
      GV.setInitializer(GetAddress(GV.getValueType()));
  }
}

/// Julia 1.10 keeps references in allocas, even its parameters.
static void promoteReferences(Function &F) {
  SmallVector<AllocaInst *> Allocas;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Alloca = dyn_cast<AllocaInst>(&I);
        Alloca && isTrackedPointer(Alloca->getAllocatedType()) &&
        isAllocaPromotable(Alloca))
      Allocas.push_back(Alloca);
  if (Allocas.empty())
    return;
  DominatorTree DT(F);
  PromoteMemToReg(Allocas, DT);
}

void DeviceBuiltinsPass::lower(DeviceModule &DM) {
  for (Function &F : DM.M)
    guardAgainstInstCombine(F);
  HostObjects Objects(DM.M);
  Objects.detachFromVariables();
  bindRuntimeVariables(DM.M, Objects);
  for (Function &F : DM.M) {
    if (F.isDeclaration())
      continue;
    promoteReferences(F);
    SmallVector<CallInst *> Calls;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (auto *Load = dyn_cast<LoadInst>(&I)) {
        foldLoadOfReference(*Load, Objects);
      } else if (auto *Call = dyn_cast<CallInst>(&I)) {
        bindNativeCall(*Call, Objects);
        if (Call->arg_size() == 2 &&
            Call->getArgOperand(1)->getType()->isIntegerTy())
          Calls.push_back(Call);
      }
    }
    for (CallInst *Call : Calls) {
      StringRef Name = getRuntimeCallee(*Call);
      if (Name == "get_nth_field_checked")
        expandGetField(*Call, Objects);
      else if (Name == "get_field_offset")
        expandFieldOffset(*Call, Objects);
    }
    markBoxedVariables(F, Objects);
  }
}
