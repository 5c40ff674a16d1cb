//===- ThreadAdoption.cpp - Entry points that C calls ---------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThreadAdoption.h"
#include "LoweringUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Declarations.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/RuntimeIR.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::julia;

MDNode *julia::getFastPathWeights(LLVMContext &Ctx) {
  return MDBuilder(Ctx).createBranchWeights(9, 1);
}

/// Whether \p F restores the GC state. It cannot if it returns a reference,
/// which a collection might free before the caller has rooted it.
static bool restoresState(const Function &F) {
  SmallVector<Type *, 8> Worklist = {F.getReturnType()};
  SmallPtrSet<Type *, 8> Seen;
  while (!Worklist.empty()) {
    Type *Ty = Worklist.pop_back_val();
    if (isSpecialPointer(Ty->getScalarType()))
      return false;
    if (Ty->isAggregateType() && !Ty->isEmptyTy() && Seen.insert(Ty).second)
      append_range(Worklist, Ty->subtypes());
  }
  return true;
}

static bool refuse(const CallInst &Call, const Twine &Why) {
  reportError(Call, ErrorKind::Lowering, Why);
  return false;
}

static bool checkAdoptFunction(const CallInst &Call, const Dialect &D) {
  const auto &Getter = *cast<Function>(Call.getCalledOperand());
  StringRef Name = getRuntimeFunctionName(RuntimeFunction::AdoptThread, D);
  const GlobalValue *Existing = D.getModule().getNamedValue(Name);
  if (!Existing)
    return Call.getFunctionType() == Getter.getFunctionType() ||
           refuse(Call, "cannot declare " + Name + ", because a call of " +
                            Getter.getName() +
                            " has another type than its declaration");
  return (isa<Function>(Existing) &&
          Existing->getValueType() == Call.getFunctionType() &&
          Existing->getAddressSpace() == Getter.getAddressSpace()) ||
         refuse(Call, Name +
                          " must be a function with the type and the address "
                          "space of the call of " +
                          Getter.getName());
}

bool julia::checkAdoption(CallInst &Getter, const Dialect &D,
                          const RuntimeFacts &Facts,
                          function_ref<const DominatorTree &()> GetDomTree) {
  if (!checkAdoptFunction(Getter, D))
    return false;
  Function &F = *Getter.getFunction();
  StringRef Name = Getter.getCalledOperand()->getName();
  if (restoresState(F)) {
    for (BasicBlock &BB : F) {
      if (!isa<ReturnInst>(BB.getTerminator()))
        continue;
      if (CallInst *Last = getCallTiedToReturn(BB))
        return refuse(*Last, "cannot restore the GC state that " + Name +
                                 " changed after a call that must come last");
      if (!Getter.getParent()->isEntryBlock() &&
          !GetDomTree().dominates(Getter.getParent(), &BB))
        return refuse(Getter,
                      "cannot restore the GC state, because a call of " + Name +
                          " does not dominate every return");
    }
  }
  return RuntimeEmitter(F, D, Facts)
      .require({Fact::TaskGCStack, Fact::TaskPTLS, Fact::TLSSafepoint,
                Fact::TLSGCState});
}

static Function *declareAdoptFunction(Function &Getter, const Dialect &D) {
  Module &M = *Getter.getParent();
  StringRef Name = getRuntimeFunctionName(RuntimeFunction::AdoptThread, D);
  if (Function *Existing = M.getFunction(Name))
    return Existing;
  Function *Adopt =
      Function::Create(Getter.getFunctionType(), Getter.getLinkage(),
                       Getter.getAddressSpace(), Name, &M);
  Adopt->copyAttributesFrom(&Getter);
  Adopt->copyMetadata(&Getter, 0);
  return Adopt;
}

/// Whether a thread that was in \p OldState must poll as it becomes unsafe: a
/// collection may be under way if it was safe.
static Value *emitMustPoll(IRBuilderBase &B, Value *OldState,
                           const Dialect &D) {
  Value *Unsafe = B.getInt8(to_underlying(GCState::Unsafe));
  if (D.has(Feature::AdoptionPollsOnLeave))
    return B.CreateICmpNE(OldState, Unsafe, "is_new_state");
  // Left unfolded, so that the output can be compared with these Julias' own.
  if (D.has(Feature::AdoptionAlwaysPolls))
    return B.CreateOr(B.CreateICmpEQ(OldState, Unsafe), B.getTrue());
  return B.CreateAnd(B.CreateICmpNE(OldState, Unsafe), B.getTrue());
}

void julia::emitAdoption(CallInst &Getter, const Dialect &D,
                         const RuntimeFacts &Facts) {
  Function &F = *Getter.getFunction();
  LLVMContext &Ctx = F.getContext();
  RuntimeEmitter Runtime(F, D, Facts);
  bool PollsOnLeave = D.has(Feature::AdoptionPollsOnLeave);
  // Something must be able to follow the call.
  if (Getter.isMustTailCall())
    Getter.setTailCall();

  // Debug records after the call go to the join, since they may refer to it.
  BasicBlock::iterator Next = getPointRightAfter(Getter);
  DebugLoc Loc = Next->getDebugLoc();
  IRBuilder<> B(Getter.getParent(), Next);
  auto MoveTo = [&](BasicBlock *BB, BasicBlock::iterator Point) {
    B.SetInsertPoint(BB, Point);
    B.SetCurrentDebugLocation(Loc);
  };
  auto *HasTask = cast<Instruction>(B.CreateIsNotNull(&Getter));
  BasicBlock *Known = nullptr;
  BasicBlock *Foreign = nullptr;
  SplitBlockAndInsertIfThenElse(HasTask, Next, &Known, &Foreign,
                                /*UnreachableThen=*/false,
                                /*UnreachableElse=*/false,
                                getFastPathWeights(Ctx));
  BasicBlock *Join = Next->getParent();
  MoveTo(Join, Join->begin());
  PHINode *GCStack = B.CreatePHI(Getter.getType(), 2, "pgcstack");
  Getter.replaceAllUsesWith(GCStack);
  HasTask->setOperand(0, &Getter);

  auto *Adopt = cast<CallInst>(Getter.clone());
  Adopt->setCalledOperand(
      declareAdoptFunction(*cast<Function>(Getter.getCalledOperand()), D));
  Adopt->insertInto(Foreign, Foreign->begin());

  Known->getTerminator()->eraseFromParent();
  MoveTo(Known, Known->end());
  Value *Thread = Runtime.emitThreadState(B, Runtime.emitTask(B, &Getter));
  Value *State = Runtime.emitGCStateAddress(B, Thread);
  Value *OldState = RuntimeEmitter::emitGCStateLoad(
      B, State, Align(1), PollsOnLeave ? "old_state" : "");
  RuntimeEmitter::emitGCStateStore(B, State, Align(1), GCState::Unsafe);
  Value *MustPoll = emitMustPoll(B, OldState, D);
  auto *Poll = BasicBlock::Create(Ctx, "safepoint", &F);
  auto *Polled = BasicBlock::Create(Ctx, "after_safepoint", &F);
  B.CreateCondBr(MustPoll, Poll, Polled);
  B.SetInsertPoint(Poll);
  Runtime.emitPoll(B, Thread, RuntimeEmitter::PollForm::Lowered,
                   AccessTag::Constant);
  B.CreateBr(Polled);
  B.SetInsertPoint(Polled);
  B.CreateBr(Join);
  GCStack->addIncoming(Adopt, Foreign);
  GCStack->addIncoming(&Getter, Polled);
  if (!restoresState(F))
    return;

  // An adopted thread goes back to C as a safe one.
  PHINode *Restored = PHINode::Create(B.getInt8Ty(), 2, "", Join->begin());
  Restored->addIncoming(B.getInt8(to_underlying(GCState::Safe)), Foreign);
  Restored->addIncoming(OldState, Polled);
  for (BasicBlock &BB : F) {
    if (!isa<ReturnInst>(BB.getTerminator()))
      continue;
    B.SetInsertPoint(BB.getTerminator());
    Thread = Runtime.emitThreadState(B, Runtime.emitTask(B, GCStack));
    RuntimeEmitter::emitGCStateStore(B, Runtime.emitGCStateAddress(B, Thread),
                                     Align(1), Restored);
    if (PollsOnLeave)
      Runtime.emitPoll(B, Thread, RuntimeEmitter::PollForm::Lowered,
                       AccessTag::Frame);
  }
}
