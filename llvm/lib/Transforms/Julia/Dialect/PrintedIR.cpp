//===- PrintedIR.cpp - What code_llvm has done to IR ----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "llvm/Transforms/Julia/PrintedIR.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/Dialect.h"

using namespace llvm;
using namespace llvm::julia;

/// The function through which Julia calls a method with boxed arguments. Each
/// module of its code generator has one.
static const Function *findBoxedEntry(const Module &M) {
  for (const Function &F : M)
    for (StringRef Prefix : {"jfptr_", "japi1_", "japi3_"})
      if (!F.isDeclaration() && F.getName().starts_with(Prefix))
        return &F;
  return nullptr;
}

static bool hasInstructionMetadata(const Function &F) {
  return any_of(instructions(F),
                [](const Instruction &I) { return I.hasMetadata(); });
}

static bool isUsedIntrinsic(const Function &F) {
  return F.getName().starts_with("julia.") && !F.use_empty();
}

static Error refuse(const Module &M, StringRef Reason) {
  return createStringError(M.getModuleIdentifier() + ": " + Reason +
                           "\n  hint: " + CodeLLVMHint);
}

Error julia::checkIsRaw(const Module &M) {
  const Function *Entry = findBoxedEntry(M);
  if (!Entry || isLowered(M) || M.getDataLayoutStr().empty() ||
      !isPointerIn(Entry->getReturnType(), AddrSpace::Generic) ||
      any_of(M, hasInstructionMetadata))
    return Error::success();
  return refuse(M, "this IR was printed without raw=true, which drops the "
                   "address spaces that tell references from other pointers");
}

Error julia::checkIsUnoptimized(const Module &M, StringRef Layout) {
  if (!findBoxedEntry(M) || isLowered(M) || Layout.empty() ||
      Layout.contains(":10:11:12") || any_of(M, isUsedIntrinsic))
    return Error::success();
  return refuse(M, "this IR is already optimized, and lowered for a CPU");
}
