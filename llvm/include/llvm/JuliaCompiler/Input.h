//===- Input.h - Reading IR as people save it -------------------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_JULIACOMPILER_INPUT_H
#define LLVM_JULIACOMPILER_INPUT_H

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
class SMDiagnostic;

namespace julia {

struct InputModule {
  std::unique_ptr<Module> M;
  /// The LLVM that wrote the bitcode, such as "LLVM18.1.7jl". Empty for text.
  std::string Producer;
};

/// Reads and verifies text or bitcode, and drops debug info that is invalid.
/// Unlike parseIR, this returns an error for a broken module, and one that says
/// how the input came to be wrong where that shows. Text may be UTF-16, and may
/// have a byte order mark, color codes and the prompts of Julia's REPL.
///
/// The verifier's rules for a GPU are not applied, since Julia IR meets them
/// only once it has been lowered. The module does not refer to \p Buffer.
Expected<InputModule> readModule(MemoryBufferRef Buffer, LLVMContext &Ctx);

/// The same, with the data layout that \p ChooseLayout gives.
Expected<InputModule> readModule(MemoryBufferRef Buffer, LLVMContext &Ctx,
                                 const DataLayoutCallbackFuncTy &ChooseLayout);

/// The same for the file \p Path, which may be "-".
Expected<InputModule> readModuleFile(StringRef Path, LLVMContext &Ctx);

/// parseIRFile for a tool such as llc, which has registered the flags of
/// llvm::codegen and may have been given \p NamedTriple. A file that shows
/// signs of Julia goes through readModule, and takes its triple from a GPU in
/// -mcpu. With \p ForCodeGen, one that would give wrong code is refused.
std::unique_ptr<Module> readToolInput(StringRef Path, SMDiagnostic &Problem,
                                      LLVMContext &Ctx,
                                      ParserCallbacks Callbacks,
                                      StringRef NamedTriple,
                                      bool ForCodeGen = true);

/// Verifies \p M as readModule does.
Error verifyInput(Module &M);

/// Whether the textual \p Pipeline names a Julia pass.
bool hasJuliaPasses(StringRef Pipeline);

/// Refuses a \p Pipeline with one of LLVM's passes that crash without a target
/// machine.
Error checkNeedsNoTarget(StringRef Pipeline);

/// Refuses what code_llvm prints without raw=true or optimize=false, if the
/// Julia passes in \p Pipeline would make wrong code of it.
Error checkFitsPipeline(const Module &M, StringRef Pipeline);

} // namespace julia
} // namespace llvm

#endif // LLVM_JULIACOMPILER_INPUT_H
