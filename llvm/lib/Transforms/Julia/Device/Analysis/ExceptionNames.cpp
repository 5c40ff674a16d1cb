//===- ExceptionNames.cpp - Tell what a throw throws ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExceptionNames.h"
#include "../Symbols.h"
#include "Messages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/Diagnostic.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

using namespace llvm;
using namespace llvm::julia;

const Function *julia::getTargetFunction(const CallBase &Call) {
  const auto *Generic = dyn_cast<GenericCallInst>(&Call);
  const Value *Target =
      Generic ? Generic->getTarget() : Call.getCalledOperand();
  return dyn_cast<Function>(Target->stripPointerCastsAndAliases());
}

/// The exception that a runtime function makes itself.
static StringRef getFixedException(StringRef RuntimeName) {
  return StringSwitch<StringRef>(RuntimeName)
      .StartsWith("bounds_error", "BoundsError")
      .StartsWith("type_error", "TypeError")
      .Case("error", "ErrorException")
      .Case("errorf", "ErrorException")
      .Case("argument_error", "ArgumentError")
      .Case("atomic_error", "ConcurrencyViolationError")
      .Case("undefined_var_error", "UndefVarError")
      .Case("has_no_field_error", "FieldError")
      .Case("f_throw_methoderror", "MethodError")
      .Default("");
}

bool julia::isRuntimeThrow(const Function &F) {
  StringRef Name = getRuntimeName(F);
  return !Name.empty() &&
         (F.doesNotReturn() || Name == "throw" || Name.starts_with("rethrow") ||
          Name.starts_with("f_throw") || !getFixedException(Name).empty());
}

/// Unreachable code may cast in a circle, but it has been removed.
static const Value *stripCasts(const Value *V) {
  while (const auto *Op = dyn_cast<Operator>(V)) {
    if (!Instruction::isCast(Op->getOpcode()))
      break;
    V = Op->getOperand(0);
  }
  return V;
}

const Value *julia::getThrownObject(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Name =
      Callee && Call.arg_size() == 1 ? getRuntimeName(*Callee) : "";
  return (Name == "throw" || Name == "rethrow_other") &&
                 Call.getArgOperand(0)->getType()->isPointerTy()
             ? Call.getArgOperand(0)->stripPointerCasts()
             : nullptr;
}

/// The name of the type \p Type, without its module and its parameters.
static StringRef getBareName(const HostObject *Type) {
  return Type && Type->Kind == HostObject::Type
             ? Type->getShortName().split('{').first
             : "";
}

StringRef julia::getAllocatedTypeName(const AllocInst &Alloc,
                                      const HostObjects &Objects) {
  return getBareName(Objects.find(Alloc.getTypeTag()));
}

/// The type of \p Object, if it is a singleton, a new object, or the result of
/// a function that returns a new object or is named like a constructor.
static StringRef getObjectType(const Value *Object, const HostObjects &Objects,
                               bool FollowCalls = true) {
  Object = stripCasts(Object);
  if (const HostObject *Constant = Objects.find(Object))
    return getBareName(Objects.find(Constant->Tag));
  if (const auto *Load = dyn_cast<LoadInst>(Object))
    if (const auto *GV = dyn_cast<GlobalValue>(stripCasts(Load->getOperand(0))))
      return getSingletonException(*GV);
  if (const auto *Alloc = dyn_cast<AllocObjInst>(Object))
    return getAllocatedTypeName(*Alloc, Objects);
  const auto *Call = dyn_cast<CallBase>(Object);
  // In code that throws, Julia 1.10 calls a constructor dynamically.
  if (const auto *Generic = dyn_cast_if_present<GenericCallInst>(Call))
    if (StringRef Name =
            getBareName(Objects.find(Generic->getFunctionObject()));
        !Name.empty())
      return Name;
  const Function *Maker = Call ? getTargetFunction(*Call) : nullptr;
  if (!Maker || !FollowCalls)
    return "";
  if (StringRef Name = getSourceName(*Maker); !Name.empty() && isUpper(Name[0]))
    return Name;
  StringRef Type;
  for (const BasicBlock &BB : *Maker) {
    const auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
    if (!Return)
      continue;
    StringRef Returned =
        getObjectType(Return->getReturnValue(), Objects, /*FollowCalls=*/false);
    if (Returned.empty() || (!Type.empty() && Type != Returned))
      return "";
    Type = Returned;
  }
  return Type;
}

/// The exception of Julia's Core that \p Call is known to make itself.
static StringRef getOwnException(const CallBase &Call,
                                 const HostObjects &Objects) {
  const Function *Callee = getTargetFunction(Call);
  StringRef Name = getCalleeName(Call, Objects);
  if (Name == "error")
    return "ErrorException";
  // CUDA.jl's throws `nothing`.
  if (Name == "throw_boundserror" ||
      getSourceName(*Call.getFunction()) == "throw_boundserror")
    return "BoundsError";
  if (const auto *Placeholder = dyn_cast<ThrowInst>(&Call))
    return is_contained({"MethodError", "FieldError"},
                        Placeholder->getException())
               ? Placeholder->getException()
               : "";
  return getFixedException(Callee ? getRuntimeName(*Callee) : "");
}

uint64_t julia::findExceptionTag(const CallBase &Call, HostObjects &Objects) {
  if (StringRef Own = getOwnException(Call, Objects); !Own.empty())
    return Objects.getCoreTag(Own);
  const Value *Object = getThrownObject(Call);
  const HostObject *Type = nullptr;
  if (const auto *Alloc = dyn_cast_if_present<AllocObjInst>(Object))
    Type = Objects.find(Alloc->getTypeTag());
  else if (const auto *Maker = dyn_cast_if_present<GenericCallInst>(Object))
    Type = Objects.find(Maker->getFunctionObject());
  // A type with parameters may leave those to its constructor.
  return Type && Type->Kind == HostObject::Type &&
                 (isa<AllocObjInst>(Object) || Type->IsStandIn || !Type->Tag ||
                  getBareName(Objects.find(Type->Tag)) == "DataType")
             ? Type->Address
             : 0;
}

std::string julia::nameException(const CallBase &Call,
                                 const HostObjects &Objects) {
  const Function *Callee = getTargetFunction(Call);
  StringRef RuntimeName = Callee ? getRuntimeName(*Callee) : "";
  StringRef Type = getOwnException(Call, Objects);
  if (RuntimeName == "rethrow")
    return ThrowInst::Again.str();
  if (const Value *Object = getThrownObject(Call); Object && Type.empty())
    Type = getObjectType(Object, Objects);
  // CUDA.jl throws `nothing` in place of an exception.
  if (Type == "Nothing")
    Type = "";
  if (!Type.empty())
    return Type.str();

  if (Callee && RuntimeName.empty())
    return ("exception in " + getSourceName(*Callee)).str();
  std::vector<SourceFrame> Frames = getSourceFrames(Call.getDebugLoc());
  return "exception in " + (Frames.empty()
                                ? getSourceName(*Call.getFunction()).str()
                                : Frames.front().Function);
}
