//===- Declarations.h - Functions that lowered code calls -------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The one place that names, recognizes and declares the functions of Julia's
/// runtime, and that declares the intrinsics which passes create. Names, types
/// and attributes follow the module's Julia version and data layout.
///
//===----------------------------------------------------------------------===//

#ifndef LLVM_TRANSFORMS_JULIA_DECLARATIONS_H
#define LLVM_TRANSFORMS_JULIA_DECLARATIONS_H

#include "llvm/IR/Attributes.h"
#include "llvm/Transforms/Julia/Intrinsics.h"

namespace llvm::julia {

enum class RuntimeFunction : uint8_t {
  None,
  /// Remembers an old object that now refers to a young one.
  QueueRoot,
  /// Allocates from a pool, given its offset and cell size.
  PoolAlloc,
  /// Allocates an object too large for any pool.
  BigAlloc,
  /// Allocates an object whose size is known only at run time.
  TypedAlloc,
  /// Allocates a Memory and its data.
  MemoryAlloc,
  EnterHandler,
  PopHandler,
  PopHandlerNoExcept,
  /// Gives a foreign thread a task, and returns its GC stack.
  AdoptThread,
  /// Returns the GC stack; the JIT resolves it.
  ResolvedGetter,
};

/// What it takes to declare a function.
struct Prototype {
  std::string Name;
  FunctionType *Type;
  AttributeList Attributes;
};

/// The symbol of \p Kind in the Julia of \p D.
StringRef getRuntimeFunctionName(RuntimeFunction Kind, const Dialect &D);

/// The runtime function that \p F is named after, in any of the releases that
/// \p D leaves open.
RuntimeFunction classifyRuntimeFunction(const Function &F, const Dialect &D);

/// Whether \p F is named like a function of Julia's runtime, known or not.
bool hasRuntimePrefix(const Function &F);

FunctionType *getRuntimeFunctionType(RuntimeFunction Kind, const Dialect &D);

Prototype getPrototype(RuntimeFunction Kind, const Dialect &D);

/// The variant of a collector function that may be called in a reset region. It
/// has the same type.
std::string getResetSafeName(RuntimeFunction Kind, const Dialect &D);
Prototype getResetSafePrototype(RuntimeFunction Kind, const Dialect &D);

/// \p Kind must be one that passes create: the getter of the GC stack, the
/// safepoint, or one of those that jl-final-lower-gc removes.
Prototype getPrototype(IntrinsicKind Kind, const Dialect &D);

/// The setjmp called \p Name, with or without its second argument.
Prototype getSetjmpPrototype(LLVMContext &Ctx, StringRef Name, bool SaveMask);

/// Whether setjmp has a second argument on the target of \p M.
bool setjmpTakesSaveMask(const Module &M);

/// The function of \p M that has the name of \p P, whatever its type and
/// attributes. If there is none, appends a declaration.
Function *declare(Module &M, const Prototype &P);

/// Like the above, but builds no prototype if the function exists.
Function *declare(Module &M, IntrinsicKind Kind, const Dialect &D);
Function *declare(Module &M, RuntimeFunction Kind, const Dialect &D);

} // namespace llvm::julia

#endif // LLVM_TRANSFORMS_JULIA_DECLARATIONS_H
