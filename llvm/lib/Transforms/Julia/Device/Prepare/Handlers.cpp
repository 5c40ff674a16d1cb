//===- Handlers.cpp - try and catch as branches ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A throw under a handler of its own function becomes a branch. A function
/// that is called under a handler, and that may throw, gets a copy which notes
/// the exception in its caller's *record* and returns:
///
///   %r = call i64 @f(i64 %x)
///     ->  %r = call i64 @f.caught(ptr %record, i64 %x)
///         br (%record.thrown), label %catch, label %rest
///
/// The record also tells where the exception is from, so that a rethrow which
/// nothing catches can report it. Other code keeps its throws.
///
//===----------------------------------------------------------------------===//

#include "../Analysis/ExceptionNames.h"
#include "../Analysis/HandlerRegions.h"
#include "../Placeholders.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
enum RecordField : uint8_t { Thrown, Site, Object, FirstValue };

/// A throw that has become a branch.
struct ThrowSite {
  std::string Exception;
  std::string Format;
  size_t NumValues;
  DebugLoc Location;
};

class HandlerLowering {
public:
  HandlerLowering(DeviceModule &DM, ArrayRef<Function *> Functions);
  void run();

private:
  Value *getField(IRBuilderBase &B, unsigned Field) const {
    return B.CreateStructGEP(RecordType, Record, Field);
  }
  Function *getCatchableCopy(Function &F);
  BasicBlock *openHandler(ExceptEnterInst &Enter);
  void lowerThrow(ThrowInst &Throw, BasicBlock *To);
  void lowerCall(CallInst &Call, BasicBlock *To);
  void lowerRuntimeCalls(Function &F);
  void lower(Function &F, bool IsCopy);
  void reportRethrows(Function &F, ArrayRef<ThrowInst *> Rethrows);

  DeviceModule &DM;
  ArrayRef<Function *> Functions;
  SmallPtrSet<const Function *, 8> MayThrow;
  StructType *RecordType;
  MapVector<Function *, Function *> Copies;
  /// The first is number 1.
  std::vector<ThrowSite> Sites;
  /// That of the current function.
  Value *Record = nullptr;
};
} // namespace

HandlerLowering::HandlerLowering(DeviceModule &DM,
                                 ArrayRef<Function *> Functions)
    : DM(DM), Functions(Functions) {
  size_t NumValues = 0;
  SmallVector<const Function *> Worklist;
  for (CallInst *Call : getDirectCalls(DM.M.getFunction(ThrowInst::Name))) {
    NumValues =
        std::max(NumValues, cast<ThrowInst>(Call)->getText().Values.size());
    Worklist.push_back(Call->getFunction());
  }
  while (!Worklist.empty())
    if (const Function *F = Worklist.pop_back_val(); MayThrow.insert(F).second)
      for (const User *U : F->users())
        if (const auto *Call = dyn_cast<CallInst>(U))
          Worklist.push_back(Call->getFunction());

  IRBuilder<> B(DM.M.getContext());
  SmallVector<Type *> Fields = {B.getInt8Ty(), B.getInt32Ty(),
                                getTrackedPointerType(B.getContext())};
  Fields.append(NumValues, B.getInt64Ty());
  RecordType = StructType::get(B.getContext(), Fields);
}

Function *HandlerLowering::getCatchableCopy(Function &F) {
  Function *&Copy = Copies[&F];
  if (!Copy) {
    ValueToValueMapTy Map;
    Copy = CloneFunction(&F, Map);
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy = prependParameter(
        *Copy, DM.M.getDataLayout().getAllocaPtrType(F.getContext()), "record");
    allowEarlyReturn(*Copy);
  }
  return Copy;
}

/// Makes \p Enter go to its try block. Returns the start of its catch block.
BasicBlock *HandlerLowering::openHandler(ExceptEnterInst &Enter) {
  BasicBlock *BB = Enter.getParent();
  auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
  auto *Test = Branch && Branch->isConditional()
                   ? dyn_cast<ICmpInst>(Branch->getCondition())
                   : nullptr;
  const auto *Zero = Test ? dyn_cast<Constant>(Test->getOperand(1)) : nullptr;
  const Value *Jumped = Test ? Test->getOperand(0) : nullptr;
  if (const auto *Part = dyn_cast_if_present<ExtractValueInst>(Jumped))
    Jumped = Part->getAggregateOperand();
  if (Jumped != &Enter || !Test->isEquality() || !Zero || !Zero->isNullValue())
    return nullptr;

  bool CatchIsSecond = Test->isTrueWhenEqual();
  BasicBlock *Catch = Branch->getSuccessor(CatchIsSecond);
  IRBuilder<> B(
      BasicBlock::Create(BB->getContext(), "caught", BB->getParent()));
  B.CreateStore(B.getInt8(0), getField(B, Thrown));
  B.CreateBr(Catch);
  Catch->replacePhiUsesWith(BB, B.GetInsertBlock());
  ReplaceInstWithInst(Branch,
                      BranchInst::Create(Branch->getSuccessor(!CatchIsSecond)));

  // From Julia 1.12, the task is told of the handler's buffer.
  for (User *Part : to_vector(Enter.users()))
    for (User *U : to_vector(Part->users()))
      if (auto *Store = dyn_cast<StoreInst>(U))
        Store->eraseFromParent();
  Enter.replaceAllUsesWith(Constant::getNullValue(Enter.getType()));
  Enter.eraseFromParent();
  return B.GetInsertBlock();
}

void HandlerLowering::lowerThrow(ThrowInst &Throw, BasicBlock *To) {
  IRBuilder<> B(&Throw);
  if (Throw.getException() != ThrowInst::Again) {
    ExceptionText Text = Throw.getText();
    Sites.push_back({Throw.getException().str(), Text.Format,
                     Text.Values.size(), Throw.getDebugLoc()});
    B.CreateStore(B.getInt32(Sites.size()), getField(B, Site));
    for (auto [Index, V] : enumerate(Text.Values))
      B.CreateStore(V, getField(B, FirstValue + Index));
    if (Value *Exception = Throw.getObject())
      B.CreateStore(Exception, getField(B, Object));
  }
  BasicBlock *BB = Throw.getParent();
  changeToUnreachable(&Throw);
  ReplaceInstWithInst(BB->getTerminator(), BranchInst::Create(To));
}

void HandlerLowering::lowerCall(CallInst &Call, BasicBlock *To) {
  IRBuilder<> B(&Call);
  auto *Callee = const_cast<Function *>(getTargetFunction(Call));
  if (!Callee && Call.isIndirectCall())
    RefusalInst::create(B, "a call through a pointer, under a `try`",
                        "call the function by its name");
  if (!Callee || !MayThrow.contains(Callee))
    return;

  SmallVector<Value *> Args = {Record};
  AttributeList Attrs;
  if (auto *Generic = dyn_cast<GenericCallInst>(&Call)) {
    SmallVector<Value *> Boxed(Generic->getBoxedArguments());
    BasicBlock &Entry = Call.getFunction()->getEntryBlock();
    Type *Tracked = getTrackedPointerType(B.getContext());
    Value *Array = IRBuilder<>(&Entry, Entry.begin())
                       .CreateAlloca(ArrayType::get(Tracked, Boxed.size()));
    for (auto [Index, V] : enumerate(Boxed))
      B.CreateStore(V, B.CreateConstInBoundsGEP1_32(Tracked, Array, Index));
    Args.append({Generic->getFunctionObject(),
                 B.CreateAddrSpaceCast(Array, B.getPtrTy()),
                 B.getInt32(Boxed.size())});
    if (Value *Extra = Generic->getExtra())
      Args.push_back(Extra);
  } else {
    append_range(Args, Call.args());
    Attrs = prependParamAttrs(B.getContext(), Call.getAttributes(),
                              Call.arg_size());
  }
  if (Callee->isVarArg() || Callee->getReturnType() != Call.getType() ||
      !all_of_zip(drop_begin(Args), Callee->args(),
                  [](Value *Arg, Argument &Param) {
                    return Arg->getType() == Param.getType();
                  })) {
    RefusalInst::create(B, "a call that does not fit its callee, under a `try`",
                        "");
    return;
  }

  Function *Copy = getCatchableCopy(*Callee);
  CallInst *New = replaceCall(Call, Copy->getFunctionType(), Args, Attrs);
  New->setCalledFunction(Copy);
  New->setTailCallKind(CallInst::TCK_None);
  New->dropUBImplyingAttrsAndMetadata();
  allowEarlyReturn(*New);

  B.SetInsertPoint(New->getNextNode());
  Value *Failed =
      B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), getField(B, Thrown)));
  BasicBlock *BB = New->getParent();
  BasicBlock *Rest = BB->splitBasicBlock(B.GetInsertPoint());
  BB->getTerminator()->eraseFromParent();
  B.SetInsertPoint(BB);
  B.CreateCondBr(Failed, To, Rest,
                 MDBuilder(B.getContext()).createUnlikelyBranchWeights());
}

/// Julia keeps a stack of exceptions. Each handler saves the top of it here.
void HandlerLowering::lowerRuntimeCalls(Function &F) {
  DenseMap<Value *, Value *> Saved;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F)) {
    StringRef Name = getRuntimeCallee(I);
    if (Name == "excstack_state")
      Saved[&I] = IRBuilder<>(&I).CreateLoad(RecordType, Record);
    if (!Name.empty())
      Calls.push_back(cast<CallInst>(&I));

    // Only for the sake of the jump are these volatile.
    auto *Copy = dyn_cast<MemIntrinsic>(&I);
    const Value *Address = getLoadStorePointerOperand(&I);
    if (Copy)
      Copy->setVolatile(ConstantInt::getFalse(F.getContext()));
    else if (!Address || !isa<AllocaInst>(Address->stripInBoundsOffsets()))
      continue;
    else if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setVolatile(false);
    else
      cast<StoreInst>(I).setVolatile(false);
  }

  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    StringRef Name = getRuntimeCallee(*Call);
    Value *State =
        Call->arg_empty()
            ? nullptr
            : Saved.lookup(Call->getArgOperand(Call->arg_size() - 1));
    if (Name == "restore_excstack" && State)
      B.CreateStore(State, Record);
    else if (Name == "current_exception" && isTrackedPointer(Call->getType()))
      Call->replaceAllUsesWith(
          B.CreateLoad(Call->getType(), getField(B, Object)));
    else if (!Name.starts_with("pop_handler"))
      continue;
    if (Call->use_empty())
      Call->eraseFromParent();
  }
  for (auto [State, Load] : Saved)
    if (State->use_empty())
      cast<Instruction>(State)->eraseFromParent();
}

void HandlerLowering::lower(Function &F, bool IsCopy) {
  SmallVector<std::pair<CallInst *, ExceptEnterInst *>> Covered =
      findCallsUnderHandlers(F);
  SmallVector<CallInst *> Others;
  MapVector<ExceptEnterInst *, BasicBlock *> Catches;
  DenseSet<CallInst *> IsCovered;
  for (auto [Call, Handler] : Covered)
    IsCovered.insert(Call);
  for (Instruction &I : instructions(F))
    if (auto *Enter = dyn_cast<ExceptEnterInst>(&I))
      Catches[Enter] = nullptr;
    else if (auto *Call = dyn_cast<CallInst>(&I);
             Call && IsCopy && !IsCovered.contains(Call))
      Others.push_back(Call);
  for (auto &[Enter, Catch] : Catches)
    Catch = openHandler(*Enter);

  BasicBlock *Unwind = nullptr;
  if (IsCopy) {
    Unwind = BasicBlock::Create(F.getContext(), "unwind", &F);
    IRBuilder<> B(Unwind);
    B.CreateStore(B.getInt8(1), getField(B, Thrown));
    returnInstead(*B.CreateUnreachable());
  }
  auto Lower = [&](CallInst *Call, BasicBlock *To) {
    // A handler of an unknown form stays, and is refused.
    if (auto *Throw = dyn_cast<ThrowInst>(Call); Throw && To)
      lowerThrow(*Throw, To);
    else if (To)
      lowerCall(*Call, To);
  };
  // A throw deletes the rest of its block.
  for (auto [Call, Handler] : reverse(Covered))
    Lower(Call, Catches.lookup(Handler));
  for (CallInst *Call : reverse(Others))
    Lower(Call, Unwind);
  lowerRuntimeCalls(F);
}

/// Has \p Rethrows, which nothing catches, report what was first thrown.
void HandlerLowering::reportRethrows(Function &F,
                                     ArrayRef<ThrowInst *> Rethrows) {
  LLVMContext &Ctx = F.getContext();
  DebugLoc Location = Rethrows.front()->getDebugLoc();
  BasicBlock *Choice = BasicBlock::Create(Ctx, "rethrow", &F);
  IRBuilder<> B(BasicBlock::Create(Ctx, "", &F));
  B.SetCurrentDebugLocation(Location);
  ThrowInst::create(B, ThrowInst::Again);
  BasicBlock *Default = B.CreateUnreachable()->getParent();
  B.SetInsertPoint(Choice);
  SwitchInst *Switch =
      B.CreateSwitch(B.CreateLoad(B.getInt32Ty(), getField(B, Site)), Default);

  for (auto [Index, Origin] : enumerate(Sites)) {
    B.SetInsertPoint(BasicBlock::Create(Ctx, "", &F));
    Switch->addCase(B.getInt32(Index + 1), B.GetInsertBlock());
    DebugLoc Frames = Location;
    if (const DILocation *Own = Origin.Location; Own && Location) {
      DenseMap<const MDNode *, MDNode *> Cache;
      Frames = Own->getInlinedAtScope()->getSubprogram() == F.getSubprogram()
                   ? Own
                   : DILocation::get(
                         Ctx, Own->getLine(), Own->getColumn(), Own->getScope(),
                         DebugLoc::appendInlinedAt(Own, Location, Ctx, Cache));
    }
    B.SetCurrentDebugLocation(Frames);
    ExceptionText Text = {Origin.Format, {}};
    for (size_t I = 0; I != Origin.NumValues; ++I)
      Text.Values.push_back(
          B.CreateLoad(B.getInt64Ty(), getField(B, FirstValue + I)));
    ThrowInst::create(B, Origin.Exception, Text);
    B.CreateUnreachable();
  }
  for (ThrowInst *Throw : Rethrows)
    lowerThrow(*Throw, Choice);
}

void HandlerLowering::run() {
  auto HasHandler = [](Function *F) {
    return any_of(instructions(*F),
                  [](Instruction &I) { return isa<ExceptEnterInst>(I); });
  };
  // The copies must be of functions that are still as Julia wrote them.
  for (Function *F : Functions)
    if (HasHandler(F) && !F->use_empty())
      getCatchableCopy(*F);

  size_t NumLowered = 0;
  for (Function *F : make_filter_range(Functions, HasHandler)) {
    IRBuilder<> B(&F->getEntryBlock(), F->getEntryBlock().begin());
    Record = B.CreateAlloca(RecordType, nullptr, "record");
    B.SetInsertPointPastAllocas(F);
    B.CreateStore(Constant::getNullValue(RecordType), Record);
    Value *Own = Record;
    lower(*F, /*IsCopy=*/false);
    for (; NumLowered != Copies.size(); ++NumLowered) {
      Function *Copy = (Copies.begin() + NumLowered)->second;
      Record = Copy->getArg(0);
      lower(*Copy, /*IsCopy=*/true);
      removeUnreachableBlocks(*Copy);
    }

    Record = Own;
    SmallVector<ThrowInst *> Rethrows;
    for (Instruction &I : instructions(*F))
      if (auto *Throw = dyn_cast<ThrowInst>(&I);
          Throw && Throw->getException() == ThrowInst::Again)
        Rethrows.push_back(Throw);
    if (!Rethrows.empty())
      reportRethrows(*F, Rethrows);
    removeUnreachableBlocks(*F);
  }
}

void DeviceHandlersPass::lower(DeviceModule &DM) {
  SmallSetVector<Function *, 8> Functions = findFunctionsWithHandlers(DM);
  if (Functions.empty())
    return;
  HandlerLowering(DM, Functions.getArrayRef()).run();
  removeUnusedGlobals(DM.M);
  // The throws that are left need no objects.
  for (CallInst *Call : getDirectCalls(DM.M.getFunction(ThrowInst::Name))) {
    auto *Throw = cast<ThrowInst>(Call);
    if (Value *Object = Throw->getObject())
      Throw->setArgOperand(Throw->arg_size() - 1,
                           Constant::getNullValue(Object->getType()));
  }
}
