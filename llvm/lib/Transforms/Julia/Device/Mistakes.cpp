//===- Mistakes.cpp - Calls that can only fail ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mistakes.h"
#include "ExceptionNames.h"
#include "Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;
using namespace llvm::PatternMatch;

/// The name of the symbol or function \p V in backquotes, if the module has it.
static std::string quoteName(const Value *V, const HostObjects &Objects) {
  const HostObject *Object = Objects.find(V);
  StringRef Name = Object ? Object->getShortName() : "";
  return Name.empty() ? "" : (" `" + Name + "`").str();
}

std::optional<Mistake> julia::getMistake(const CallBase &Call,
                                         const HostObjects &Objects) {
  const Function *Callee = getTargetFunction(Call);
  if (!Callee || !isa<GenericCallInst>(Call))
    return std::nullopt;
  // The first argument of a julia.call is its target. A builtin does not get
  // itself as the second.
  auto NameArgument = [&](unsigned Index) {
    return Index < Call.arg_size()
               ? quoteName(Call.getArgOperand(Index), Objects)
               : "";
  };
  StringRef Name = getRuntimeName(*Callee);
  if (Name == "apply_generic" || Name == "f_throw_methoderror")
    return Mistake{"MethodError",
                   "no method of the function" +
                       NameArgument(Name == "apply_generic" ? 1 : 2) +
                       " takes these arguments",
                   "check the types of the arguments"};
  if (Name == "f_getfield" || Name == "f_setfield")
    return Mistake{"FieldError",
                   "the access to the field" + NameArgument(3) +
                       " always fails",
                   "check the name of the field, and the type of the object"};
  return std::nullopt;
}

/// Whether \p V tells nothing but which type some value has.
static bool isTypeTest(const Value *V, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 8)
    return false;
  // The selector of a Union has the index of its type in the low bits.
  if (isa<TypeOfInst>(I) || (I->getType()->isIntegerTy(8) &&
                             match(I, m_And(m_Value(), m_SpecificInt(0x7f)))))
    return true;
  // Where Julia sees how the Union was made, it merges the answers instead.
  if (const auto *Phi = dyn_cast<PHINode>(I))
    return Phi->getType()->isIntegerTy(8) &&
           all_of(Phi->incoming_values(), [&](const Value *Input) {
             return isa<Constant>(Input) || isTypeTest(Input, Depth + 1);
           });
  // A singleton, such as `nothing`, is told by its address.
  if (isa<ICmpInst>(I) && isSpecialPointer(I->getOperand(0)->getType()))
    return none_of(I->operands(), IsaPred<ConstantPointerNull>);
  return (isa<ICmpInst, CastInst, PointerFromObjrefInst>(I) ||
          I->isBitwiseLogicOp()) &&
         any_of(I->operands(), [&](const Value *Operand) {
           return isTypeTest(Operand, Depth + 1);
         });
}

bool julia::isArmOfUnionSplit(const BasicBlock &BB) {
  const BasicBlock *Guard = BB.getUniquePredecessor();
  while (Guard && Guard->getUniqueSuccessor())
    Guard = Guard->getUniquePredecessor();
  if (!Guard)
    return false;
  const Instruction *Branch = Guard->getTerminator();
  return isa<BranchInst, SwitchInst>(Branch) &&
         isTypeTest(Branch->getOperand(0));
}
