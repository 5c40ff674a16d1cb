//===- Validation.h - Refuse malformed and oversized input ------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// LLVM's optimizers may delete a malformed construct, or exhaust the stack or
/// the memory on an oversized one, before a Julia pass sees it. So both
/// pipelines check the whole module first.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_VALIDATION_H
#define LLVM_TRANSFORMS_JULIA_VALIDATION_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm {
class CallBase;

namespace julia {

/// How deeply types, and constants, may be nested.
inline constexpr unsigned MaxNesting = 1024;
/// The scalars in the type of one operand, result or parameter.
inline constexpr uint64_t MaxValueElements = 1 << 20;
/// The scalars in a type that only describes memory. Its size in bits is then
/// far from wrapping around.
inline constexpr uint64_t MaxMemoryElements = uint64_t(1) << 40;

/// Reports the first type or constant of \p M that exceeds the above. Returns
/// whether there is none.
bool verifyLimits(const Module &M);
bool exceedsLimits(const Instruction &I);

/// Names the first operand of \p Call that must be a constant and is none.
/// Calls \p GetDialect, which may return null, only on a suspicion.
std::optional<std::string>
findVariableOperand(const CallBase &Call,
                    function_ref<const Dialect *()> GetDialect);

/// Reports, as one error, each misuse of an intrinsic or of one of Julia's
/// bundles, attributes and loop marks in the module of \p D, and each malformed
/// declaration and module flag. Returns whether there is none.
bool verifyDialect(const Dialect &D);

/// jl-verify-dialect: both of these checks, for a pipeline of one's own.
class VerifyDialectPass : public JuliaPass<VerifyDialectPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_VALIDATION_H
