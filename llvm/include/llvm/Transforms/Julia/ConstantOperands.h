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

/// The arguments that must be constants in a call of \p Callee that has
/// \p NumArgs. Bit N stands for argument N.
inline uint32_t getConstantArguments(const Function &Callee, unsigned NumArgs) {
  constexpr auto FindInShape = [](std::string_view Shape) {
    uint32_t Found = 0;
    for (size_t I = 2; I != Shape.size(); ++I)
      Found |= uint32_t(Shape[I] == 'c') << (I - 2);
    return Found;
  };
  uint32_t Present = maskTrailingOnes<uint32_t>(std::min(NumArgs, 32U));
  StringRef Name = Callee.getName();
#define JULIA_INTRINSIC(Kind, Pattern, Feature, Shape)                         \
  if constexpr (constexpr uint32_t Found = FindInShape(Shape); Found != 0)     \
    if (StringRef(Pattern).ends_with(".") ? Name.starts_with(Pattern)          \
                                          : Name == (Pattern))                 \
      return Found & Present;
#define JULIA_HANDLER_EXIT(Pattern)                                            \
  if (Name == (Pattern)) {                                                     \
    Function *Enter = Callee.getParent()->getFunction("julia.except_enter");   \
    return Enter && !Enter->use_empty() ? bit_floor(Present) : 0;              \
  }
#include "llvm/Transforms/Julia/Intrinsics.def"
  return 0;
}

/// Whether argument \p ArgNo, of \p NumArgs, must be a constant in a call of
/// \p Callee.
inline bool mustBeConstant(const Function &Callee, unsigned ArgNo,
                           unsigned NumArgs) {
  return ArgNo < 32 && (getConstantArguments(Callee, NumArgs) >> ArgNo & 1);
}

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_CONSTANTOPERANDS_H
