//===- BuiltinFacts.h - Runtime facts that were measured --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_BUILTINFACTS_H
#define LLVM_TRANSFORMS_JULIA_BUILTINFACTS_H

#include "llvm/Transforms/Julia/RuntimeFacts.h"

namespace llvm {
class Triple;

namespace julia {

/// The facts that hold for every process of \p Julia on \p Platform. Empty
/// unless that exact release was measured there.
RuntimeFacts getBuiltinFacts(Version Julia, const Triple &Platform);

/// One of those facts. \p Platform is the text of a triple.
std::optional<FactValue> getBuiltinFact(Fact F, Version Julia,
                                        StringRef Platform);

} // namespace julia
} // namespace llvm

#endif // LLVM_TRANSFORMS_JULIA_BUILTINFACTS_H
