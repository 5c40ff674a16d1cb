//===- Runtime.cpp - Adopt the runtime of GPUCompiler.jl ------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// GPUCompiler.jl links a small runtime into each module, and leaves it to its
/// own passes to give the kernels their state. Here each kernel gets that
/// parameter. The getter stays until jl-device-state, because the calls of the
/// hooks that need it are made after optimization.
///
//===----------------------------------------------------------------------===//

#include "../DeviceModule.h"
#include "../Hooks.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

using namespace llvm;
using namespace llvm::julia;

/// The module flag that asks for a state of so many bytes.
static constexpr StringLiteral StateFlag = "julia.kernel_state";
/// No GPU takes more bytes of parameters.
static constexpr uint64_t MaxStateSize = 1 << 15;

/// The runtime's boxes hide their allocation from the optimizers, and have tags
/// that no type test matches. jl-device-boxes spells out declared ones.
static void dropBoxDefinitions(Module &M) {
  for (Function &F : M)
    if (F.getName().starts_with("ijl_box_") && F.arg_size() == 1 &&
        isTrackedPointer(F.getReturnType()) && !F.isDeclaration())
      F.deleteBody();
  removeUnusedGlobals(M);
}

static Error checkGetter(const Function &Getter) {
  Type *State = Getter.getReturnType();
  if (Getter.isDeclaration() && Getter.arg_empty() && !Getter.isVarArg() &&
      !Getter.hasAddressTaken() && State->isSized() && !State->isScalableTy() &&
      !containsSpecialPointer(State) &&
      all_of(Getter.users(), IsaPred<CallInst>))
    return Error::success();
  return createStringError(StateGetterName +
                           " must be a declaration that is only called, "
                           "without arguments, for a value of plain bits");
}

/// The size that the option or the module flag asks for, or 0.
static Expected<uint64_t> getRequestedSize(const DeviceModule &DM) {
  uint64_t Size = DM.Opts.KernelState;
  if (Metadata *Flag = DM.M.getModuleFlag(StateFlag); Flag && !Size) {
    auto *Number = mdconst::dyn_extract<ConstantInt>(Flag);
    if (!Number)
      return createStringError("the module flag " + StateFlag +
                               " must be a number of bytes");
    Size = Number->getLimitedValue();
  }
  if (Size > MaxStateSize)
    return createStringError("a kernel state of " + Twine(Size) +
                             " bytes is too large");
  return Size;
}

/// The type of the state, or null if the kernels take none.
static Expected<Type *> findStateType(const DeviceModule &DM,
                                      const Function *Getter) {
  if (Error E = Getter ? checkGetter(*Getter) : Error::success())
    return std::move(E);
  Type *State = Getter ? Getter->getReturnType() : nullptr;
  for (StringRef Name : hook::All) {
    const Function *Hook = getHook(DM, Name);
    Type *Taken = Hook ? getStateParameterType(*Hook) : nullptr;
    if (Taken && State && Taken != State)
      return createStringError(Name + " takes another type of kernel state "
                                      "than the rest of the module");
    State = Taken ? Taken : State;
  }

  Expected<uint64_t> Size = getRequestedSize(DM);
  if (!Size)
    return Size.takeError();
  if (!*Size)
    return State;
  if (!State) {
    uint64_t Unit = commonAlignment(Align(8), *Size).value();
    return ArrayType::get(Type::getIntNTy(DM.M.getContext(), 8 * Unit),
                          *Size / Unit);
  }
  if (uint64_t Own = DM.M.getDataLayout().getTypeAllocSize(State); Own != *Size)
    return createStringError("the module's kernel state has " + Twine(Own) +
                             " bytes, not the " + Twine(*Size) +
                             " that were asked for");
  return State;
}

void DeviceRuntimePass::lower(DeviceModule &DM) {
  Function *Getter = DM.M.getFunction(StateGetterName);
  Expected<Type *> State = findStateType(DM, Getter);
  if (!State)
    return abandon(DM.M, ErrorKind::Malformed, toString(State.takeError()));
  if (Getter) {
    Getter->setDoesNotAccessMemory();
    Getter->setDoesNotThrow();
    Getter->setWillReturn();
    Getter->setSpeculatable();
  }

  // Once GPUCompiler has added the parameters, the getter is gone.
  bool MayHaveState = !Getter && any_of(hook::All, [&](StringRef Name) {
    const Function *Hook = getHook(DM, Name);
    return Hook && getStateParameterType(*Hook);
  });
  for (Function &F : make_early_inc_range(DM.M)) {
    if (!*State || !DM.isKernel(F) || F.isDeclaration() ||
        F.hasFnAttribute(HasStateAttr))
      continue;
    F.addFnAttr(HasStateAttr);
    if (!MayHaveState || F.arg_empty() || F.getArg(0)->getType() != *State)
      prependParameter(F, *State, "state");
  }
  dropBoxDefinitions(DM.M);
}
