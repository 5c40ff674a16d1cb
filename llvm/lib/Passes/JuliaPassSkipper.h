//===- JuliaPassSkipper.h - Leave out a code generator's pass ---*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_LIB_PASSES_JULIAPASSSKIPPER_H
#define LLVM_LIB_PASSES_JULIAPASSSKIPPER_H

#include "llvm/IR/LLVMCompat.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/PassInfo.h"

namespace llvm::julia {

/// While it lives, a context skips one optional pass.
class PassSkipper : public OptPassGate {
public:
  PassSkipper(LLVMContext &Ctx, const PassInfo &Skipped)
      : Ctx(Ctx), Outer(Ctx.getOptPassGate()), Skipped(Skipped) {
    Ctx.setOptPassGate(*this);
  }
  ~PassSkipper() override { Ctx.setOptPassGate(Outer); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Name,
                     StringRef Unit) LLVM_PASS_GATE_CONST override {
    // LLVM 19 asks with a pass's description, and 22 with its argument.
    return Name != Skipped.getPassName() && Name != Skipped.getPassArgument() &&
           (!Outer.isEnabled() || Outer.shouldRunPass(Name, Unit));
  }

private:
  LLVMContext &Ctx;
  OptPassGate &Outer;
  const PassInfo &Skipped;
};

} // namespace llvm::julia

#endif // LLVM_LIB_PASSES_JULIAPASSSKIPPER_H
