//===- Marking.h - Telling the passes about a module ------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_JULIACOMPILER_MARKING_H
#define LLVM_JULIACOMPILER_MARKING_H

#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm::julia {

/// Gives \p M the flag julia.version, which has no patch number. It is an error
/// if \p M is marked as from another Julia.
Error markModule(Module &M, Version Julia);

/// Lists \p F, which must have a body, in !julia.kernel.
Error markKernel(Function &F);

/// Gives \p M the flag julia.runtime.NAME, or replaces it.
void setFact(Module &M, Fact F, const FactValue &Value);

/// Marks \p M as from the Julia of \p File, and sets each of its facts.
Error setFacts(Module &M, const FactsFile &File);

/// Calls \p Action with \p M marked and given the facts that it lacks, and then
/// takes both back. If \p M shows that it is from another Julia than that of
/// \p Defaults, it is given nothing.
void withDefaultFacts(Module &M, const FactsFile &Defaults,
                      function_ref<void()> Action);

} // namespace llvm::julia

#endif // LLVM_JULIACOMPILER_MARKING_H
