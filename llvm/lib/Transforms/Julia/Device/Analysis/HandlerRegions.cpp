//===- HandlerRegions.cpp - The code under a try --------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HandlerRegions.h"
#include "../Placeholders.h"
#include "../Symbols.h"
#include "ExceptionNames.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::julia;

StringRef julia::getRuntimeCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? getRuntimeName(*Callee) : "";
}

static uint64_t getPoppedHandlers(const CallInst &Call) {
  if (!getRuntimeCallee(Call).starts_with("pop_handler") || Call.arg_empty())
    return 0;
  const auto *Count =
      dyn_cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 1));
  return Count ? Count->getLimitedValue() : 0;
}

SmallVector<std::pair<CallInst *, ExceptEnterInst *>>
julia::findCallsUnderHandlers(Function &F) {
  SmallVector<std::pair<CallInst *, ExceptEnterInst *>> Calls;
  DenseMap<ExceptEnterInst *, ExceptEnterInst *> Enclosing;
  SmallPtrSet<BasicBlock *, 16> Seen;
  SmallVector<std::pair<BasicBlock *, ExceptEnterInst *>> Worklist = {
      {&F.getEntryBlock(), nullptr}};
  while (!Worklist.empty()) {
    auto [BB, Innermost] = Worklist.pop_back_val();
    for (Instruction &I : *BB) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call)
        continue;
      if (auto *Enter = dyn_cast<ExceptEnterInst>(Call))
        Enclosing[Enter] = std::exchange(Innermost, Enter);
      else if (uint64_t Count = getPoppedHandlers(*Call))
        while (Count-- && Innermost)
          Innermost = Enclosing.lookup(Innermost);
      else if (Innermost)
        Calls.emplace_back(Call, Innermost);
    }
    for (BasicBlock *Next : successors(BB))
      if (Seen.insert(Next).second)
        Worklist.emplace_back(Next, Innermost);
  }
  return Calls;
}

SmallSetVector<Function *, 8>
julia::findFunctionsWithHandlers(const DeviceModule &DM) {
  SmallSetVector<Function *, 8> Owners;
  for (ExceptEnterInst *Enter : DM.getCalls<ExceptEnterInst>())
    Owners.insert(Enter->getFunction());

  SmallSetVector<Function *, 8> Found;
  auto AddCallee = [&](const CallInst &Call) {
    if (const Function *Callee = getTargetFunction(Call);
        Callee && !Callee->isDeclaration())
      Found.insert(const_cast<Function *>(Callee));
  };
  for (Function *F : Owners)
    for (auto [Call, Handler] : findCallsUnderHandlers(*F))
      AddCallee(*Call);
  for (size_t Next = 0; Next != Found.size(); ++Next)
    for (Instruction &I : instructions(*Found[Next]))
      if (auto *Call = dyn_cast<CallInst>(&I))
        AddCallee(*Call);
  Found.insert(Owners.begin(), Owners.end());
  return Found;
}

Curiosity julia::findCuriosity(const Module &M) {
  SmallSetVector<const Value *, 8> Caught;
  for (const Function &F : M)
    if (getRuntimeName(F) == "current_exception")
      Caught.insert(F.user_begin(), F.user_end());

  Curiosity Most = Curiosity::None;
  for (size_t Next = 0; Next != Caught.size(); ++Next) {
    for (const Use &U : Caught[Next]->uses()) {
      const User *V = U.getUser();
      const auto *Store = dyn_cast<StoreInst>(V);
      const auto *Call = dyn_cast<CallBase>(V);
      if (isa<AllocaInst>(U)) {
        // A variable that has been assigned the exception.
        if (isa<LoadInst>(V))
          Caught.insert(V);
      } else if (isa<CastInst, PHINode, SelectInst>(V)) {
        Caught.insert(V);
      } else if (Store && isa<AllocaInst>(Store->getPointerOperand())) {
        Caught.insert(Store->getPointerOperand());
      } else if (isa<TypeOfInst, ICmpInst>(V) ||
                 (Call && getThrownObject(*Call))) {
        Most = Curiosity::Type;
      } else {
        return Curiosity::Contents;
      }
    }
  }
  return Most;
}
