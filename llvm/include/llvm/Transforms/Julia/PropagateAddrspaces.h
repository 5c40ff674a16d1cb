//===- PropagateAddrspaces.h - Use untracked addresses ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_PROPAGATEADDRSPACES_H
#define LLVM_TRANSFORMS_JULIA_PROPAGATEADDRSPACES_H

#include "llvm/Transforms/Julia/PassOptions.h"

namespace llvm::julia {

/// Makes a memory access whose address is in a special address space, but comes
/// from untracked pointers only, use the space of those pointers. LLVM's
/// optimizers can then see through the address, to an alloca for example.
class PropagateAddrspacesPass : public JuliaPass<PropagateAddrspacesPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_PROPAGATEADDRSPACES_H
