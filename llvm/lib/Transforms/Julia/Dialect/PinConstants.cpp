//===- PinConstants.cpp - Keep constant operands constant -----------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PinConstants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace llvm::julia;

uint32_t julia::getConstantArguments(const Function &Callee, unsigned NumArgs) {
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

static bool isUnpinned(const Function &F) {
  // A declaration may have another type than its calls, so allow for any count.
  return !F.use_empty() && getConstantArguments(F, /*NumArgs=*/UINT_MAX) != 0 &&
         !F.hasFnAttribute(Attribute::NoMerge);
}

bool julia::needsPinning(const Module &M) { return any_of(M, isUnpinned); }

bool julia::pinConstants(Module &M) {
  bool Changed = false;
  for (Function &F : make_filter_range(M, isUnpinned)) {
    F.addFnAttr(Attribute::NoMerge);
    Changed = true;
  }
  return Changed;
}

PreservedAnalyses PinConstantsPass::run(Module &M, ModuleAnalysisManager &) {
  return pinConstants(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
