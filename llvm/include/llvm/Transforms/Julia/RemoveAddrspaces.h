//===- RemoveAddrspaces.h - Drop the GC address spaces ----------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The passes that erase Julia's address spaces once the collector's code has
/// been placed and nothing needs them any more.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_REMOVEADDRSPACES_H
#define LLVM_TRANSFORMS_JULIA_REMOVEADDRSPACES_H

#include "llvm/Transforms/Julia/PassOptions.h"
#include <functional>

namespace llvm::julia {

/// Replaces each address space AS in the types, constants and attributes of
/// \p M by Map(AS), and returns whether that changed anything.
///
/// A function changes its type in place, but for an overloaded intrinsic. Any
/// other global value whose type changes is replaced by a new one of its name.
/// \p FAM, if given, forgets the functions whose types change. Functions and
/// ifuncs keep their own address space. The data layout is not touched.
bool remapAddressSpaces(Module &M, function_ref<unsigned(unsigned)> Map,
                        FunctionAnalysisManager *FAM = nullptr);

/// Applies a map of address spaces, by default the one that takes all to 0.
class RemoveAddrspacesPass : public JuliaPass<RemoveAddrspacesPass> {
public:
  using JuliaPass::JuliaPass;
  explicit RemoveAddrspacesPass(std::function<unsigned(unsigned)> Map)
      : Map(std::move(Map)) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  std::function<unsigned(unsigned)> Map = [](unsigned) { return 0; };
};

/// Maps the address spaces 10 to 13 to 0.
class RemoveJuliaAddrspacesPass : public JuliaPass<RemoveJuliaAddrspacesPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Drops the first list of non-integral address spaces from the data layout.
class RemoveNIPass : public JuliaPass<RemoveNIPass> {
public:
  using JuliaPass::JuliaPass;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_REMOVEADDRSPACES_H
