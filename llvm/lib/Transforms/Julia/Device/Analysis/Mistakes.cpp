//===- Mistakes.cpp - Calls that can only fail ----------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mistakes.h"
#include "../Symbols.h"
#include "ExceptionNames.h"
#include "HandlerRegions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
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

/// The type of the object \p V, as Julia prints it. Empty if it is not known.
static std::string findTypeName(const Value *V, const HostObjects &Objects) {
  const HostObject *Object = Objects.find(V);
  if (Object && Object->Kind == HostObject::Type)
    return ("Type{" + Object->getShortName() + "}").str();
  if (const HostObject *Type = Objects.find(Objects.findTag(V)))
    return Type->getShortName().str();
  const auto *I = dyn_cast<Instruction>(V->stripPointerCasts());
  StringRef Name = I ? getRuntimeCallee(*I) : "";
  if (Name.consume_front("box_"))
    return getBoxedTypeName(Name);
  if (const auto *Load = dyn_cast_if_present<LoadInst>(I))
    Name = Load->getPointerOperand()->stripInBoundsOffsets()->getName();
  if (Name.consume_front("jl_boxed_") && Name.consume_back("_cache"))
    return getBoxedTypeName(Name);
  return "";
}

static Mistake describeMethodError(const Value *Callee, ArrayRef<Use> Args,
                                   const HostObjects &Objects) {
  SmallVector<std::string> Types;
  for (const Value *Arg : Args) {
    std::string Name = findTypeName(Arg, Objects);
    Types.push_back("::" + (Name.empty() ? "?" : Name));
  }
  const HostObject *Object = Objects.find(Callee);
  StringRef Name = Object ? Object->getShortName() : "";
  return {"MethodError",
          ("no method matches " + (Name.empty() ? "the arguments " : Name) +
           "(" + join(Types, ", ") + ")")
              .str(),
          "check the types of the arguments"};
}

std::optional<Mistake> julia::getMistake(const CallBase &Call,
                                         const HostObjects &Objects) {
  const Function *Callee = getTargetFunction(Call);
  StringRef Name = Callee ? getRuntimeName(*Callee) : "";
  ArrayRef<Use> Args(Call.arg_begin(), Call.arg_end());
  auto DescribeField = [&](const Value *Field, const std::string &Type) {
    return Mistake{"FieldError",
                   "the access to the field" + quoteName(Field, Objects) +
                       (Type.empty() ? "" : " of " + Type) + " always fails",
                   "check the name of the field, and the type of the object"};
  };
  if (Name == "has_no_field_error" && Args.size() == 2 &&
      Objects.find(Args[1])) {
    const HostObject *Type = Objects.find(Args[0]);
    return DescribeField(Args[1], Type ? Type->getShortName().str() : "");
  }

  // The first argument of a julia.call is its target. A builtin does not get
  // itself as the second.
  if (!isa<GenericCallInst>(Call))
    return std::nullopt;
  if (Name == "apply_generic")
    return describeMethodError(Args[1], Args.drop_front(2), Objects);
  if (Name == "f_throw_methoderror" && Args.size() > 2)
    return describeMethodError(Args[2], Args.drop_front(3), Objects);
  if ((Name == "f_getfield" || Name == "f_setfield") && Args.size() > 3)
    return DescribeField(Args[3], findTypeName(Args[2], Objects));
  return std::nullopt;
}

static constexpr StringLiteral BoxedAttr = "julia.boxed";

/// Julia tests whether the contents of a box are null before it uses them, and
/// has the variable's name for the error.
static const HostObject *getBoxedVariable(const Instruction &I,
                                          const HostObjects &Objects) {
  const BasicBlock *Guard = I.getParent()->getUniquePredecessor();
  if (getRuntimeCallee(I) != "undefined_var_error" || !Guard ||
      cast<CallInst>(I).arg_empty())
    return nullptr;
  auto Decides = [](const BasicBlock &BB) {
    const auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    return !Branch || isa<Instruction>(Branch->getOperand(0));
  };
  for (unsigned Depth = 0; Depth != 8 && Guard && !Decides(*Guard); ++Depth)
    Guard = Guard->getUniquePredecessor();
  const Value *V = Guard ? Guard->getTerminator() : nullptr;
  for (unsigned Depth = 0;
       Depth != 8 &&
       isa_and_present<BranchInst, BinaryOperator, CastInst, ICmpInst>(V);
       ++Depth)
    V = cast<User>(V)->getOperand(0);
  const auto *Load = dyn_cast_if_present<LoadInst>(V);
  return Load && isSpecialAddrSpace(Load->getPointerAddressSpace())
             ? Objects.find(I.getOperand(0))
             : nullptr;
}

void julia::markBoxedVariables(Function &F, const HostObjects &Objects) {
  SmallVector<StringRef> Names;
  for (Instruction &I : instructions(F))
    if (const HostObject *Name = getBoxedVariable(I, Objects);
        Name && !is_contained(Names, Name->Name))
      Names.push_back(Name->Name);
  if (Names.empty() || !Objects.find(HostObject::Type, "Core.Box"))
    return;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<GenericCallInst>(&I))
      Call->addFnAttr(
          Attribute::get(F.getContext(), BoxedAttr, join(Names, "`, `")));
}

StringRef julia::getBoxedVariables(const CallBase &Call) {
  return Call.getFnAttr(BoxedAttr).getValueAsString();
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
