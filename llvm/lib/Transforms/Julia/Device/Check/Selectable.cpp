//===- Selectable.cpp - Valid IR that a GPU has no code for ---------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Julia's own code generator writes none of this for a kernel. But llvmcall
/// and linked libraries bring any IR, often written for a CPU.
///
//===----------------------------------------------------------------------===//

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/DeviceTarget.h"

using namespace llvm;
using namespace llvm::julia;

/// Whether \p Call is about a CPU's stack, registers or floating-point state,
/// or else becomes a call of a CPU's support library.
static bool needsCPU(const IntrinsicInst &Call) {
  static constexpr StringLiteral Prefixes[] = {
      "addressofreturnaddress",
      "adjust.trampoline",
      "clear_cache",
      "eh.",
      "experimental.patchpoint",
      "experimental.stackmap",
      "get.dynamic.area.offset",
      "init.trampoline",
      "memcpy.element",
      "memmove.element",
      "memset.element",
      "pcmarker",
      "reset.fp",
      "sdiv.fix",
      "sponentry",
      "stackguard",
      "stackprotector",
      "thread.pointer",
      "udiv.fix",
      "vscale",
  };
  StringRef Name = Call.getCalledFunction()->getName().split('.').second;
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

/// The back ends select constrained arithmetic, and no other such function.
static bool isConstrainedFunction(const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (!Name.consume_front("llvm.experimental.constrained."))
    return false;
  Name = Name.split('.').first;
  return !Name.starts_with("f") &&
         !is_contained({"sitofp", "uitofp", "sqrt"}, Name);
}

static bool hasAddrSpace(const DeviceTarget &T, unsigned AS) {
  return AS == AddrSpace::Generic || isSpecialAddrSpace(AS) ||
         is_contained({T.Spaces.Generic, T.Spaces.Global, T.Spaces.Shared,
                       T.Spaces.Constant, T.Spaces.Private},
                      AS) ||
         T.hasOtherAddrSpace(AS);
}

static Finding refuseAddrSpace(const DeviceTarget &T, unsigned AS) {
  return refuse(T.Name + " has no address space " + Twine(AS),
                "global memory is " + Twine(T.Spaces.Global) +
                    ", and shared memory " + Twine(T.Spaces.Shared));
}

/// The address that \p I writes to, if it is a plain kind of access.
static const Value *getWrittenAddress(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(I))
    return I.getOperand(0);
  return nullptr;
}

static std::optional<Finding> checkAddrSpaces(const DeviceTarget &T,
                                              const Instruction &I) {
  const Value *Written = getWrittenAddress(I);
  SmallVector<const Value *, 4> Pointers = {Written};
  if (isa<LoadInst>(I))
    Pointers.push_back(I.getOperand(0));
  else if (const auto *Copy = dyn_cast<MemTransferInst>(&I))
    Pointers.push_back(Copy->getRawSource());
  auto AddCast = [&](const Value *V) {
    if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V))
      Pointers.append({Cast, Cast->getPointerOperand()});
  };
  AddCast(&I);
  for (const Value *V : I.operands())
    if (isa<Constant>(V))
      AddCast(V);

  for (const Value *V : Pointers)
    if (V && !hasAddrSpace(T, V->getType()->getPointerAddressSpace()))
      return refuseAddrSpace(T, V->getType()->getPointerAddressSpace());
  if (Written &&
      Written->getType()->getPointerAddressSpace() == T.Spaces.Constant)
    return refuse("a write to constant memory", "");
  return std::nullopt;
}

std::optional<Finding> DeviceTarget::check(const Instruction &I) const {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    if (needsCPU(*Call) || isConstrainedFunction(*Call) ||
        lacksIntrinsic(Call->getCalledFunction()->getName()))
      return refuse(Name + " has no code for " +
                        Call->getCalledFunction()->getName(),
                    "");
  } else if (const auto *Other = dyn_cast<CallBase>(&I);
             Other && !isCallable(Other->getCallingConv())) {
    return refuse("a call with a convention that is not for a GPU's functions",
                  "use the C convention");
  }
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && Call->isInlineAsm() &&
      any_of(cast<InlineAsm>(Call->getCalledOperand())->ParseConstraints(),
             [](const InlineAsm::ConstraintInfo &C) { return C.isIndirect; }))
    return refuse("inline assembly with an operand in memory",
                  "pass the address in a register");
  if (isa<VAArgInst>(I))
    return refuse("C varargs are not supported", "pass a tuple");
  return checkAddrSpaces(*this, I);
}

static std::optional<Finding> checkGlobal(const DeviceTarget &T,
                                          const GlobalValue &GV) {
  if (isa<GlobalIFunc>(GV))
    return refuse("a GPU has no ifuncs", "");
  if (const auto *F = dyn_cast<Function>(&GV);
      F && !F->isDeclaration() &&
      F->getCallingConv() != T.getKernelConvention() &&
      !T.isCallable(F->getCallingConv()))
    return refuse("its convention is not for a GPU's functions",
                  "use the C convention");
  if (const auto *Variable = dyn_cast<GlobalVariable>(&GV)) {
    unsigned AS = GV.getAddressSpace();
    if (!hasAddrSpace(T, AS))
      return refuseAddrSpace(T, AS);
    if (AS == T.Spaces.Private || T.hasOtherAddrSpace(AS))
      return refuse("a variable cannot be in address space " + Twine(AS), "");
    // Clients declare shared memory with a zero, which means nothing.
    const Constant *Content =
        GV.isDeclaration() ? nullptr : Variable->getInitializer();
    if (AS == T.Spaces.Shared && Content && !isa<UndefValue>(Content) &&
        !Content->isNullValue())
      return refuse("shared memory cannot have an initial value",
                    "store the value in the kernel");
  }
  return std::nullopt;
}

GlobalRefusals DeviceTarget::checkGlobals(const Module &M) const {
  GlobalRefusals Found;
  for (const GlobalValue &GV : M.global_values())
    if (std::optional<Finding> Refusal = checkGlobal(*this, GV))
      Found.emplace_back(&GV, std::move(*Refusal));
  return Found;
}
