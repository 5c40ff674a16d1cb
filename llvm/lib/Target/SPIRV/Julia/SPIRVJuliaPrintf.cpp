//===- SPIRVJuliaPrintf.cpp - printf for SPIR-V ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// To see where a format of printf lies, the back end looks up its register in
/// the module's last function, and aborts if that is not where the call is.
///
//===----------------------------------------------------------------------===//

#include "SPIRVJulia.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::julia;

/// Moves \p Calls to the cases of one new function, at the end of \p M. They
/// share its parameters, and keep their constants.
static void outline(Module &M, ArrayRef<CallInst *> Calls) {
  IRBuilder<> B(M.getContext());
  SmallVector<Type *> Params = {B.getInt32Ty()};
  DenseMap<std::pair<unsigned, Type *>, size_t> ParamOf;
  for (CallInst *Call : Calls)
    for (Use &Arg : Call->args())
      if (!isa<Constant>(Arg) &&
          ParamOf.insert({{Arg.getOperandNo(), Arg->getType()}, Params.size()})
              .second)
        Params.push_back(Arg->getType());
  Function *F = Function::Create(
      FunctionType::get(B.getInt32Ty(), Params, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, "julia_print", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  SwitchInst *Switch = nullptr;
  for (auto [Number, Call] : enumerate(Calls)) {
    BasicBlock *Case = BasicBlock::Create(M.getContext(), "", F);
    if (Switch)
      Switch->addCase(B.getInt32(Number), Case);
    else
      Switch = B.CreateSwitch(F->getArg(0), Case);
    SmallVector<Value *> Args = {B.getInt32(Number)};
    append_range(Args, map_range(drop_begin(Params), Constant::getNullValue));
    for (Use &Arg : Call->args()) {
      if (isa<Constant>(Arg))
        continue;
      size_t Param = ParamOf.lookup({Arg.getOperandNo(), Arg->getType()});
      Args[Param] = Arg;
      Arg.set(F->getArg(Param));
    }
    Call->replaceAllUsesWith(IRBuilder<>(Call).CreateCall(F, Args));
    Call->setDebugLoc(DebugLoc());
    Call->moveBefore(*Case, Case->end());
    ReturnInst::Create(M.getContext(), Call, Case);
  }
}

void spirv::gatherPrintfCalls(Module &M) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
          Callee && Callee->isDeclaration() && Callee->isVarArg() &&
          Callee->getName().contains("printf") && I.getType()->isIntegerTy(32))
        Calls.push_back(Call);
    }
  }
  if (Calls.empty())
    return;
  Function *First = Calls.front()->getFunction();
  if (First != Calls.back()->getFunction())
    return outline(M, Calls);
  if (any_of(make_range(std::next(First->getIterator()), M.end()),
             [](Function &F) { return !F.isDeclaration(); }))
    M.getFunctionList().splice(M.end(), M.getFunctionList(), First);
}
