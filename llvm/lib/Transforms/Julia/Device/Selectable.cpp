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

#include "BackEnds.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"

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

static bool isAvailable(const DeviceModule &DM, const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  return !needsCPU(Call) && !isConstrainedFunction(Call) &&
         none_of(DM.Target.MissingIntrinsics,
                 [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

static bool hasAddrSpace(const DeviceTarget &T, unsigned AS) {
  return AS == AddrSpace::Generic || isSpecialAddrSpace(AS) ||
         is_contained({T.GenericAddrSpace, T.GlobalAddrSpace, T.SharedAddrSpace,
                       T.ConstantAddrSpace, T.PrivateAddrSpace},
                      AS) ||
         is_contained(T.OtherAddrSpaces, AS);
}

static Finding refuseAddrSpace(const DeviceTarget &T, unsigned AS) {
  return refuse(T.Name + " has no address space " + Twine(AS),
                "global memory is " + Twine(T.GlobalAddrSpace) +
                    ", and shared memory " + Twine(T.SharedAddrSpace));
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
      Written->getType()->getPointerAddressSpace() == T.ConstantAddrSpace)
    return refuse("a write to constant memory", "");
  return std::nullopt;
}

static bool isCallable(CallingConv::ID Convention) {
  return is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold,
                       CallingConv::PTX_Device, CallingConv::AMDGPU_Gfx},
                      Convention);
}

std::optional<Finding> julia::checkSelectable(const DeviceModule &DM,
                                              const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    if (!isAvailable(DM, *Call))
      return refuse(DM.Target.Name + " has no code for " +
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
  return checkAddrSpaces(DM.Target, I);
}

std::optional<Finding> julia::checkBufferPointers(const Instruction &I) {
  auto GetSpace = [](const Value *V) {
    return V->getType()->getPointerAddressSpace();
  };
  auto IsBuffer = [&](const Value *V) {
    return is_contained(
        {AMDGPUAS::BUFFER_FAT_POINTER, AMDGPUAS::BUFFER_RESOURCE}, GetSpace(V));
  };
  auto IsBadCast = [&](const Value *V) {
    const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V);
    return Cast && (IsBuffer(Cast) || IsBuffer(Cast->getPointerOperand())) &&
           (Cast->getSrcAddressSpace() != AMDGPUAS::BUFFER_RESOURCE ||
            Cast->getDestAddressSpace() != AMDGPUAS::BUFFER_FAT_POINTER);
  };
  if (IsBadCast(&I) || any_of(I.operands(), [&](const Value *V) {
        return isa<Constant>(V) && IsBadCast(V);
      }))
    return refuse("a cast between an address and a buffer",
                  "make a buffer with llvm.amdgcn.make.buffer.rsrc");
  const Value *Address =
      isa<LoadInst>(I) ? I.getOperand(0) : getWrittenAddress(I);
  if (Address && GetSpace(Address) == AMDGPUAS::BUFFER_RESOURCE)
    return refuse("an access through a buffer's descriptor",
                  "cast it to address space 7");
  return std::nullopt;
}

static std::optional<Finding> checkGlobal(const DeviceModule &DM,
                                          const GlobalValue &GV) {
  const DeviceTarget &T = DM.Target;
  if (isa<GlobalIFunc>(GV))
    return refuse("a GPU has no ifuncs", "");
  if (const auto *F = dyn_cast<Function>(&GV); F && !F->isDeclaration() &&
                                               !DM.isKernel(*F) &&
                                               !isCallable(F->getCallingConv()))
    return refuse("its convention is not for a GPU's functions",
                  "use the C convention");
  if (const auto *Variable = dyn_cast<GlobalVariable>(&GV)) {
    unsigned AS = GV.getAddressSpace();
    if (!hasAddrSpace(T, AS))
      return refuseAddrSpace(T, AS);
    if (AS == T.PrivateAddrSpace || is_contained(T.OtherAddrSpaces, AS))
      return refuse("a variable cannot be in address space " + Twine(AS), "");
    // NVPTX drops a zero, which is how CUDA.jl declares shared memory.
    const Constant *Content =
        GV.isDeclaration() ? nullptr : Variable->getInitializer();
    if (AS == T.SharedAddrSpace && Content && !isa<UndefValue>(Content) &&
        !Content->isNullValue())
      return refuse("shared memory cannot have an initial value",
                    "store the value in the kernel");
  }
  return std::nullopt;
}

GlobalRefusals julia::checkGlobals(const DeviceModule &DM) {
  GlobalRefusals Found;
  for (const GlobalValue &GV : DM.M.global_values())
    if (std::optional<Finding> Refusal = checkGlobal(DM, GV))
      Found.emplace_back(&GV, std::move(*Refusal));
  return Found;
}
