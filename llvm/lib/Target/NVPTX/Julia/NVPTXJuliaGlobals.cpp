//===- NVPTXJuliaGlobals.cpp - What PTX can express -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NVPTXJulia.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::julia;

/// The parts of the initial value of \p GV, down to the addresses in it.
static SmallSetVector<const Constant *, 8>
getContents(const GlobalVariable &GV) {
  SmallSetVector<const Constant *, 8> Found;
  if (GV.hasInitializer())
    Found.insert(GV.getInitializer());
  for (size_t Next = 0; Next != Found.size(); ++Next)
    if (const Constant *C = Found[Next]; !isa<GlobalValue>(C))
      for (const Value *V : C->operands())
        if (const auto *Operand = dyn_cast<Constant>(V))
          Found.insert(Operand);
  return Found;
}

/// PTX defines a variable after those that it points to. Takes away variables
/// in such an order, and refuses the rest.
static void checkCycles(const Module &M, GlobalRefusals &Found) {
  DenseMap<const Constant *, unsigned> Waiting;
  DenseMap<const Constant *, SmallVector<const Constant *, 1>> Holders;
  SmallVector<const Constant *> Ready;
  for (const GlobalVariable &GV : M.globals()) {
    for (const Constant *C : getContents(GV)) {
      if (isa<GlobalVariable>(C)) {
        ++Waiting[&GV];
        Holders[C].push_back(&GV);
      }
    }
    if (!Waiting.contains(&GV))
      Ready.push_back(&GV);
  }
  while (!Ready.empty())
    for (const Constant *Holder : Holders.lookup(Ready.pop_back_val()))
      if (--Waiting[Holder] == 0)
        Ready.push_back(Holder);
  for (const GlobalVariable &GV : M.globals())
    if (Waiting.lookup(&GV))
      Found.emplace_back(
          &GV, refuse("its initial value leads to a cycle of pointers",
                      "store the address in the kernel"));
}

static std::optional<Finding> checkInitializer(const GlobalVariable &GV,
                                               const TargetMachine &TM) {
  for (const Constant *C : getContents(GV)) {
    if (isa<ConstantFP>(C) && C->getType()->getScalarSizeInBits() > 64)
      return refuse("PTX has no floating-point constants of over 64 bits",
                    "give the bits as integers");
    // The back end writes the whole address, over what follows it
    // (llvm/llvm-project#201217), or aborts.
    if (const auto *Expr = dyn_cast<ConstantExpr>(C);
        Expr && Expr->needsRelocation() &&
        (Expr->getOpcode() == Instruction::Sub ||
         Expr->getOpcode() == Instruction::Xor ||
         (Expr->getType()->isIntegerTy() && !Expr->getType()->isIntegerTy(64))))
      return refuse("its initial value computes with an address",
                    "store the value in the kernel");
    const auto *Struct = dyn_cast<ConstantStruct>(C);
    if (Struct && Struct->getType()->isPacked() && Struct->needsRelocation() &&
        getPTXVersion(TM) < 71)
      return refuse("an address in a packed struct",
                    "it needs -mattr=+ptx71 or newer");
  }
  return std::nullopt;
}

static std::optional<Finding> checkGlobal(const GlobalValue &GV,
                                          const TargetMachine &TM) {
  if (const auto *Alias = dyn_cast<GlobalAlias>(&GV)) {
    const auto *F = dyn_cast_if_present<Function>(Alias->getAliaseeObject());
    if (!F || F->getCallingConv() == CallingConv::PTX_Kernel ||
        Alias->isWeakForLinker() || Alias->hasAvailableExternallyLinkage())
      return refuse("PTX has only strong aliases of device functions", "");
    if (getPTXVersion(TM) < 63)
      return refuse("an alias", "it needs -mattr=+ptx63 or newer");
  }
  const auto *Variable = dyn_cast<GlobalVariable>(&GV);
  if (!Variable || Variable->isDeclaration())
    return std::nullopt;
  if (!GV.hasAppendingLinkage())
    return checkInitializer(*Variable, TM);
  if (is_contained(
          {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"},
          GV.getName()) ||
      Variable->getInitializer()->isNullValue())
    return std::nullopt;
  return refuse("PTX has no constructors, and no other arrays that append", "");
}

void julia::checkPTXGlobals(const Module &M, const TargetMachine &TM,
                            GlobalRefusals &Found) {
  for (const GlobalValue &GV : M.global_values())
    if (std::optional<Finding> Refusal = checkGlobal(GV, TM))
      Found.emplace_back(&GV, std::move(*Refusal));
  checkCycles(M, Found);
}
