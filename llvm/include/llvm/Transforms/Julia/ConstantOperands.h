//===- ConstantOperands.h - Operands that stay constant ---------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Some operands of Julia's intrinsics can be lowered only as constants, and
/// immarg is reserved for LLVM's own intrinsics. This header is all inline, so
/// that TransformUtils, which the Julia passes depend on, can ask too.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_CONSTANTOPERANDS_H
#define LLVM_TRANSFORMS_JULIA_CONSTANTOPERANDS_H

#include "llvm/IR/Module.h"

namespace llvm::julia {

/// Whether argument \p ArgNo, of \p NumArgs, must be a constant in a call of
/// \p Callee.
inline bool mustBeConstant(const Function &Callee, unsigned ArgNo,
                           unsigned NumArgs) {
  StringRef Name = Callee.getName();
  auto IsNamed = [&](StringRef Pattern) {
    return Pattern.back() == '.' ? Name.starts_with(Pattern) : Name == Pattern;
  };
#define JULIA_INTRINSIC(Kind, Pattern, Feature, Shape)                         \
  if (StringRef(Shape).drop_front(2).substr(ArgNo).starts_with("c") &&         \
      IsNamed(Pattern))                                                        \
    return true;
#define JULIA_HANDLER_EXIT(Pattern)                                            \
  if (ArgNo + 1 == NumArgs && IsNamed(Pattern)) {                              \
    Function *Enter = Callee.getParent()->getFunction("julia.except_enter");   \
    return Enter && !Enter->use_empty();                                       \
  }
#include "llvm/Transforms/Julia/Intrinsics.def"
  return false;
}

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_CONSTANTOPERANDS_H
