//===- ThreadPointer.cpp - Read the thread pointer ------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThreadPointer.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Julia/Features.h"

using namespace llvm;
using namespace llvm::julia;

/// Assembly that puts the thread pointer into operand 0. Empty if unknown.
static StringRef getThreadPointerAsm(const Triple &T, const Dialect &D) {
  if (T.isAArch64())
    return T.isOSDarwin() && D.has(Feature::DarwinThreadPointer)
               ? "mrs $0, tpidrro_el0\n\tand $0, $0, #-8"
               : "mrs $0, tpidr_el0";
  if (T.isARM())
    return "mrc p15, 0, $0, c13, c0, 3";
  if (T.isRISCV() && D.has(Feature::RISCVThreadPointer))
    return "mv $0, tp";
  if (T.getArch() == Triple::x86_64)
    return "movq %fs:0, $0";
  if (T.getArch() == Triple::x86)
    return "movl %gs:0, $0";
  return "";
}

bool julia::hasThreadPointer(const Triple &T, const Dialect &D) {
  return !getThreadPointerAsm(T, D).empty();
}

static Value *emitAsm(IRBuilderBase &B, const Twine &Text,
                      const Twine &Constraints, Value *Input,
                      const Twine &Name) {
  SmallVector<Value *, 1> Args;
  SmallVector<Type *, 1> Params;
  if (Input) {
    Args.push_back(Input);
    Params.push_back(Input->getType());
  }
  auto *Ty = FunctionType::get(B.getPtrTy(), Params, /*isVarArg=*/false);
  return B.CreateCall(InlineAsm::get(Ty, Text.str(), Constraints.str(),
                                     /*hasSideEffects=*/false),
                      Args, Name);
}

Value *julia::emitThreadLocalAddress(IRBuilderBase &B, Value *Offset,
                                     bool NearSetjmp, const Triple &T,
                                     const Dialect &D) {
  StringRef Read = getThreadPointerAsm(T, D);
  if (T.isX86() && NearSetjmp) {
    // With the addition inside the assembly, the register allocator cannot keep
    // the bare thread pointer alive across setjmp.
    StringRef Add = T.getArch() == Triple::x86_64 ? ";\naddq " : ";\naddl ";
    StringRef Clobbers = ",~{dirflag},~{fpsr},~{flags}";
    if (auto *Known = dyn_cast<ConstantInt>(Offset))
      return emitAsm(B,
                     Read + Add + "$$" + Twine(Known->getSExtValue()) + ", $0",
                     "=r" + Clobbers, nullptr, "tls_pgcstack");
    return emitAsm(B, Read + Add + "$1, $0", "=&r,r" + Clobbers, Offset,
                   "pgcstack");
  }
  Value *Base = emitAsm(B, Read, "=r", nullptr, "thread_ptr");
  return B.CreatePtrAdd(Base, Offset, "tls_ppgcstack",
                        D.has(Feature::InBoundsTLSAccess)
                            ? GEPNoWrapFlags::inBounds()
                            : GEPNoWrapFlags::none());
}
